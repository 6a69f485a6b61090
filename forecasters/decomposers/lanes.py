"""A numba type for `WIDTH` float32 numbers that are computed on together.

`Lanes` take arithmetic and comparisons, with each other or with plain numbers; a comparison gives
a `Mask`. They are LLVM vectors, which compile to whichever SIMD instructions the processor has.
No lane's value ever depends on another's. The functions here work only inside compiled code.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import extending, types
from numba.extending import lower_builtin, models, register_model, type_callable

WIDTH = 32

# For annotations: these values exist only in compiled code.
Lanes = Any
Mask = Any

# Type checkers would take the typing context for an argument that callers pass.
intrinsic: Any = extending.intrinsic

_FLOATS = ir.VectorType(ir.FloatType(), WIDTH)
_FLAGS = ir.VectorType(ir.IntType(1), WIDTH)


class _LanesType(types.Type):
    vector = _FLOATS


class _MaskType(types.Type):
    vector = _FLAGS


@register_model(_LanesType)
@register_model(_MaskType)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Any) -> None:
        super().__init__(manager, kind, kind.vector)


_lanes = _LanesType(f"Lanes{WIDTH}")
_mask = _MaskType(f"Mask{WIDTH}")


def _vector(context: Any, builder: Any, kind: Any, value: Any) -> Any:
    """The value itself, or a plain number copied to every lane."""
    if kind in (_lanes, _mask):
        return value
    number = context.cast(builder, value, kind, types.float32)
    first = builder.insert_element(_FLOATS(None), number, ir.IntType(32)(0))
    return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), WIDTH)(None))


def _define(function: Callable, operand: Any, result: Any, emit: Callable) -> None:
    """Teach numba a binary operator."""

    @type_callable(function)
    def infer(context: Any) -> Callable:
        return lambda left, right: result if operand in (left, right) else None

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        pairs = zip(signature.args, values, strict=True)
        return emit(builder, *(_vector(context, builder, *pair) for pair in pairs))

    for kinds in (operand, operand), (operand, types.Number), (types.Number, operand):
        lower_builtin(function, *kinds)(lower)


def _arithmetic(instruction: str) -> Callable:
    return lambda builder, *pair: getattr(builder, instruction)(*pair, flags=["contract"])


def _comparison(symbol: str) -> Callable:
    return lambda builder, *pair: builder.fcmp_ordered(symbol, *pair)


_define(operator.add, _lanes, _lanes, _arithmetic("fadd"))
_define(operator.sub, _lanes, _lanes, _arithmetic("fsub"))
_define(operator.mul, _lanes, _lanes, _arithmetic("fmul"))
_define(operator.truediv, _lanes, _lanes, _arithmetic("fdiv"))
_define(operator.lt, _lanes, _mask, _comparison("<"))
_define(operator.le, _lanes, _mask, _comparison("<="))
_define(operator.gt, _lanes, _mask, _comparison(">"))
_define(operator.eq, _lanes, _mask, _comparison("=="))
_define(operator.and_, _mask, _mask, ir.IRBuilder.and_)
_define(operator.or_, _mask, _mask, ir.IRBuilder.or_)


@intrinsic
def fill(typing: Any, number: Any) -> Any:
    """A number in every lane."""
    return _lanes(number), lambda context, builder, _, values: _vector(
        context, builder, number, values[0]
    )


@intrinsic
def where(typing: Any, mask: Any, chosen: Any, other: Any) -> Any:
    """Choose lane by lane between two numbers or `Lanes`, or two tuples of one kind."""

    def select(context: Any, builder: Any, flags: Any, kinds: Any, pair: Any) -> Any:
        if not isinstance(pair[0].type, ir.Aggregate):
            both = zip(kinds, pair, strict=True)
            return builder.select(flags, *(_vector(context, builder, *each) for each in both))
        fields = [
            select(
                context, builder, flags, (kind, kind), [builder.extract_value(t, i) for t in pair]
            )
            for i, kind in enumerate(kinds[0])
        ]
        return context.make_tuple(builder, kinds[0], fields)

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return select(context, builder, values[0], signature.args[1:], values[1:])

    result = chosen if isinstance(chosen, types.BaseTuple) else _lanes
    return result(mask, chosen, other), lower


@intrinsic
def anywhere(typing: Any, mask: Any) -> Any:
    """Whether the mask holds in any lane."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        bits = builder.bitcast(values[0], ir.IntType(WIDTH))
        return builder.icmp_unsigned("!=", bits, bits.type(0))

    return types.boolean(mask), lower


def _address(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    data = context.make_array(signature.args[0])(context, builder, values[0]).data
    return builder.gep(builder.bitcast(data, _FLOATS.as_pointer()), [values[1]])


@intrinsic
def load(typing: Any, rows: Any, index: Any) -> Any:
    """Row `index` of contiguous float32 memory taken as rows of `WIDTH`. Nothing is checked."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.load(_address(context, builder, signature, values), align=4)

    return _lanes(rows, types.intp), lower


@intrinsic
def store(typing: Any, rows: Any, index: Any, lanes: Any) -> Any:
    """The reverse of `load`."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> None:
        builder.store(values[2], _address(context, builder, signature, values), align=4)

    return types.void(rows, types.intp, lanes), lower

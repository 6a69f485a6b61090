"""Sending a user's strategy to another process.

Backtrader's metaclasses derive a class for each strategy's params and lines, and store it in
backtrader's own modules. Cloudpickle sends those by name, and they arrive empty or not at all.
"""

import io
import pickle
import sys
from typing import Any

import cloudpickle
from backtrader.lineseries import Lines
from backtrader.metabase import AutoInfoClass, MetaParams

from walkcast.strategies.loaded import LoadedStrategy


def pack(code: Any) -> bytes:
    stream = io.BytesIO()
    packer = _Packer(stream)
    packer.dump(code)
    packer.dump(packer.classes.copy())
    return stream.getvalue()


def unpack(name: str, packed: bytes) -> LoadedStrategy:
    unpacker = pickle.Unpickler(io.BytesIO(packed))
    code = unpacker.load()
    for cls in unpacker.load():
        # Backtrader looks up a class's module whenever it makes an instance.
        if cls.__module__ not in sys.modules:
            cls.__module__ = __name__
    return LoadedStrategy(name, code)


class _Packer(cloudpickle.Pickler):
    def __init__(self, stream: io.BytesIO) -> None:
        super().__init__(stream)
        self.classes: list[type] = []

    def reducer_override(self, obj: Any) -> Any:
        if isinstance(obj, type) and issubclass(obj, AutoInfoClass):
            return _params, (tuple(obj._getitems()),)  # type: ignore[attr-defined]
        if isinstance(obj, type) and issubclass(obj, Lines):
            return _lines, (obj.getlinealiases(), obj._getlinesextra())  # type: ignore[attr-defined]
        if isinstance(obj, MetaParams):
            self.classes.append(obj)
        return super().reducer_override(obj)


def _params(defaults: tuple[tuple[str, Any], ...]) -> type:
    return AutoInfoClass._derive("shipped", defaults, [])


def _lines(names: tuple[str, ...], extra: int) -> type:
    return Lines._derive("shipped", names, extra, ())

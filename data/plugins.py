"""Loading a user's `file.py:Class`, with the modules beside it that it imports.

They become one private package, named after their text, and their imports of each other are pointed
into it. So they shadow nothing, an edit gives a new package, and their text can travel to workers.
"""

import ast
import hashlib
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from importlib import import_module
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec
from importlib.util import find_spec
from pathlib import Path
from types import ModuleType
from typing import Any

from walkcast.data.errors import InputError, unknown

INIT = "__init__.py"


def is_plugin(name: str) -> bool:
    return ".py:" in name


def load_plugin(reference: str) -> Any:
    """The object named by `file.py:Name`, which pickles by value and so reaches any worker."""
    import cloudpickle

    file, _, name = reference.rpartition(":")
    path = Path(file).expanduser()
    if not path.is_file():
        raise InputError(f"{file}: no such file.")

    main = path.stem.replace(".", "_")
    try:
        bundle = _bundle(main, path.resolve())
        bundle.install()
        cloudpickle.register_pickle_by_value(import_module(bundle.package))
        names = vars(import_module(f"{bundle.package}.{main}"))
    except Exception as error:
        raise InputError(f"{file} failed to load: {type(error).__name__}: {error}") from error

    if name not in names:
        raise unknown(f"class in {file}:", name, (key for key in names if key[0].isupper()))
    return names[name]


@dataclass(frozen=True)
class _File:
    path: str
    text: bytes

    @property
    def is_package(self) -> bool:
        return Path(self.path).name == INIT


class _Module(ModuleType):
    def __reduce__(self) -> tuple[Any, ...]:
        """By value, in a way that lets two modules import each other."""
        state = {name: value for name, value in vars(self).items() if name != "__builtins__"}
        return _Module, (self.__name__,), state


@dataclass
class _Bundle(MetaPathFinder, Loader):
    """`files` are by dotted name within the `package`, whose own name is the empty one."""

    package: str
    files: dict[str, _File]

    def install(self) -> None:
        if self not in sys.meta_path:
            sys.meta_path.insert(0, self)

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        package, _, inner = name.partition(".")
        if package != self.package or not (file := self.files.get(inner)):
            return None
        spec = ModuleSpec(name, self, origin=file.path, is_package=file.is_package)
        spec.has_location = True
        return spec

    def create_module(self, spec: ModuleSpec) -> ModuleType:
        return _Module(spec.name)

    def exec_module(self, module: ModuleType) -> None:
        file = self.files[module.__name__.partition(".")[2]]
        tree = _Redirect(self).visit(ast.parse(file.text, file.path))
        vars(module)["__bundle__"] = self
        exec(compile(tree, file.path, "exec"), vars(module))


@dataclass
class _Redirect(ast.NodeTransformer):
    """A function that imports names the bundle first, and so takes it along to a worker."""

    bundle: _Bundle

    def visit_Import(self, node: ast.Import) -> list[ast.stmt]:
        package, lines = self.bundle.package, []
        for alias in node.names:
            top = alias.name.partition(".")[0]
            if top not in self.bundle.files:
                lines.append(f"import {ast.unparse(alias)}")
                continue
            lines += ["__bundle__.install()"]
            lines += [f"import {package}.{alias.name} as {alias.asname or top}"]
            lines += [] if alias.asname else [f"import {package}.{top} as {top}"]
        return _in_place_of(node, lines)

    def visit_ImportFrom(self, node: ast.ImportFrom) -> list[ast.stmt]:
        if not node.level:
            if str(node.module).partition(".")[0] not in self.bundle.files:
                return [node]
            node.module = f"{self.bundle.package}.{node.module}"
        return [*_in_place_of(node, ["__bundle__.install()"]), node]


def _in_place_of(node: ast.stmt, lines: list[str]) -> list[ast.stmt]:
    tree = ast.parse("\n".join(lines))
    for part in ast.walk(tree):
        ast.copy_location(part, node)
    return tree.body


def _bundle(main: str, path: Path) -> _Bundle:
    folder = path.parent
    files = {"": _File(str(folder / INIT), b""), main: _File(str(path), path.read_bytes())}
    unread = [main]
    while unread:
        importer = unread.pop()
        for name in _imports(importer, files[importer]):
            for found, file in _neighbours(name, folder).items():
                if found not in files:
                    files[found] = file
                    unread.append(found)

    digest = hashlib.sha256(repr(files).encode()).hexdigest()
    return _Bundle(f"walkcast_plugin_{digest[:16]}", files)


def _imports(name: str, file: _File) -> Iterator[str]:
    """Each dotted name in the file's import statements, where the last part may be no module."""
    package = name.split(".")[: None if file.is_package else -1]
    for node in ast.walk(ast.parse(file.text, file.path)):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            base = package[: len(package) + 1 - node.level] if node.level else []
            for alias in node.names:
                yield ".".join(filter(None, [*base, node.module, alias.name]))


def _neighbours(name: str, folder: Path) -> dict[str, _File]:
    """The files that importing `name` runs. A folder without an __init__.py counts as empty."""
    parts = name.split(".")
    found: dict[str, _File] = {}
    bare: dict[str, _File] = {}
    for depth in range(1, len(parts) + 1):
        dotted, place = ".".join(parts[:depth]), folder.joinpath(*parts[:depth])
        if path := next(filter(Path.is_file, [place / INIT, place.with_suffix(".py")]), None):
            found = bare | found | {dotted: _File(str(path), path.read_bytes())}
        else:
            bare[dotted] = _File(str(place / INIT), b"")
    return {} if found and _is_installed(parts[0], folder) else found


def _is_installed(name: str, folder: Path) -> bool:
    """What Python finds only as the file's folder or the working one is on its path is not."""
    if name in sys.stdlib_module_names:
        return True
    spec = find_spec(name)
    if not spec or not spec.origin:
        return False
    home = Path(spec.origin).parents[1 if spec.submodule_search_locations else 0]
    return home.resolve() not in (folder, Path.cwd())

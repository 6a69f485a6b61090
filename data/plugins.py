"""Loading a user's `file.py:Class`."""

import hashlib
import sys
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from typing import Any

from walkcast.data.errors import InputError, unknown


def is_plugin(name: str) -> bool:
    return ".py:" in name


def load_plugin(reference: str) -> Any:
    """The object named by `file.py:Name`, which pickles by value and so reaches any worker.

    The module is named after its text: it shadows nothing, and an edit changes every cache key.
    """
    import cloudpickle

    file, _, name = reference.rpartition(":")
    path = Path(file).expanduser()
    if not path.is_file():
        raise InputError(f"{file}: no such file.")

    module_name = f"walkcast_plugin_{hashlib.sha256(path.read_bytes()).hexdigest()[:16]}"
    if module_name not in sys.modules:
        spec = spec_from_file_location(module_name, path)
        assert spec and spec.loader
        module = sys.modules[module_name] = module_from_spec(spec)
        try:
            spec.loader.exec_module(module)
        except Exception as error:
            del sys.modules[module_name]
            raise InputError(f"{file} failed to load: {type(error).__name__}: {error}") from error
        cloudpickle.register_pickle_by_value(module)

    names = vars(sys.modules[module_name])
    if name not in names:
        raise unknown(f"class in {file}:", name, (key for key in names if key[0].isupper()))
    return names[name]

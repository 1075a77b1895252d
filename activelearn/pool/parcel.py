"""An oracle packed for another process, and its answers packed for the way back."""

import importlib.abc
import importlib.util
import os
import pickle
import sys
from collections.abc import Callable
from contextlib import ExitStack, suppress
from importlib.machinery import ModuleSpec
from pathlib import Path
from types import ModuleType
from typing import NamedTuple

import cloudpickle

from activelearn.errors import ActiveLearnError
from activelearn.pool.base import Finished, reason


class Parcel(NamedTuple):
    """The pickled function, with the caller's import path and its modules loaded by file name."""

    pickled: bytes
    path: list[str]
    files: dict[str, str]

    def open(self) -> Callable[..., object]:
        # On another machine, the entries that exist are those of a shared file system.
        sys.path[:] = dict.fromkeys([*filter(os.path.exists, self.path), *sys.path])
        sys.meta_path.append(_FileFinder(self.files))
        function: Callable[..., object] = pickle.loads(self.pickled)
        return function


class _FileFinder(importlib.abc.MetaPathFinder):
    def __init__(self, files: dict[str, str]) -> None:
        self._files = files

    def find_spec(self, name: str, path: object, target: object = None) -> ModuleSpec | None:
        if name not in self._files:
            return None
        return importlib.util.spec_from_file_location(name, self._files[name])


def pack(function: Callable[..., object]) -> Parcel:
    modules = _unimportable_modules()
    path = [str(Path(entry).absolute()) for entry in sys.path]
    files = {module.__name__: str(module.__file__) for module in modules}
    # By value if possible, which needs no shared disk. Else the worker loads the file itself.
    with suppress(Exception), ExitStack() as undo:
        for module in modules:
            if module.__name__ not in cloudpickle.list_registry_pickle_by_value():
                cloudpickle.register_pickle_by_value(module)
                undo.callback(cloudpickle.unregister_pickle_by_value, module)
        return Parcel(cloudpickle.dumps(function), path, files)
    try:
        return Parcel(cloudpickle.dumps(function), path, files)
    except Exception as error:
        raise ActiveLearnError(
            f"The oracle cannot be sent to a worker process ({reason(error)}). Open files, locks "
            "and connections inside the function, or run without workers, executor and timeout."
        ) from error


def _unimportable_modules() -> list[ModuleType]:
    loaded = [
        module
        for name, module in sys.modules.copy().items()
        if type(module) is ModuleType
        and name == vars(module).get("__name__") != "__main__"
        and str(vars(module).get("__file__")).endswith(".py")
    ]
    tops = {module.__name__.partition(".")[0] for module in loaded}
    found = {top for top in tops if any(f.find_spec(top, None) for f in sys.meta_path)}
    return [module for module in loaded if module.__name__.partition(".")[0] not in found]


def seal(call: Finished) -> Finished:
    """The call with its answer as bytes, which processes on the way need not understand."""
    try:
        return call._replace(answer=cloudpickle.dumps(call.answer))
    except Exception as error:
        return Finished(call.key, error=f"The answer cannot be sent back ({reason(error)}).")


def unseal(call: Finished) -> Finished:
    if not isinstance(call.answer, bytes):
        return call
    try:
        return call._replace(answer=pickle.loads(call.answer))
    except Exception as error:
        return Finished(call.key, error=f"The answer cannot be read back ({reason(error)}).")

"""What decides a run's result, as a digest: settings, versions, and the user's own code."""

import hashlib
import importlib.util
import io
import json
import platform
import sys
import uuid
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path
from types import CodeType, FunctionType
from typing import Any

import cloudpickle

from activelearn.config import sources
from activelearn.config.sources import files_of, is_installed

PACKAGES = ("activelearn", "numpy", "scipy", "scikit-learn", "modAL-python", "pandas")
_CLASS_PLUMBING = ("__dict__", "__weakref__", "__slotnames__", "_abc_impl")


def versions() -> dict[str, str]:
    return {name: version(name) for name in PACKAGES} | {"python": platform.python_version()}


def digest(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:32]


def own_files(path: Path) -> list[Path]:
    return sources.own_files(path, _own_places())


def _own_places() -> list[Path]:
    places = (Path(entry).resolve() for entry in sys.path)
    return [place for place in places if not is_installed(place)]


def of_files(paths: list[Path]) -> str:
    return digest(sorted(hashlib.sha256(path.read_bytes()).hexdigest() for path in paths))


def forget(paths: list[Path]) -> None:
    """Have the next import read these files, so that the code that runs is the code digested."""
    names = set(map(str, paths))
    for name, module in sys.modules.copy().items():
        if name != "__main__" and getattr(module, "__dict__", {}).get("__file__") in names:
            del sys.modules[name]
    for path in paths:
        with suppress(OSError):  # bytecode misses an edit of equal length within one second
            Path(importlib.util.cache_from_source(str(path))).unlink()


def of_object(thing: object) -> str:
    """Its state and its code. What cannot be pickled gets a digest that never recurs."""
    stream = io.BytesIO()
    pickler = _Inspector(stream)
    try:
        pickler.dump(thing)
    except Exception:
        return uuid.uuid4().hex
    files = sorted({file for path in pickler.paths for file in own_files(path)})
    return digest(hashlib.sha256(stream.getvalue()).hexdigest(), pickler.code, of_files(files))


class _Inspector(cloudpickle.Pickler):  # type: ignore[misc]
    """Notes the user's files and their loaded code, where a pickle would hold a name alone."""

    def __init__(self, stream: io.BytesIO) -> None:
        super().__init__(stream)
        self.paths: set[Path] = set()
        self.code: list[Any] = []

    def reducer_override(self, thing: Any) -> Any:
        is_code = isinstance(thing, type | FunctionType)
        module = sys.modules.get(thing.__module__) if is_code else thing
        if isinstance(module, type(sys)) and module.__name__ != "__main__":
            file = getattr(module, "__file__", None)
            if file and not is_installed(path := Path(file).resolve()) and path.is_file():
                self.paths.add(path)
                self.code.append(_loaded_code(vars(module), module.__name__))
        elif isinstance(thing, type) and thing.__module__ == "__main__":
            # cloudpickle would add a random tag.
            members = {k: v for k, v in vars(thing).items() if k not in _CLASS_PLUMBING}
            return list, (), (thing.__name__, thing.__bases__, members)
        elif isinstance(thing, FunctionType) and thing.__module__ == "__main__":
            for name in thing.__code__.co_names:  # among them, what it imports when called
                self.paths |= files_of(name, _own_places())
        return super().reducer_override(thing)


def _loaded_code(thing: Any, module: str) -> Any:
    """A module's functions and constants as they are in memory, which may predate an edit."""
    if isinstance(thing, CodeType):
        return [thing.co_code.hex(), thing.co_names, _loaded_code(thing.co_consts, module)]
    if isinstance(thing, FunctionType) and thing.__module__ == module:
        return _loaded_code((thing.__code__, thing.__defaults__, thing.__kwdefaults__), module)
    if isinstance(thing, type) and thing.__module__ == module:
        return [_loaded_code(v, module) for v in vars(thing).values() if not isinstance(v, type)]
    if isinstance(thing, dict):
        named = [(k, v) for k, v in thing.items() if not str(k).startswith("__")]
        return [_loaded_code(v, module) for _, v in named if not isinstance(v, dict)]
    if isinstance(thing, tuple):
        return [_loaded_code(item, module) for item in thing]
    return thing if isinstance(thing, str | int | float) else None

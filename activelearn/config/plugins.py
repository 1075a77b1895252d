"""The user's own Python objects, named in a study file as "file.py:name"."""

import hashlib
import importlib.util
import sys
import traceback
from collections.abc import Mapping
from pathlib import Path
from types import ModuleType
from typing import Any

from activelearn.config.sources import code_marks
from activelearn.errors import ActiveLearnError, suggest


def _locate(reference: str, folder: Path) -> tuple[Path, str]:
    file, _, name = (part.strip() for part in reference.rpartition(":"))
    if not file.endswith(".py") or not name.isidentifier():
        raise ActiveLearnError(
            f'{reference!r} must give a Python file and a name in it, like "model.py:simulate".'
        )
    path = (folder / Path(file).expanduser()).resolve()
    if not path.is_file():
        raise ActiveLearnError(f"There is no file {path}. Paths are relative to the study file.")
    return path, name


def load_object(reference: str, folder: Path) -> Any:
    """The object that `reference` names. The file's path is relative to `folder`."""
    path, name = _locate(reference, folder)
    module = _import(path)
    if not hasattr(module, name):
        public = [key for key in vars(module) if not key.startswith("_")]
        usable = [key for key in public if not isinstance(getattr(module, key), ModuleType)]
        hint = suggest(name, usable) if usable else "Define it there."
        raise ActiveLearnError(f"{path.name} has nothing named {name!r}. {hint}")
    return getattr(module, name)


def load_instance(reference: str, folder: Path) -> Any:
    """The same, but a class is called with no arguments."""
    found = load_object(reference, folder)
    try:
        return found() if isinstance(found, type) else found
    except Exception as error:
        raise ActiveLearnError(
            f"{reference} cannot be made with no arguments ({error}). Name an instance."
        ) from error


class FileFunction:
    """A function from the user's file. A worker loads the file for itself."""

    def __init__(self, reference: str, folder: Path, code: dict[str, str] | None = None) -> None:
        self._source = reference, folder
        self._code = code or self._read_code()

    def _read_code(self) -> dict[str, str]:
        path, name = _locate(*self._source)
        return {"function": name} | code_marks(path)

    @property
    def fingerprint(self) -> dict[str, str]:
        own = getattr(load_object(*self._source), "fingerprint", None)  # as a table has
        return self._code | (dict(own) if isinstance(own, Mapping) else {})

    def __call__(self, /, **params: Any) -> Any:
        if not hasattr(self, "_function"):
            # A worker may start days into the run.
            if self._read_code() != self._code:
                raise ActiveLearnError(f"{self._source[0]} was edited while the study ran.")
            self._function = load_object(*self._source)
        return self._function(**params)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (*self._source, self._code)


def _import(path: Path) -> ModuleType:
    # Named after the whole path, so that two studies may each have a model.py.
    name = f"_study_module_{hashlib.sha256(bytes(path)).hexdigest()[:12]}"
    if name in sys.modules:
        return sys.modules[name]
    spec = importlib.util.spec_from_file_location(name, path)
    assert spec is not None and spec.loader is not None
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    if str(path.parent) not in sys.path:
        sys.path.insert(0, str(path.parent))  # as for a script: it may import its neighbours
    try:
        spec.loader.exec_module(module)
    except (Exception, SystemExit) as error:
        del sys.modules[name]
        raise ActiveLearnError(_explain(error, path)) from error
    return module


def _explain(error: BaseException, path: Path) -> str:
    """What went wrong, at the last line of the user's own code that was reached."""
    place, reason = path.name, f"{type(error).__name__}: {error}"
    for frame in traceback.extract_tb(error.__traceback__):
        if Path(frame.filename).parent == path.parent:
            place = f"{Path(frame.filename).name}, line {frame.lineno}"
    if isinstance(error, SyntaxError) and error.filename:
        place = f"{Path(error.filename).name}, line {error.lineno}"
        reason = f"{type(error).__name__}: {error.msg}"
    if isinstance(error, SystemExit):
        reason = 'it exits when imported. Put its script part under `if __name__ == "__main__":`'
    return f"{path.name} could not be loaded ({place}): {reason}"

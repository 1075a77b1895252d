"""A study file, and the study and oracle that it describes."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Self

from activelearn.config.data_sheets import read_candidates, read_measured
from activelearn.config.oracle_table import make_program
from activelearn.config.plugins import FileFunction, load_object
from activelearn.config.reading import read_toml
from activelearn.config.schema import StudyTable, check_settings
from activelearn.errors import ActiveLearnError
from activelearn.log.opening import note_candidates
from activelearn.log.settings import OPTIONS
from activelearn.log.store import copy_database
from activelearn.study import Study, check_oracle, log_of
from oracles import Program


@dataclass(frozen=True)
class StudyFile:
    path: Path
    settings: StudyTable
    folder: Path  # absolute, because the user's code may change the working directory

    @classmethod
    def read(cls, path: Path) -> Self:
        """Check the file's keys. None of the user's code is run."""
        with _about(path):
            if path.suffix.lower() == ".db":
                raise ActiveLearnError("This holds results. Give the .toml study file instead.")
            return cls(path, check_settings(read_toml(path)), path.absolute().parent)

    @property
    def storage(self) -> Path:
        return self.folder / f"{self.path.stem}.db"

    def open(self) -> Study:
        """The study, ready to go on. Its database is created, or brought up to date."""
        with _about(self.path):
            model, strategy = self._plugin("model"), self._plugin("strategy")
            return self._study(self.storage, model=model, strategy=strategy)

    @contextmanager
    def view(self, *, fits: bool = True) -> Iterator[Study]:
        """The results under the file's present settings, leaving the database as it is.

        Opening a study stores its settings, so this opens a copy. The user's own model is
        imported only if the caller `fits` one.
        """
        with TemporaryDirectory(ignore_cleanup_errors=True) as folder:
            copy = Path(folder, self.storage.name)
            if self.storage.exists():
                copy_database(self.storage, copy)
            with _about(self.path):
                try:
                    study = self._study(copy, model=self._plugin("model") if fits else "auto")
                except ActiveLearnError as error:
                    raise type(error)(str(error).replace(str(copy), str(self.storage))) from None
            yield study

    @property
    def calls_folder(self) -> Path:
        """Where a program's calls are run, and kept."""
        chosen = self.settings.oracle and self.settings.oracle.calls_folder
        return self.folder / Path(chosen or f"{self.path.stem}.calls").expanduser()

    def oracle(self, *, keep: bool = False) -> Callable[..., Any]:
        """The checked function or program. With `keep`, a program keeps every call's folder."""
        table = self.settings.oracle
        with _about(self.path):
            if table is None:
                raise ActiveLearnError(
                    'There is nothing to run. Add [oracle], with command = ["solver", "{x}"] '
                    'or function = "model.py:name".'
                )
            if table.table is not None:
                with _about("oracle.table"):
                    return read_measured(self.settings, self.folder, self.storage)
            if table.function is None:
                with _about("oracle"):
                    return make_program(table, self.settings, self.folder, self.calls_folder, keep)
            with _about("oracle.function"):
                function = load_object(table.function, self.folder)
                check_oracle(function, [*self.settings.parameters])
        return (
            function if isinstance(function, Program) else FileFunction(table.function, self.folder)
        )

    def _plugin(self, key: str) -> Any:
        """A built-in name as it is, or the user's object. A class is called with no arguments."""
        setting = getattr(self.settings, key)
        if ":" not in setting and not setting.endswith(".py"):
            return setting
        with _about(key):
            found = load_object(setting, self.folder)
            try:
                return found() if isinstance(found, type) else found
            except Exception as error:
                raise ActiveLearnError(
                    f"{setting} cannot be made with no arguments ({error}). Name an instance."
                ) from error

    def _study(self, storage: Path, **plugins: Any) -> Study:
        settings = self.settings
        with _about("candidates" if settings.candidates else "oracle.table"):
            candidates, mark = read_candidates(settings, self.folder, storage)
        study = Study(
            settings.space(),
            storage=storage,
            constraints=settings.constraints,
            mixture=settings.mixture.build() if settings.mixture else None,
            candidates=candidates,
            shared=settings.shared,
            **settings.model_dump(include=set(OPTIONS), exclude_unset=True) | plugins,
        )
        if mark:
            note_candidates(log_of(study), mark)
        return study


@contextmanager
def _about(place: object) -> Iterator[None]:
    """Put the file's or the key's name on any complaint."""
    try:
        yield
    except ActiveLearnError as error:
        raise type(error)(f"{place}: {error}".replace("\n", "\n  ")) from error.__cause__

"""A study file, and the study and oracle that it describes."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from activelearn.config.data_sheets import read_candidates, read_measured
from activelearn.config.oracle_table import make_program
from activelearn.config.plugins import FileFunction, load_instance, load_object
from activelearn.config.reading import read_toml
from activelearn.config.schema import StudyTable, check_settings
from activelearn.errors import ActiveLearnError, about
from activelearn.log.guess import kept_guess
from activelearn.log.opening import existing_store, note_candidates
from activelearn.log.settings import OPTIONS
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
        with about(path):
            if path.suffix.lower() == ".db":
                raise ActiveLearnError("This holds results. Give the .toml study file instead.")
            return cls(path, check_settings(read_toml(path)), path.absolute().parent)

    @property
    def storage(self) -> Path:
        return self.folder / f"{self.path.stem}.db"

    def open(self) -> Study:
        """The study, ready to go on. Its database is created, or brought up to date."""
        with about(self.path):
            model, strategy = self._plugin("model"), self._plugin("strategy")
            return self._study(self.storage, model=model, strategy=strategy)

    def view(self, *, fits: bool = True, asks: bool = False) -> Study:
        """The results under the file's present settings, leaving the database as it is.

        Opening a study stores its settings, so this opens a copy. The user's own model is
        imported only if the caller `fits` one, and their strategy only if it `asks`.
        """
        with about(self.path):
            model, store = self._plugin("model") if fits else "auto", existing_store(self.storage)
            strategy = self._plugin("strategy") if asks else "boundary"
            options: dict[str, Any] = {"model": model, "strategy": strategy}
            kept, named = kept_guess(store), self.settings.guess
            if kept and named and kept.name == Path(named).stem:  # even if it has grown since
                options["guess"] = kept
            return self._study(store.copy() if store else False, **options)

    @property
    def calls_folder(self) -> Path:
        """Where a program's calls are run, and kept."""
        chosen = self.settings.oracle and self.settings.oracle.calls_folder
        return self.folder / Path(chosen or f"{self.path.stem}.calls").expanduser()

    def oracle(self, *, keep: bool = False) -> Callable[..., Any]:
        """The checked function or program. With `keep`, a program keeps every call's folder."""
        table = self.settings.oracle
        with about(self.path):
            if table is None:
                raise ActiveLearnError(
                    'There is nothing to run. Add [oracle], with command = ["solver", "{x}"] '
                    'or function = "model.py:name".'
                )
            if (numbers := self.settings.objective_numbers()) and not self.settings.specs:
                raise ActiveLearnError(
                    f"The goal's objective has {numbers[0]!r}, which is no parameter. An oracle "
                    'answers with named numbers only under `specs`, such as ["gain > 40"].'
                )
            if table.table is not None:
                with about("oracle.table"):
                    return read_measured(self.settings, self.folder, self.storage)
            if table.function is None:
                with about("oracle"):
                    return make_program(table, self.settings, self.folder, self.calls_folder, keep)
            with about("oracle.function"):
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
        with about(key):
            return load_instance(setting, self.folder)

    def _study(self, storage: Any, **given: Any) -> Study:
        settings = self.settings
        with about("candidates" if settings.candidates else "oracle.table"):
            candidates, mark = read_candidates(settings, self.folder, self.storage)
        options = settings.model_dump(include=set(OPTIONS), exclude_unset=True)
        if settings.guess:
            options["guess"] = self.folder / Path(settings.guess).expanduser()
        if settings.goal:
            options["goal"] = settings.goal.build()
        region = settings.region(candidates)
        study = Study(settings.space(), storage=storage, **region, **options | given)
        if mark:
            note_candidates(log_of(study), mark)
        return study

"""What `run` and `audit` share: where calls are made, and what is said about them."""

import math
import signal
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from activelearn.cli.console import command, say
from activelearn.errors import ActiveLearnError

if TYPE_CHECKING:
    from activelearn.config import StudyFile
    from activelearn.log import Trial

Workers = Annotated[
    int | None,
    typer.Option(min=1, metavar="N", help="Calls at a time. Default: as in the study file, or 1."),
]
Scheduler = Annotated[
    str | None,
    typer.Option(metavar="ADDRESS", help="Make the calls on this Dask scheduler's workers."),
]


@contextmanager
def calling(
    file: "StudyFile", oracle: object, workers: int | None, scheduler: str | None
) -> Iterator[dict[str, Any]]:
    """The arguments of `Study.run` and `Study.audit` that say how calls are made."""
    from activelearn.pool import connect
    from oracles import Program

    table = file.settings.oracle
    if table is None:
        if workers or scheduler:
            raise ActiveLearnError(f"--workers and --scheduler need an [oracle] in {file.path}.")
        yield {}
        return
    timeout = table.timeout
    if table.command is not None or (timeout is None and isinstance(oracle, Program)):
        # A program times itself. It still gets a worker, which ends it if this process is killed.
        timeout = math.inf
    how = {"workers": workers or table.workers, "timeout": timeout, "retries": table.retries}
    if scheduler is None:
        yield how
    else:
        with connect(scheduler) as client:
            yield how | {"executor": client}


@contextmanager
def resumable(name: str, study: Path, flags: Mapping[str, object]) -> Iterator[None]:
    """After Ctrl-C or SIGTERM, say how to go on, and exit as a shell expects."""
    try:
        yield
    except (KeyboardInterrupt, SystemExit) as stop:
        status = getattr(stop, "code", 128 + signal.SIGINT)
        words = [word for pair in flags.items() if pair[1] is not None for word in pair]
        say(f"\nStopped. Every finished call is saved. To resume: {command(name, study, *words)}")
        raise typer.Exit(status) from None


def show_calls(trials: Sequence["Trial"], folders: Sequence[Path], study: Path) -> None:
    """A trial run in full: what was started, where, and what was read."""
    from oracles.program import RECORD

    records = []
    for folder in folders:
        with suppress(OSError):
            records.append((folder / RECORD).read_text(encoding="utf-8"))
    trial = trials[-1]
    print(f"Trial:   {trial.id}")
    if records:
        print(records[-1].partition("\nError: ")[0].rstrip())
    else:
        print("Point:   " + ", ".join(f"{name} = {value}" for name, value in trial.params.items()))
        if trial.value is not None:
            print(f"Answer:  {trial.value!r}")
    if trial.state == "error":
        print(f"Error:   {trial.error}", flush=True)
        again = command("run", study, "--calls", 1, "--retry-errors")
        say(f"\nMend the cause, and repeat the call for no budget: {again}")
    else:
        print(f"Label:   {trial.label}", flush=True)


def show_errors(trials: Sequence["Trial"], study: Path) -> None:
    if errors := [trial for trial in trials if trial.state == "error"]:
        say(
            f"{len(errors):,} of this run's calls gave no answer.\n"
            f"For every reason: {command('export', study)}\n"
            f"To repeat them for no budget: {command('run', study, '--retry-errors')}\n"
        )

"""Calling the oracle: `run` and `audit`."""

from pathlib import Path
from typing import Annotated

import typer

from activelearn.cli.calling import Scheduler, Workers, calling, resumable, show_calls, show_errors
from activelearn.cli.console import command, say, typed
from activelearn.cli.tables import deliver
from activelearn.errors import ActiveLearnError

commands = typer.Typer()


@commands.command()
def run(
    study: Annotated[Path, typer.Argument(metavar="STUDY", help="The study file.")],
    workers: Workers = None,
    calls: Annotated[
        int | None,
        typer.Option(
            min=1, metavar="N", help="Stop after this many more calls. 1 shows the call in full."
        ),
    ] = None,
    retry_errors: Annotated[
        bool, typer.Option("--retry-errors", help="Repeat the calls that erred, for no budget.")
    ] = False,
    scheduler: Scheduler = None,
    target_error: Annotated[
        float | None,
        typer.Option(
            metavar="FRACTION",
            help="Stop once each class's estimated error is at most this share of the class.",
        ),
    ] = None,
) -> None:
    """Run a study until its budget is spent, or resume it.

    With no [oracle], you are shown each point and type its outcome.
    """
    flags = {"--workers": workers, "--scheduler": scheduler, "--target-error": target_error}
    with resumable("run", study, flags):
        from activelearn.config import StudyFile
        from activelearn.study import check_present, check_target
        from oracles import Person

        file = StudyFile.read(study)
        target = file.settings.target_error
        if target_error is not None:
            target = check_target("--target-error", target_error)
        # First, so that a mistake here leaves no database behind.
        oracle = Person() if file.settings.oracle is None else file.oracle(keep=calls == 1)
        with calling(file, oracle, workers, scheduler) as how:
            if isinstance(oracle, Person):
                check_present(oracle, **{"--retry-errors": retry_errors})
            opened = file.open()
            before, folders = opened.trials, set(file.calls_folder.glob("*"))
            summary = opened.run(
                oracle,
                calls=calls,
                batch_size=file.settings.batch_size,
                retry_errors=retry_errors,
                target_error=target,
                **how,
            )
        known = {trial.id: len(trial.history) for trial in before}
        made = [trial for trial in opened.trials if len(trial.history) > known.get(trial.id, 0)]
    if isinstance(oracle, Person):
        made = []  # they have seen every one
    if calls == 1 and made:
        show_calls(made, sorted(set(file.calls_folder.glob("*")) - folders), study)
        if made[-1].state == "error":
            raise typer.Exit(1)
        say(f"\nTo go on: {command('run', study)}")
        return
    print(summary, flush=True)
    say("")
    show_errors(made, study)
    if summary.stopped == "budget":
        say(f"To go on, raise the budget in {study} and run again.")
    elif summary.stopped == "quit":
        say(f"To go on: {command('run', study)}")
    elif summary.stopped == "target":
        say(f"To check the estimate with random calls: {command('audit', study, '-n', 59)}")
    say(f"To see the map: {command('plot', study, '-o', study.with_suffix('.png'))}")


@commands.command()
def audit(
    study: Annotated[Path, typer.Argument(metavar="STUDY", help="The study file.")],
    n: Annotated[
        int | None,
        typer.Option("-n", min=1, metavar="N", help="The number of calls. Leave out to resume."),
    ] = None,
    within: Annotated[
        str | None, typer.Option(metavar="LABEL", help="Call only where the map predicts this.")
    ] = None,
    workers: Workers = None,
    scheduler: Scheduler = None,
) -> None:
    """Check the map with random calls, for an exact bound on its error.

    The calls spend no budget. With no [oracle], they are printed as CSV and wait for results.
    """
    with resumable("audit", study, {"--workers": workers, "--scheduler": scheduler}):
        from activelearn.config import StudyFile

        file = StudyFile.read(study)
        if not file.storage.exists():
            raise ActiveLearnError(f"{study} has no results yet, so there is no map to audit.")
        oracle = None if file.settings.oracle is None else file.oracle()
        opened = file.open()
        label = None if within is None else typed(within, opened.classes)
        with calling(file, oracle, workers, scheduler) as how:
            verdict = opened.audit(oracle, n=n, within=label, **how)
    if oracle is not None:
        print(verdict)
        return
    from activelearn import sheets

    deliver(sheets.pending(opened, ids=verdict.ids))
    say(f"{verdict}\nOnce they are told, the verdict is in: {command('status', study)}")

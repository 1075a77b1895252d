"""Spending the budget: `run`."""

from pathlib import Path
from typing import Annotated

import typer

from activelearn.cli.console import command, say

commands = typer.Typer()


@commands.command()
def run(
    study: Annotated[Path, typer.Argument(metavar="STUDY", help="The study file.")],
    calls: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Stop after this many more calls.")
    ] = None,
) -> None:
    """Run a study until its budget is spent, or resume it."""
    try:
        from activelearn.config import StudyFile

        file = StudyFile.read(study)
        oracle = file.oracle()  # first, so that a mistake here leaves no database behind
        summary = file.open().run(oracle, calls=calls, batch_size=file.settings.batch_size)
    except KeyboardInterrupt:
        say(f"\nStopped. Every finished call is saved. To resume: {command('run', study)}")
        raise typer.Exit(130) from None
    print(summary, flush=True)
    say("")
    if summary.spent >= summary.budget:
        say(f"The budget is spent. To go on, raise it in {study} and run again.")
    say(f"To see the map: {command('plot', study, '-o', study.with_suffix('.png'))}")

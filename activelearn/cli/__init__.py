"""The command line. Commands import the numerics when they run, so that `--help` is quick."""

import io
import sys
import warnings
from collections.abc import Sequence
from importlib.metadata import version
from typing import Annotated

import typer

from activelearn.cli.batches import commands as batches_commands
from activelearn.cli.bench import commands as bench_commands
from activelearn.cli.console import plain_warnings, say
from activelearn.cli.decisions import commands as decisions_commands
from activelearn.cli.designs import commands as designs_commands
from activelearn.cli.results import commands as results_commands
from activelearn.cli.running import commands as running_commands
from activelearn.cli.serve import commands as serve_commands
from activelearn.cli.starting import commands as starting_commands
from activelearn.errors import ActiveLearnError

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for group in (
    starting_commands,
    running_commands,
    batches_commands,
    results_commands,
    decisions_commands,
    serve_commands,
    designs_commands,
    bench_commands,
):
    app.add_typer(group)


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"activelearn {version('activelearn')}")
        raise typer.Exit


@app.callback()
def _options(
    _: Annotated[
        bool,
        typer.Option("--version", help="Show the version.", callback=_show_version, is_eager=True),
    ] = False,
) -> None:
    """Find where an outcome changes, with the fewest expensive experiments.

    New here? Try `activelearn demo`, then `activelearn init`.
    """


def main(args: Sequence[str] | None = None) -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a console may not print every label
    with warnings.catch_warnings():
        plain_warnings()
        try:
            app(args, prog_name="activelearn")
        except ActiveLearnError as error:
            say(f"Error: {error}")
            raise SystemExit(1) from None

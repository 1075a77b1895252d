"""What the commands share: talk on standard error, and tables and pictures to write."""

import codecs
import os
import shlex
import signal
import subprocess
import sys
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from activelearn.errors import ActiveLearnError, StudyWarning, writing

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from activelearn.sheets import Sheet

PICTURE_SUFFIXES = (".png", ".svg", ".pdf", ".jpg", ".jpeg")
Output = Annotated[
    Path | None,
    typer.Option(
        "-o", "--output", metavar="SHEET", help="A .xlsx or .csv. Default: CSV on standard output."
    ),
]
Overwrite = Annotated[bool, typer.Option("--overwrite", help="Replace the file if it exists.")]


def say(message: str) -> None:
    print(message, file=sys.stderr)


def command(*words: object) -> str:
    """A command that the user can paste into their shell."""
    join = subprocess.list2cmdline if os.name == "nt" else shlex.join
    return join(["activelearn", *map(str, words)])


def plain_warnings() -> None:
    """Show a study's warnings with no source code."""
    usual = warnings.showwarning

    def show(message: Warning | str, category: type[Warning], *args: Any, **kwargs: Any) -> None:
        if issubclass(category, StudyWarning):
            say("Warning: " + "\n  ".join(str(message).splitlines()))
        else:
            usual(message, category, *args, **kwargs)

    warnings.showwarning = show
    warnings.simplefilter("default", StudyWarning)


@contextmanager
def resumable(advice: str) -> Iterator[None]:
    """After Ctrl-C or SIGTERM, say how to go on, and exit as a shell expects."""
    try:
        yield
    except (KeyboardInterrupt, SystemExit) as stop:
        say(f"\nStopped. {advice}")
        raise typer.Exit(getattr(stop, "code", 128 + signal.SIGINT)) from None


def check_suffix(path: Path, suffixes: tuple[str, ...]) -> None:
    if path.suffix.lower() not in suffixes:
        raise ActiveLearnError(f"Cannot write {path}: the name must end in {', '.join(suffixes)}.")


def deliver(sheet: "Sheet") -> None:
    if sheet.path is not None:
        say(str(sheet))
        return
    sys.stdout.buffer.write(sheet.data.removeprefix(codecs.BOM_UTF8))
    sys.stdout.buffer.flush()
    for warning in sheet.warnings:
        say(f"Warning: {warning}")


def use_no_window() -> None:
    """Call before drawing, since there may be a display."""
    import matplotlib

    matplotlib.use("agg")


def save_picture(draw: Callable[[], "Figure"], path: Path) -> None:
    use_no_window()
    figure = draw()
    with writing(path):
        figure.savefig(path, dpi=150)
    say(f"The picture is in {path}")


def typed(text: str, choices: tuple[Any, ...]) -> Any:
    """A word from the command line as one of the choices, a number, or itself."""
    if text in choices:
        return text
    for choice in choices:
        if isinstance(choice, bool) and text.lower() == str(choice).lower():
            return choice
    try:
        return float(text)
    except ValueError:
        return text

"""What the commands share: talk on standard error, and files to write."""

import os
import shlex
import subprocess
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from activelearn.errors import ActiveLearnError, StudyWarning

if TYPE_CHECKING:
    from activelearn.study import Study

PICTURE_SUFFIXES = (".png", ".svg", ".pdf", ".jpg", ".jpeg")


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


def check_suffix(path: Path, suffixes: tuple[str, ...]) -> None:
    if path.suffix.lower() not in suffixes:
        raise ActiveLearnError(f"Cannot write {path}: the name must end in {', '.join(suffixes)}.")


@contextmanager
def writing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise ActiveLearnError(
            f"Cannot write {path}: {error.strerror or error}. "
            "Check that its folder exists and is writable, and that no program has it open."
        ) from None


def save_picture(study: "Study", path: Path, *, progress: bool = False, **view: Any) -> None:
    import matplotlib

    matplotlib.use("agg")  # no window, even where there is a display
    figure = study.plot_progress() if progress else study.plot(**view)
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

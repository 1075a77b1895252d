"""What the commands that look at a study share: its path, held values and its window."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from activelearn.cli.console import say, typed
from activelearn.errors import ActiveLearnError
from activelearn.wording import range_ends

if TYPE_CHECKING:
    from activelearn.space import SetPoint, Space, Window
    from activelearn.study import Study

StudyPath = Annotated[
    Path, typer.Argument(metavar="STUDY", help="The study file, or a study's .db file.")
]
Covered = Annotated[
    list[str] | None,
    typer.Option(
        "--at",
        metavar="NAME=VALUE",
        help="Hold a parameter, or cover LOW..HIGH or the choices A,B. May be repeated.",
    ),
]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON, for scripts.")]
Confidence = Annotated[
    float | None,
    typer.Option(metavar="FRACTION", help="That the promise holds. Default: the goal's, or 0.95."),
]


def view_study(path: Path, fits: bool = True, asks: bool = False) -> "Study":
    from activelearn.config import StudyFile
    from activelearn.study import Study

    stored = path.suffix.lower() == ".db"
    return Study.load(path) if stored else StudyFile.read(path).view(fits=fits, asks=asks)


def held(
    space: "Space", settings: list[str] | None, flag: str = "--at", spans: bool = False
) -> dict[str, Any]:
    """Values by name. What is wrong with a name or a value is for the map to say.

    With `spans`, LOW..HIGH is a range, and A,B a list of choices.
    """
    from activelearn.space import Choice

    values: dict[str, Any] = {}
    for setting in settings or []:
        name, equals, text = (part.strip() for part in setting.partition("="))
        if not equals:
            raise ActiveLearnError(f"{flag} takes NAME=VALUE, such as salt=0.5, not {setting!r}.")
        if name in values:
            raise ActiveLearnError(f"{flag} gives {name!r} twice. Give it once.")
        parameter = space.parameters.get(name)
        choices = parameter.values if isinstance(parameter, Choice) else ()
        parts = [text]
        if spans and text not in choices:
            parts = text.split(",") if choices else range_ends(text)
        found = tuple(typed(part.strip(), choices) for part in parts)
        values[name] = found if len(found) > 1 else found[0]
    return values


def promised_window(
    study: "Study", label: str | None, confidence: float | None = None, at: list[str] | None = None
) -> "Window":
    """For a command that cannot go on without one."""
    if isinstance(found := window_for(study, label, confidence, at), str):
        raise ActiveLearnError(found)
    return found


def audited_promise(
    study: "Study", window: str | None, confidence: float | None, at: list[str] | None
) -> "Window | SetPoint":
    """That window, or else the best setting. The conditions that are held for it stay so."""
    from activelearn.report.decisions import question
    from activelearn.space import Window

    find = "best" if window is None else "window"
    if window is None:
        found: Window | SetPoint | str = best_for(study, None, at, confidence=confidence)
    else:
        found = window_for(study, window, confidence, at)
    if isinstance(found, str):
        raise ActiveLearnError(found)
    say(str(found))
    holds = question(study, find, label=found.label, at=held(study.space, at, spans=True))["at"]
    if isinstance(found, Window):
        return replace(found, ranges={name: (x, x) for name, x in holds.items()} | found.ranges)
    return replace(found, params=holds | found.params)


def window_for(
    study: "Study", label: str | None, confidence: float | None, at: list[str] | None
) -> "Window | str":
    from activelearn.report.decisions import window_or_why_not

    wanted = _wanted(study, label, "window")
    return window_or_why_not(study, wanted, held(study.space, at, spans=True), confidence)


def best_for(
    study: "Study", label: str | None, at: list[str] | None, **given: Any
) -> "SetPoint | str":
    """What is not `given` is the goal's."""
    from activelearn.report.decisions import best_or_why_not, question

    wanted, holds = _wanted(study, label, "setting"), held(study.space, at, spans=True)
    asked = question(study, "best", label=wanted, at=holds, **given)
    if len(asked.keys() & {"minimise", "maximise"}) != 1:
        mend = 'Give the study a [goal] with find = "best".'
        if "minimise" in given:  # an audit has no such flags
            mend += " Or give either --minimise or --maximise, such as --minimise 'w * t'."
        raise ActiveLearnError(mend)
    return best_or_why_not(study, asked)


def _wanted(study: "Study", label: str | None, what: str) -> Any:
    from activelearn.report.decisions import wanted_label
    from activelearn.study import snapshot_of

    wanted: Any = wanted_label(snapshot_of(study)) if label is None else typed(label, study.classes)
    if wanted is None:
        labels = ", ".join(map(str, study.classes)) or "there are no results yet"
        raise ActiveLearnError(f"Name the outcome that the {what} is for, after STUDY: {labels}.")
    return wanted

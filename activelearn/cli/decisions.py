"""The commands that turn a map into a decision: `probability`, `window` and `margins`."""

import json
import re
from typing import TYPE_CHECKING, Annotated, Any

import typer

from activelearn.cli.console import typed
from activelearn.cli.looking import (
    AsJson,
    Confidence,
    Covered,
    StudyPath,
    held,
    view_study,
    window_for,
)
from activelearn.errors import ActiveLearnError

if TYPE_CHECKING:
    from activelearn.space import Space

commands = typer.Typer()


@commands.command()
def probability(
    study: StudyPath,
    label: Annotated[
        str | None, typer.Argument(metavar="[LABEL]", help="Default: every outcome.")
    ] = None,
    at: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME=VALUE",
            help="Hold a parameter, or draw it from LOW..HIGH, the choices A,B or a distribution "
            "such as 'normal(mean=10, sd=2)'. May be repeated.",
        ),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Estimate how likely an outcome is, as the parameters scatter."""
    from activelearn.report.decisions import estimates, risk_notes

    opened = view_study(study)
    given = held(opened.space, at, spans=True)
    drawn = {name: _drawn(opened.space, name, x) for name, x in given.items()}
    if label is None:
        found = estimates(opened, drawn)
    else:
        found = [opened.probability(typed(label, opened.outcomes or opened.classes), at=drawn)]
    if as_json:
        print(json.dumps({"probabilities": [each.to_dict() for each in found]}, indent=2))
    else:
        print(*(each.headline for each in found), *risk_notes(found), sep="\n")


@commands.command()
def window(
    study: StudyPath,
    label: Annotated[
        str | None, typer.Argument(metavar="[LABEL]", help="Default: that of the level, or pass.")
    ] = None,
    confidence: Confidence = 0.95,
    at: Covered = None,
    as_json: AsJson = False,
) -> None:
    """Find ranges and a set point that are safe everywhere at once."""
    found = window_for(view_study(study), label, confidence, at)
    if as_json:
        reason = found if isinstance(found, str) else None
        answer = None if isinstance(found, str) else found.to_dict()
        print(json.dumps({"window": answer, "missing": reason}, indent=2))
    else:
        print(found)


@commands.command()
def margins(
    study: StudyPath,
    at: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME=VALUE", help="The operating point. Repeat for each parameter."),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Say how far each parameter can move before the outcome changes."""
    from activelearn.report.decisions import margin_words, margins, margins_heading
    from activelearn.study import margin_table

    opened = view_study(study)
    space = opened.space
    if not at:
        flags = " ".join(f"--at {name}=VALUE" for name in space.names if name not in space.fixed)
        raise ActiveLearnError(f"Give the operating point: {flags}")
    found = margins(opened, held(space, at))
    if as_json:
        table = margin_table(found).astype(object)
        rows = table.where(table.notna(), None).to_dict("records")
        answer = {"point": found.point, "label": found.label, "margins": rows}
        print(json.dumps(answer | {"remarks": found.remarks}, indent=2))
        return
    lines = [f"  {m.parameter} {m.direction}: {margin_words(m, space)}" for m in found.rows]
    print(margins_heading(found, space), *lines, *found.remarks, sep="\n")


def _drawn(space: "Space", name: str, given: Any) -> Any:
    """`normal(mean=10, sd=2)` stands for the study file's keys."""
    from activelearn.config.schema import check_parameter
    from activelearn.space import Choice

    call = re.fullmatch(r"(\w+)\s*\((.*)\)", given) if isinstance(given, str) else None
    if not call or isinstance(space.parameters.get(name), Choice):
        return given
    pairs = [part.partition("=") for part in call[2].split(",")]
    if not all(equals for _, equals, _ in pairs):
        raise ActiveLearnError(
            f"--at {name}={given}: name each number as a study file does, such as "
            "'normal(mean=10, sd=2)'."
        )
    keys: dict[str, Any] = {"distribution": call[1]}
    for key, _, value in pairs:
        if key.strip() in keys:
            raise ActiveLearnError(f"--at {name}={given} gives {key.strip()} twice. Give it once.")
        keys[key.strip()] = typed(value.strip(), ())
    return check_parameter(name, keys)

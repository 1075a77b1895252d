"""Looking at a study without changing it: `status`, `plot` and `export`."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from activelearn.cli.console import (
    PICTURE_SUFFIXES,
    check_suffix,
    save_picture,
    typed,
)
from activelearn.cli.tables import Output, Overwrite, deliver
from activelearn.errors import ActiveLearnError

if TYPE_CHECKING:
    from activelearn.space import Space
    from activelearn.study import Study

commands = typer.Typer()

StudyPath = Annotated[
    Path, typer.Argument(metavar="STUDY", help="The study file, or a study's .db file.")
]


@commands.command()
def status(
    study: StudyPath,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON, for scripts.")] = False,
) -> None:
    """Summarise the results so far."""
    with viewing(study) as opened:
        summary = opened.summary()
    print(json.dumps(summary.to_dict(), indent=2) if as_json else summary)


@commands.command()
def plot(
    study: StudyPath,
    output: Annotated[
        Path, typer.Option("-o", "--output", metavar="FILE", help="A .png, .svg, .pdf or .jpg.")
    ],
    axes: Annotated[
        str | None, typer.Option(metavar="A,B", help="The horizontal and the vertical parameter.")
    ] = None,
    at: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME=VALUE", help="Hold a parameter at a value. May be repeated."),
    ] = None,
    progress: Annotated[
        bool, typer.Option("--progress", help="Draw the estimated error against the results.")
    ] = False,
) -> None:
    """Draw the map, or how it has improved."""
    if progress and (axes is not None or at):
        raise ActiveLearnError("--progress draws no map, so it takes no --axes or --at.")
    check_suffix(output, PICTURE_SUFFIXES)
    names = None if axes is None else [name.strip() for name in axes.split(",")]
    with viewing(study) as opened:
        held = held_values(opened.space, at or [])
        save_picture(opened, output, progress=progress, axes=names, at=held)


@commands.command()
def export(study: StudyPath, output: Output = None, overwrite: Overwrite = False) -> None:
    """Write every trial as a table."""
    from activelearn import sheets

    with viewing(study, fits=False) as opened:
        deliver(sheets.export(opened, output, overwrite=overwrite))


@contextmanager
def viewing(path: Path, fits: bool = True) -> Iterator["Study"]:
    from activelearn.config import StudyFile
    from activelearn.study import Study

    if path.suffix.lower() == ".db":
        yield Study.load(path)
    else:
        with StudyFile.read(path).view(fits=fits) as study:
            yield study


def held_values(space: "Space", settings: list[str]) -> dict[str, Any]:
    """Values for `at`. What is wrong with a name or a value is for the plot to say."""
    from activelearn.space import Choice

    held: dict[str, Any] = {}
    for setting in settings:
        name, equals, text = (part.strip() for part in setting.partition("="))
        if not equals:
            raise ActiveLearnError(f"--at takes NAME=VALUE, such as salt=0.5, not {setting!r}.")
        if name in held:
            raise ActiveLearnError(f"--at gives {name!r} twice. Give it once.")
        parameter = space.parameters.get(name)
        held[name] = typed(text, parameter.values if isinstance(parameter, Choice) else ())
    return held

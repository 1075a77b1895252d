"""Looking at a study without changing it: `status`, `plot`, `export`, `report`, `boundary`."""

import json
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from activelearn.cli import console
from activelearn.cli.console import Output, Overwrite, check_suffix, deliver, say, typed
from activelearn.errors import ActiveLearnError, writing

if TYPE_CHECKING:
    from activelearn.space import Space
    from activelearn.study import Study

commands = typer.Typer()

StudyPath = Annotated[
    Path, typer.Argument(metavar="STUDY", help="The study file, or a study's .db file.")
]
Axes = Annotated[
    str | None, typer.Option(metavar="A,B", help="The horizontal and the vertical parameter.")
]
At = Annotated[
    list[str] | None,
    typer.Option(metavar="NAME=VALUE", help="Hold a parameter at a value. May be repeated."),
]


@commands.command()
def status(
    study: StudyPath,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON, for scripts.")] = False,
) -> None:
    """Summarise the results so far."""
    summary = view_study(study).summary()
    print(json.dumps(summary.to_dict(), indent=2) if as_json else summary)


@commands.command()
def plot(
    study: StudyPath,
    output: Annotated[
        Path, typer.Option("-o", "--output", metavar="FILE", help="A .png, .svg, .pdf or .jpg.")
    ],
    axes: Axes = None,
    at: At = None,
    progress: Annotated[
        bool, typer.Option("--progress", help="Draw the estimated error against the results.")
    ] = False,
) -> None:
    """Draw the map, or how it has improved."""
    if progress and (axes is not None or at):
        raise ActiveLearnError("--progress draws no map, so it takes no --axes or --at.")
    check_suffix(output, console.PICTURE_SUFFIXES)
    opened = view_study(study)
    draw = partial(opened.plot, _names(axes), _held(opened.space, at))
    console.save_picture(opened.plot_progress if progress else draw, output)


@commands.command()
def export(study: StudyPath, output: Output = None, overwrite: Overwrite = False) -> None:
    """Write every trial as a table."""
    from activelearn import sheets

    deliver(sheets.export(view_study(study, fits=False), output, overwrite=overwrite))


@commands.command()
def report(
    study: StudyPath,
    output: Annotated[Path, typer.Option("-o", "--output", metavar="FILE", help="A .html file.")],
    title: Annotated[str | None, typer.Option(metavar="TEXT", help="The heading.")] = None,
    axes: Axes = None,
    at: At = None,
) -> None:
    """Write one HTML page to hand on or print."""
    check_suffix(output, (".html", ".htm"))
    from activelearn.report import render

    console.use_no_window()
    opened = view_study(study)
    page = render(opened, title=title, axes=_names(axes), at=_held(opened.space, at))
    with writing(output):
        output.write_text(page, encoding="utf-8", errors="replace")
    say(f"The report is in {output}")


@commands.command()
def boundary(
    study: StudyPath,
    n: Annotated[int, typer.Option("-n", metavar="N", help="About how many points.")] = 200,
    output: Output = None,
    axes: Axes = None,
    at: At = None,
    overwrite: Overwrite = False,
) -> None:
    """Write points on the boundary as a table."""
    from activelearn.sheets.outgoing import save
    from activelearn.sheets.writing import Destination

    destination, opened = Destination(output, None, overwrite), view_study(study)
    space = opened.space
    frame = opened.boundary(n, _names(axes), _held(space, at))
    # Scripts look a CSV file's columns up by their bare names.
    titled = space.names if destination.format == "xlsx" else ()
    header = [space.title(name) if name in titled else name for name in frame]
    deliver(save([header, *frame.astype(object).to_numpy().tolist()], destination, (), ()))


def view_study(path: Path, fits: bool = True) -> "Study":
    from activelearn.config import StudyFile
    from activelearn.study import Study

    stored = path.suffix.lower() == ".db"
    return Study.load(path) if stored else StudyFile.read(path).view(fits=fits)


def _names(axes: str | None) -> list[str] | None:
    return None if axes is None else [name.strip() for name in axes.split(",")]


def _held(space: "Space", settings: list[str] | None) -> dict[str, Any]:
    """Values for `at`. What is wrong with a name or a value is for the plot to say."""
    from activelearn.space import Choice

    held: dict[str, Any] = {}
    for setting in settings or []:
        name, equals, text = (part.strip() for part in setting.partition("="))
        if not equals:
            raise ActiveLearnError(f"--at takes NAME=VALUE, such as salt=0.5, not {setting!r}.")
        if name in held:
            raise ActiveLearnError(f"--at gives {name!r} twice. Give it once.")
        parameter = space.parameters.get(name)
        held[name] = typed(text, parameter.values if isinstance(parameter, Choice) else ())
    return held

"""What is handed on: `report` and `boundary`."""

from pathlib import Path
from typing import Annotated

import typer

from activelearn.cli.console import check_suffix, say, writing
from activelearn.cli.results import StudyPath, held_values, viewing
from activelearn.cli.tables import Output, Overwrite, deliver

commands = typer.Typer()

Axes = Annotated[
    str | None, typer.Option(metavar="A,B", help="The two parameters that span a slice.")
]
At = Annotated[
    list[str] | None,
    typer.Option(metavar="NAME=VALUE", help="Hold a parameter at a value. May be repeated."),
]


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
    import matplotlib

    from activelearn.report import render

    matplotlib.use("agg")  # no window, even where there is a display
    with viewing(study) as opened:
        held = held_values(opened.space, at or [])
        page = render(opened, title=title, axes=_names(axes), at=held)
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
    from activelearn.sheets import Sheet
    from activelearn.sheets.writing import Destination, to_csv, to_xlsx

    destination = Destination(output, None, overwrite)
    with viewing(study) as opened:
        space = opened.space
        frame = opened.boundary(n, _names(axes), held_values(space, at or []))
    rows = frame.astype(object).to_numpy().tolist()
    if destination.format == "csv":  # scripts look columns up by their bare names
        data = to_csv([list(frame), *rows])
    else:
        data = to_xlsx([[space.title(c) if c in space.names else c for c in frame], *rows])
    destination.save(data)
    warnings = () if rows else ("The map has no boundary here, so the table is empty.",)
    deliver(Sheet(data, len(rows), destination.path, warnings))


def _names(axes: str | None) -> list[str] | None:
    return None if axes is None else [name.strip() for name in axes.split(",")]

"""A design on its own, with no study: `design`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from activelearn.cli.console import (
    PICTURE_SUFFIXES,
    Output,
    Overwrite,
    check_suffix,
    deliver,
    save_picture,
    say,
)
from activelearn.errors import whole_number

if TYPE_CHECKING:
    from activelearn.arrays import Array

commands = typer.Typer()

NAMES = "minimax, sobol, halton, faure, random, hammersley, lhs, grid, sukharev, farthest or spring"


@commands.command()
def design(
    name: Annotated[str, typer.Argument(metavar="NAME", help=f"One of {NAMES}.")],
    n: Annotated[int, typer.Option("-n", metavar="N", help="The number of points.")],
    d: Annotated[int, typer.Option("-d", metavar="D", help="The number of dimensions.")],
    seed: Annotated[int, typer.Option(help="The same seed gives the same design.")] = 0,
    output: Output = None,
    overwrite: Overwrite = False,
    plot: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Draw it: a .png, .svg, .pdf or .jpg.")
    ] = None,
) -> None:
    """Write points that fill the unit cube, and measure them."""
    from activelearn.designs import largest_empty_ball, make_design
    from activelearn.designs.checks import MAX_ARRANGED
    from activelearn.sheets.outgoing import save
    from activelearn.sheets.writing import Destination

    whole_number("-n (the number of points)", n, 1, MAX_ARRANGED)
    if plot is not None:
        check_suffix(plot, PICTURE_SUFFIXES)
    destination = Destination(output, None, overwrite)
    points = make_design(name, n, d, seed)
    rows = [[f"x{axis + 1}" for axis in range(d)], *points.tolist()]
    deliver(save(rows, destination))
    centre, radius = largest_empty_ball(points)
    for measure, value in _measures(points, centre, radius).items():
        say(f"{measure:<23}{value}")
    if plot is not None:
        from activelearn.plots.designs import plot_design

        save_picture(lambda: plot_design(name, points, centre, radius), plot)


def _measures(points: "Array", centre: "Array", radius: float) -> dict[str, str]:
    from activelearn.designs import separation, star_discrepancy
    from activelearn.designs.measures import is_exact

    n, d = points.shape
    bound = " (a lower bound)"
    return {
        "Dispersion": f"{radius:.4g}{'' if is_exact(n, d) else bound}",
        "Emptiest place": ", ".join(f"{round(value, 4):g}" for value in centre),
        "Separation": f"{separation(points):.4g}" if n > 1 else "none, with one point",
        "Separation with walls": f"{separation(points, walls=True):.4g}",
        "Star discrepancy": f"{star_discrepancy(points):.4g}{'' if d <= 2 else bound}",
    }

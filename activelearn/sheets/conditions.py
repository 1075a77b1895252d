"""The parameters' columns of a sheet, as checked values."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from activelearn.errors import ActiveLearnError, suggest, warn
from activelearn.sheets.cells import Written, pick, read_number
from activelearn.sheets.files import Source
from activelearn.sheets.grid import Cell
from activelearn.sheets.layout import read_table
from activelearn.sheets.table import SheetData, Wanted
from activelearn.space import Choice, Space


def parameter_columns(space: Space) -> list[Wanted]:
    return [
        Wanted(name, labels=each.values, role="parameter")
        if isinstance(each, Choice)
        else Wanted(name, True, each.unit, role="parameter")
        for name, each in space.parameters.items()
    ]


def read_value(table: SheetData, space: Space, name: str, cell: Cell, stored: Any = None) -> Any:
    """One parameter's value. `stored`, the trial's own, is good even if no longer a choice."""
    parameter = space.parameters[name]
    if not isinstance(parameter, Choice):
        number = read_number(cell, table.mark, table.units[name], stored)
        if number == stored:
            return stored
        checked = parameter.check(number)
        return number if isinstance(number, Written) and isinstance(checked, float) else checked
    if cell is None:
        raise ActiveLearnError("The cell is empty. Fill in the choice.")
    options = parameter.values if stored is None else (*parameter.values, stored)
    if (choice := pick(cell, options, table.mark)) is None:
        raise ActiveLearnError(
            f"{str(cell)!r} is not one of the choices. {suggest(cell, parameter.values)}"
        )
    return choice


def read_point(table: SheetData, space: Space, row: int, cells: list[Cell]) -> dict[str, Any]:
    """Every parameter's value; a fixed one needs no column. None marks a noted problem."""
    return {
        name: table.attempt(row, name, read_value, table, space, name, table.cell(cells, name))
        if name in table.places
        else space.fixed[name]
        for name in space.names
    }


def plain(value: Any) -> Any:
    if isinstance(value, dict):
        return {name: plain(each) for name, each in value.items()}
    return float(value) if isinstance(value, Written) else value


def read_points(
    source: Source,
    space: Space,
    tab: str | None,
    columns: Mapping[str, str] | None,
    encoding: str | None,
) -> tuple[SheetData, list[dict[str, Any]]]:
    table = read_table(source, parameter_columns(space), tab, columns, encoding)
    table.require([name for name in space.names if name not in space.fixed])
    places = table.places.values()
    table.rows = [row for row in table.rows if any(row[1][i] is not None for i in places)]
    points = [plain(read_point(table, space, *row)) for row in table.rows]
    table.refuse_if_wrong()
    if not points:
        raise ActiveLearnError(f"{table.name} has no rows under its header. Add some.")
    return table, points


def read_conditions(
    path: Source,
    space: Space,
    *,
    sheet: str | None = None,
    columns: Mapping[str, str] | None = None,
    encoding: str | None = None,
) -> pd.DataFrame:
    """A sheet's conditions under the parameters' names. The options are as in `tell`."""
    table, points = read_points(path, space, sheet, columns, encoding)
    for warning in table.warnings:
        warn(warning)
    return pd.DataFrame(
        {
            name: pd.Series(
                [point[name] for point in points],
                dtype=object if isinstance(each, Choice) else None,
            )
            for name, each in space.parameters.items()
        }
    )


def outside(space: Space, points: list[dict[str, Any]]) -> list[str | None]:
    """For each point, why it is not in the study's region, or None."""
    try:
        within = list(space.within(space.encode(points))) if points else []
    except ActiveLearnError:  # a choice that has been removed
        within = [False] * len(points)
    return [
        None if inside else " ".join(space.misfits(point)) or None
        for point, inside in zip(points, within, strict=True)
    ]

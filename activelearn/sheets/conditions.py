"""The parameters' columns of a sheet, as checked values."""

from collections.abc import Mapping, Sequence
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


def open_conditions(
    source: Source,
    space: Space,
    tab: str | None,
    columns: Mapping[str, str] | None,
    encoding: str | None,
    others: Sequence[Wanted] = (),
) -> SheetData:
    """A table with a column for each free parameter and each of the `others`."""
    wanted = [*parameter_columns(space), *others]
    table = read_table(source, wanted, tab, columns, encoding)
    table.require([each.name for each in wanted if each.name not in space.fixed])
    places = table.places.values()
    table.rows = [row for row in table.rows if any(row[1][i] is not None for i in places)]
    return table


def read_points(table: SheetData, space: Space) -> list[dict[str, Any]]:
    points = [plain(read_point(table, space, *row)) for row in table.rows]
    table.refuse_if_wrong()
    if not points:
        raise ActiveLearnError(f"{table.name} has no usable rows under its header. Add some.")
    return points


def read_columns(table: SheetData, space: Space) -> dict[str, list[Any]]:
    points = read_points(table, space)
    for warning in table.warnings:
        warn(f"{table.name.rstrip(',')}: {warning}")
    return {name: [point[name] for point in points] for name in space.names}


def read_conditions(
    path: Source,
    space: Space,
    *,
    sheet: str | None = None,
    columns: Mapping[str, str] | None = None,
    encoding: str | None = None,
) -> pd.DataFrame:
    """A sheet's conditions under the parameters' names. The options are as in `tell`."""
    values = read_columns(open_conditions(path, space, sheet, columns, encoding), space)
    return pd.DataFrame(
        {
            name: pd.Series(values[name], dtype=object if isinstance(each, Choice) else None)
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

"""A measured data set, replayed as if each row were measured on demand."""

import hashlib
from collections.abc import Sequence
from typing import Any

from oracles.errors import shown


class Table:
    """Answers with what was measured at exactly the point asked. It never interpolates.

    Parameters
    ----------
    data : a DataFrame with one row per measurement. Rows without an outcome are left out.
    parameters : the columns that are the study's parameters.
    outcome : the column that answers or, for `specs`, a list of columns.
    seed : picks which of several rows at one point answers for it, every time.

    Attributes
    ----------
    candidates : the distinct points, for `Study(candidates=...)`.
    """

    def __init__(
        self, data: Any, parameters: Sequence[str], outcome: str | Sequence[str], *, seed: int = 0
    ) -> None:
        if not hasattr(data, "columns"):
            raise ValueError(f"data must be a pandas DataFrame, not {shown(data)}.")
        self._names = [parameters] if isinstance(parameters, str) else list(parameters)
        outputs = [outcome] if isinstance(outcome, str) else list(outcome)
        _check_columns(list(data.columns), self._names, outputs)
        data = data.dropna(subset=outputs, how="all")
        if data.empty:
            raise ValueError(f"The table has no row with a value for {outcome!r}.")
        for name in self._names:
            if len(blank := data.index[data[name].isna()]):
                raise ValueError(f"The table's row {blank[0]} has no {name!r}. Fill or drop it.")
        replicates: dict[tuple[Any, ...], list[Any]] = {}
        answers = (
            data[outcome].tolist() if isinstance(outcome, str) else data[outputs].to_dict("records")
        )
        points = zip(*(data[name].tolist() for name in self._names), strict=True)
        for point, answer in zip(points, answers, strict=True):
            replicates.setdefault(point, []).append(answer)
        self._answers = {
            point: rows[int(_digest((int(seed), place)), 16) % len(rows) if rows[1:] else 0]
            for place, (point, rows) in enumerate(replicates.items())
        }
        self.candidates = data[self._names].drop_duplicates().reset_index(drop=True)
        self.fingerprint = {"table": _digest(self._answers)}

    def check(self, names: Sequence[str]) -> None:
        """Refuse a study whose parameters are not the table's."""
        if set(names) != set(self._names):
            raise ValueError(
                f"The table has the parameters {self._names}, but the study has {list(names)}. "
                "Name the same ones in both."
            )

    def __call__(self, /, **params: Any) -> Any:
        self.check(list(params))
        try:
            return self._answers[tuple(params[name] for name in self._names)]
        except KeyError:
            raise LookupError(
                f"The table has no row at exactly {params}. To ask for its rows only, give the "
                "study candidates=table.candidates."
            ) from None


def _check_columns(columns: list[Any], names: list[str], outputs: list[str]) -> None:
    if not names or not outputs or len({*names, *outputs}) < len(names) + len(outputs):
        raise ValueError(
            f"Name different columns as parameters and as outcome, not {names} and {outputs}."
        )
    for name in (*names, *outputs):
        if columns.count(name) != 1:
            raise ValueError(
                f"The table needs one column named {name!r}, and has {columns.count(name)}. "
                f"Its columns: {shown(columns)}."
            )


def _digest(value: object) -> str:
    return hashlib.sha256(repr(value).encode()).hexdigest()[:16]

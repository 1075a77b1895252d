"""The kinds of parameter. Each maps its own values to and from the interval [0, 1]."""

import math
import numbers
from collections.abc import Iterable, Set
from dataclasses import KW_ONLY, dataclass, field
from decimal import Decimal
from functools import cached_property
from typing import Any, ClassVar, TypeAlias

import numpy as np

from activelearn.arrays import Array
from activelearn.errors import ActiveLearnError, suggest

MOST_CHOICES = 200
FARTHEST = 1e6  # ranges from the bounds; chosen, so that squared distances keep some digits
LARGEST_INTEGER = 2**48  # beyond it, a trip through the unit interval could change the value


def is_number(value: object) -> bool:
    return isinstance(value, numbers.Real) and not isinstance(value, bool)


def plain(value: Any) -> Any:
    return value.item() if isinstance(value, np.generic) else value


@dataclass(frozen=True)
class Real:
    """A number from `low` to `high`.

    With `log`, each decade gets equal room. With `step`, only `low`, `low + step`, ... are asked.
    With `tolerance`, what is really made is the setting plus an error: give its distribution, or
    the sd of a normal one.
    """

    low: float
    high: float
    _: KW_ONLY
    log: bool = False
    step: float | None = None
    unit: str | None = None
    tolerance: Any = field(default=None, repr=False)

    kind: ClassVar[str] = "real"

    def __post_init__(self) -> None:
        for name in ("low", "high"):
            object.__setattr__(self, name, self.check(getattr(self, name), name))
        if not self.low < self.high:
            raise ActiveLearnError(
                f"low ({self.low!r}) must be less than high ({self.high!r}). "
                "To fix a parameter, give its value in place of a range."
            )
        if not math.isfinite(self.high - self.low):
            raise ActiveLearnError(f"{self.low!r} to {self.high!r} is too wide. Use log=True.")
        if self.step is not None:
            if not is_number(self.step) or not 0 < self.step <= (self.high - self.low) * 1.000001:
                raise ActiveLearnError(
                    f"step must be above 0 and at most high - low ({self.high - self.low:g}), "
                    f"not {self.step!r}."
                )
            object.__setattr__(self, "step", plain(self.step))
        if self.unit is not None and not isinstance(self.unit, str):
            raise ActiveLearnError(f"unit must be text such as 'mm', not {self.unit!r}.")

    @cached_property
    def levels(self) -> int | None:
        """How many values can be asked; None if there is no step."""
        if self.step is None:
            return None
        return math.floor((self.high - self.low) / self.step + 1e-9) + 1

    def check(self, value: Any, what: str = "the value") -> float:
        """`value` as a plain number. It may lie outside the bounds, or between steps."""
        if not is_number(value) or not math.isfinite(value):
            raise ActiveLearnError(f"{what} must be a finite number, not {plain(value)!r}.")
        if self.log and value <= 0:
            raise ActiveLearnError(f"{what} must be above 0 on a log axis, not {plain(value)!r}.")
        return float(value)

    def to_unit(self, values: Any) -> Array:
        given = np.asarray(values)
        if given.dtype.kind not in "fiu":
            given = np.array([self.check(value) for value in np.asarray(values, dtype=object)])
        given = given.astype(float)
        bad = ~np.isfinite(given) | (self.log & (given <= 0))
        if bad.any():
            Real.check(self, given[bad][0])
        scale = np.log if self.log else np.asarray
        with np.errstate(over="ignore"):
            unit = (scale(given) - scale(self.low)) / (scale(self.high) - scale(self.low))
        return np.asarray(np.clip(unit, -FARTHEST, FARTHEST))

    def position(self, unit: Any) -> Array:
        """User's units for unit coordinates, neither rounded nor kept within the bounds."""
        unit = np.asarray(unit, dtype=float)
        if self.log:
            return np.asarray(self.low ** (1 - unit) * self.high**unit)
        return np.asarray(self.low * (1 - unit) + self.high * unit)

    def from_unit(self, unit: Any) -> Array:
        """The nearest values that can be asked."""
        values = np.clip(self.position(np.clip(unit, 0, 1)), self.low, self.high)
        if self.step is None:
            return values
        return self.level(np.rint((values - self.low) / self.step))

    def level(self, index: Array) -> Array:
        assert self.step is not None and self.levels is not None
        values = self.low + np.clip(index, 0, self.levels - 1) * float(self.step)
        # Three steps of 0.1 must read 0.3, not 0.30000000000000004.
        digits = max(-int(Decimal(repr(x)).as_tuple().exponent) for x in (self.low, self.step))
        return np.asarray(np.minimum(np.round(values, min(max(digits, 0), 300)), self.high))

    def snap(self, unit: Array) -> Array:
        return np.clip(unit, 0, 1) if self.step is None else self.to_unit(self.from_unit(unit))

    def spread(self, uniform: Array) -> Array:
        """Like `snap`, but the first and last steps get as much room as the others."""
        if self.levels is None or self.log:
            return self.snap(uniform)
        return self.to_unit(self.level(np.floor(uniform * self.levels)))

    def show(self, value: Any) -> str:
        return f"{value:.6g}{f' {self.unit}' if self.unit else ''}"

    def spec(self) -> dict[str, Any]:
        fields = {name: getattr(self, name) for name in ("low", "high", "log", "step", "unit")}
        return {"kind": self.kind, **fields}


class Integer(Real):
    """A whole number from `low` to `high`, both included."""

    kind = "integer"

    def __init__(self, low: int, high: int, *, log: bool = False, unit: str | None = None) -> None:
        super().__init__(low, high, log=log, step=1, unit=unit)

    def check(self, value: Any, what: str = "the value") -> int:
        number = super().check(value, what)
        if not number.is_integer() or abs(number) > LARGEST_INTEGER:
            size = f" of at most {LARGEST_INTEGER:,} in size" * number.is_integer()
            raise ActiveLearnError(f"{what} must be a whole number{size}, not {plain(value)!r}.")
        return int(number)

    def from_unit(self, unit: Any) -> Array:
        return super().from_unit(unit).astype(np.int64)

    def show(self, value: Any) -> str:
        return f"{round(value)}{f' {self.unit}' if self.unit else ''}"

    def spec(self) -> dict[str, Any]:
        return {key: value for key, value in super().spec().items() if key != "step"}


@dataclass(frozen=True, init=False)
class Choice:
    """One of a few values that have no order, such as solvents."""

    values: tuple[Any, ...]

    kind: ClassVar[str] = "choice"
    unit: ClassVar[None] = None

    def __init__(self, values: Iterable[Any]) -> None:
        # A set's order changes from one process to the next, and so would the study.
        if isinstance(values, str | bytes | Set) or not isinstance(values, Iterable):
            raise ActiveLearnError(f"Choice takes a list, such as ['a', 'b'], not {values!r}.")
        object.__setattr__(self, "values", tuple(plain(value) for value in values))
        if not 1 <= self.levels <= MOST_CHOICES:
            raise ActiveLearnError(f"A choice takes 1 to {MOST_CHOICES} values, not {self.levels}.")
        for index, value in enumerate(self.values):
            if not (isinstance(value, str | bool) or (is_number(value) and math.isfinite(value))):
                raise ActiveLearnError(f"A choice must be text or a finite number, not {value!r}.")
            if value in self.values[:index]:
                raise ActiveLearnError(f"The choice {value!r} is listed twice. List it once.")

    @property
    def levels(self) -> int:
        return len(self.values)

    def check(self, value: Any, what: str = "the value") -> Any:
        return self.values[self._index_of(value)]

    def _index_of(self, value: Any) -> int:
        try:
            return self.values.index(value)
        except (ValueError, TypeError):
            raise ActiveLearnError(
                f"{plain(value)!r} is not one of the choices. {suggest(value, self.values)}"
            ) from None

    def to_unit(self, values: Any) -> Array:
        return np.array([(self._index_of(value) + 0.5) / self.levels for value in values])

    def index(self, unit: Any) -> Array:
        return np.asarray(np.clip(np.asarray(unit) * self.levels, 0, self.levels - 1), dtype=int)

    def level(self, index: Array) -> Array:
        return np.asarray(np.array(self.values, dtype=object)[index])

    def from_unit(self, unit: Any) -> Array:
        return self.level(self.index(unit))

    def snap(self, unit: Array) -> Array:
        return np.asarray((self.index(unit) + 0.5) / self.levels)

    spread = snap

    def show(self, value: Any) -> str:
        return str(value)

    def spec(self) -> dict[str, Any]:
        return {"kind": self.kind, "values": list(self.values)}


Parameter: TypeAlias = Real | Choice

"""The answers that the report and the page open with, in plain words and the user's units."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import Any
from weakref import WeakKeyDictionary

from activelearn.maps.windows.margins import Margin, Margins
from activelearn.space import Estimate, Space, Window
from activelearn.study import Snapshot, margins_at, probabilities, window_or_reason
from activelearn.wording import fold


@dataclass(frozen=True)
class Decisions:
    window: Window | None = None
    missing: str | None = None  # why there is none
    margins: Margins | None = None
    risks: tuple[Estimate, ...] = ()


# A page asks again for its picture and its report. These go when their snapshot does.
_KEPT: WeakKeyDictionary[Snapshot, dict[Any, Decisions]] = WeakKeyDictionary()


def decide(now: Snapshot, label: Any = None, point: Mapping[str, Any] | None = None) -> Decisions:
    """The window of `label`, or of the wanted one, and the margins at `point`, or at its centre."""
    if now.problem or not now.ids:
        return Decisions()
    if label is None and _usual_case(now.settings.space) is None:
        label = wanted_label(now)
    if point:
        return _decide(now, label, point)
    if label not in (kept := _KEPT.setdefault(now, {})):
        kept[label] = _decide(now, label, None)
    return kept[label]


def _decide(now: Snapshot, label: Any, point: Mapping[str, Any] | None) -> Decisions:
    found = None if label is None else window_or_reason(now, label)
    window, missing = (None, found) if isinstance(found, str) else (found, None)
    point = point or (window.centre if window else _usual_case(now.settings.space))
    return Decisions(window, missing, margins_at(now, point) if point else None, risks(now))


@lru_cache(maxsize=1)  # the page is drawn many times between two results
def risks(now: Snapshot) -> tuple[Estimate, ...]:
    """Each label's probability, the rarest first, if some parameters have distributions."""
    if now.problem or not now.ids or not now.settings.space.domain.distributed:
        return ()
    return tuple(probabilities(now))


def risk_notes(found: Iterable[Estimate]) -> list[str]:
    return list(dict.fromkeys(note for each in found for note in each.notes))


def _usual_case(space: Space) -> dict[str, Any] | None:
    """The medians, if every parameter scatters, so that there is no set point to choose."""
    point = {space.names[k]: each.median for k, each in space.domain.distributed.items()}
    point |= space.fixed
    return point if len(point) == space.dim and not space.misfits(point) else None


def wanted_label(now: Snapshot) -> Any:
    """The label of the level, or else "pass". None if nothing says which one is good."""
    if now.results.level:
        return now.results.level[0]
    labels = (*now.results.classes, now.results.met)
    return next((label for label in labels if fold(label) == "pass"), None)


def margins_heading(found: Margins, space: Space) -> str:
    free = (name for name in space.names if name not in space.fixed)
    place = ", ".join(f"{name} {space.show(name, found.point[name])}" for name in free)
    words = f"At {place}, the map says {found.label}."
    if found.rows:
        words += " Each parameter is moved alone, and the intervals are at 95%."
    return words + " Other components make up the total." * bool(space.mixture)


def margin_words(margin: Margin, space: Space) -> str:
    unit = f" {unit}" if (unit := space.parameters[margin.parameter].unit) else ""
    if not math.isnan(margin.value):
        words = f"{margin.outcome} from {margin.value:.12g}{unit}"
        if margin.low == margin.high:
            return words
        return f"{words} (between {margin.low:.12g} and {margin.high:.12g})"
    words, near = f"no change as far as {margin.end:.6g}{unit}", margin.low
    if math.isnan(near := margin.high if margin.direction == "down" else near):
        return words
    return f"{words}, but that is sure only to {near:.12g}"

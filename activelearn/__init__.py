"""Find where an outcome changes, with the fewest expensive experiments."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from activelearn.errors import ActiveLearnError, RunStopped, StorageError, StudyWarning

if TYPE_CHECKING:
    from activelearn.space import (
        Choice,
        Distributed,
        Estimate,
        Integer,
        Mixture,
        Real,
        SetPoint,
        Window,
    )
    from activelearn.study import Audit, Forecast, Goal, Study, Summary, Trial

__all__ = [
    "ActiveLearnError",
    "Audit",
    "Choice",
    "Distributed",
    "Estimate",
    "Forecast",
    "Goal",
    "Integer",
    "Mixture",
    "Real",
    "RunStopped",
    "SetPoint",
    "StorageError",
    "Study",
    "StudyWarning",
    "Summary",
    "Trial",
    "Window",
]


def __getattr__(name: str) -> Any:
    # Loaded on first use, so that `activelearn --help` does not wait for the numerics.
    if name not in __all__:
        raise AttributeError(f"module 'activelearn' has no attribute {name!r}")
    home = (
        "study" if name in ("Audit", "Forecast", "Goal", "Study", "Summary", "Trial") else "space"
    )
    return getattr(import_module(f"activelearn.{home}"), name)

"""The numbers that a goal only optimises. They have no limit, and a result may leave them out."""

from collections.abc import Mapping
from typing import Any

from activelearn.log.outcomes import Rule
from activelearn.space import Space
from activelearn.space.objective import Objective


def unlimited_numbers(goal: Mapping[str, Any] | None, space: Space, rule: Rule) -> list[str]:
    """From the goal's arguments."""
    if not goal or not goal.keys() & {"minimise", "maximise"}:
        return []
    objective = Objective(goal.get("minimise"), goal.get("maximise"), space, rule.numbers)
    return [name for name in objective.numbers if name not in rule.numbers]

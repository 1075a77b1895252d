"""The option `goal`: the answer that a study's calls are to serve."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

from activelearn.errors import ActiveLearnError, about, suggest
from activelearn.log.levels import named_label
from activelearn.log.outcomes import Rule
from activelearn.pool.receipts import plain
from activelearn.space import Choice, Real, Space
from activelearn.space.distributed import Distributed, is_distribution
from activelearn.space.objective import Objective
from activelearn.space.parameters import is_number
from activelearn.space.space import parameter_from_spec

MOST_CONFIDENCE = 0.999  # beyond it, the draws are too many
# For each kind of goal, the arguments of the method of that name. The first is needed.
ARGUMENTS = {
    "window": ("label", "confidence", "at"),
    "probability": ("label", "at"),
    "margins": ("params",),
    "best": ("label", "minimise", "maximise", "confidence", "at"),
}


@dataclass(frozen=True, init=False)
class Goal:
    """The answer that the calls serve, such as `Goal("best", "pass", minimise="w * t")`.

    `find` is "window", "probability", "margins" or "best". The other arguments are those of the
    `Study` method of that name, and `arguments` holds them by name.
    """

    find: str
    arguments: dict[str, Any]

    def __init__(self, find: str, /, *first: Any, **arguments: Any) -> None:
        if not isinstance(find, str) or find not in ARGUMENTS:
            raise ActiveLearnError(f"There is no goal named {find!r}. {suggest(find, ARGUMENTS)}")
        needed, *_ = names = ARGUMENTS[find]
        for name in (each for each in arguments if each not in names):
            raise ActiveLearnError(f"The goal {find} takes no {name!r}. {suggest(name, names)}")
        if len(first) + (needed in arguments) != 1:
            example = "{'x': 0.5}" if needed == "params" else "'pass'"
            raise ActiveLearnError(
                f"The goal {find} needs its {needed} once, as in Goal({find!r}, {example}). "
                "Give its other arguments by name."
            )
        given = dict(zip([needed], first, strict=False)) | arguments
        vars(self).update(
            find=find, arguments={n: given[n] for n in names if given.get(n) is not None}
        )

    def __repr__(self) -> str:
        given = "".join(f", {name}={value!r}" for name, value in self.arguments.items())
        return f"Goal({self.find!r}{given})"

    @classmethod
    def from_spec(cls, spec: Mapping[str, Any]) -> Self:
        given = dict(spec)
        if "at" in given:
            held = given["at"].items()
            given["at"] = {n: parameter_from_spec(x) if isinstance(x, dict) else x for n, x in held}
        return cls(given.pop("find"), **given)


def check_confidence(confidence: Any) -> float:
    if not is_number(confidence) or not 0.5 <= confidence <= MOST_CONFIDENCE:
        raise ActiveLearnError(
            f"confidence must be a fraction from 0.5 to {MOST_CONFIDENCE}, such as 0.95, "
            f"not {confidence!r}."
        )
    return float(confidence)


def check_goal(goal: Any, space: Space, rule: Rule) -> dict[str, Any] | None:
    """As it is stored."""
    if goal is None:
        return None
    if not isinstance(goal, Goal):
        raise ActiveLearnError(f"goal must be such as Goal('window', 'pass'), not {goal!r}.")
    given = dict(goal.arguments)
    with about("The goal"):
        if goal.find != "margins":
            given["label"] = named_label("It", given.get("label"), rule)
        if "confidence" in given:
            given["confidence"] = check_confidence(given["confidence"])
        if goal.find == "best":
            Objective(given.get("minimise"), given.get("maximise"), space, rule.numbers)
        for key in given.keys() & {"at", "params"}:
            if not hasattr(given[key], "keys"):
                raise ActiveLearnError(f"{key} must be such as {{'x': 0.5}}, not {given[key]!r}.")
            for name in (each for each in dict(given[key]) if each not in space.names):
                raise ActiveLearnError(
                    f"No parameter is named {name!r}. {suggest(name, space.names)}"
                )
            given[key] = {name: _stored(value) for name, value in dict(given[key]).items()}
    return {"find": goal.find, **given}


def _stored(value: Any) -> Any:
    if isinstance(value, Real | Choice) or is_distribution(value):
        return (value if isinstance(value, Real | Choice) else Distributed(value)).spec()
    return [plain(each) for each in value] if isinstance(value, tuple | list) else plain(value)

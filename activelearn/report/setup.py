"""A study's settings, in words."""

from typing import Any

from activelearn.log import Settings
from activelearn.log.settings import affecting
from activelearn.space import Choice, Integer, Space
from activelearn.wording import show


def parameters(space: Space) -> list[tuple[str, str]]:
    return [(name, _values(space, name)) for name in space.names]


def settings(stored: Settings, model: Any) -> list[tuple[str, str]]:
    space, rule, mixture = stored.space, stored.rule, stored.space.mixture
    rows = {
        "Constraints": "\n".join(space.constraints),
        "Mixture": f"{' + '.join(mixture.names)} = {mixture.total:.12g}" if mixture else "",
        "Candidates": f"{space.domain.size:,} listed points" if space.has_candidates else "",
        "Shared by a batch": ", ".join(space.shared),
        "Outcomes": ", ".join(map(str, rule.outcomes or ())),
        "Threshold": show(rule.threshold),
        "Specs": "\n".join(spec.text for spec in rule.specs),
        **{name.capitalize(): show(x) for name, x in affecting("map", stored.spec()).items()},
        "Budget": f"{stored.budget:,}",
        "Model": model if isinstance(model, str) else type(model).__name__,
        "Strategy": stored.strategy or "the user’s own",
        "First design": stored.design,
        "Seed": str(stored.seed),
    }
    return [(name, text) for name, text in rows.items() if text]


def _values(space: Space, name: str) -> str:
    parameter = space.parameters[name]
    if name in space.fixed:
        return f"fixed at {space.show(name, space.fixed[name])}"
    if isinstance(parameter, Choice):
        return f"one of {', '.join(map(str, parameter.values))}"
    phrases = [f"{show(parameter.low)} to {space.show(name, parameter.high)}"]
    if isinstance(parameter, Integer):
        phrases.append("whole numbers")
    elif parameter.step is not None:
        phrases.append(f"in steps of {show(parameter.step)}")
    if parameter.log:
        phrases.append("on a log scale")
    return ", ".join(phrases)

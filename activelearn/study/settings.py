"""What a study was set up with, and which changes a stored one accepts."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from activelearn.errors import ActiveLearnError, whole_number
from activelearn.maps import check_model
from activelearn.space import Space
from activelearn.strategies import check_design, check_strategy
from activelearn.study.outcomes import Rule

# The columns that tables and sheets hold beside the parameters.
RESERVED = ("id", "outcome", "note", "state", "value", "study", "origin", "error")


@dataclass(frozen=True)
class Settings:
    """`model` and `strategy` are built-in names, or None for the user's own object."""

    space: Space
    budget: int
    seed: int
    model: str | None
    strategy: str | None
    design: str
    rule: Rule

    @classmethod
    def checked(
        cls, space: Any, budget: int, seed: int, model: Any, strategy: Any, design: str, rule: Rule
    ) -> "Settings":
        space = space if isinstance(space, Space) else Space(space)
        for name in space.names:
            if name.strip().casefold() in RESERVED:
                raise ActiveLearnError(
                    f"A parameter cannot be named {name!r}: the table of results has its own "
                    f"columns {', '.join(RESERVED)}. Rename it, for example to '{name}_in'."
                )
        check_model(model)
        check_strategy(strategy)
        check_design(design)
        return cls(
            space,
            whole_number("budget", budget),
            whole_number("seed", seed, least=0),
            model if isinstance(model, str) else None,
            strategy if isinstance(strategy, str) else None,
            design,
            rule,
        )

    def spec(self) -> dict[str, Any]:
        return {
            "space": self.space.spec(),
            "budget": self.budget,
            "seed": self.seed,
            "model": self.model,
            "strategy": self.strategy,
            "design": self.design,
            **self.rule.spec(),
        }

    @classmethod
    def from_spec(cls, spec: Mapping[str, Any]) -> "Settings":
        return cls(
            Space.from_spec(spec["space"]),
            spec["budget"],
            spec["seed"],
            spec["model"],
            spec["strategy"],
            spec["design"],
            Rule.checked(spec["outcomes"], spec["threshold"], spec["specs"]),
        )

    def changes_from(self, old: "Settings") -> set[str]:
        """The names of the settings that differ. The order of the parameters counts."""
        before = old.spec()
        changed = {key for key, value in self.spec().items() if value != before[key]}
        return changed if self.space.names == old.space.names else changed | {"space"}


def check_same_parameters(old: Space, new: Space, place: str) -> None:
    """Refuse a space under which the stored numbers would mean something else."""
    problems = [f"{name!r} is missing" for name in old.names if name not in new.names]
    for name in new.names:
        if name not in old.names:
            problems.append(f"{name!r} is new")
            continue
        was, now = old.parameters[name].unit, new.parameters[name].unit
        if was is not None and was != now:
            given = "without a unit" if now is None else f"in {now!r}"
            problems.append(f"{name!r} is stored in {was!r} but given {given}")
    if problems:
        raise ActiveLearnError(
            f"{place} holds a study of {', '.join(map(old.title, old.names))}: "
            f"{'; '.join(problems)}. Nothing was changed. Use the stored parameters and units, "
            "or another file for a new study."
        )

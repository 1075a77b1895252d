"""What a study was set up with, and how that is stored."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from activelearn.errors import ActiveLearnError, suggest, whole_number
from activelearn.maps import check_model
from activelearn.space import Space
from activelearn.strategies import check_design, check_strategy
from activelearn.study.outcomes import Rule, plain
from activelearn.study.store import Store

# The columns that tables and sheets hold beside the parameters.
RESERVED = ("id", "outcome", "note", "state", "value", "study", "origin", "error")


@dataclass(frozen=True)
class Settings:
    """`model` and `strategy` are built-in names, or None for the user's own object.

    `past` has the value of each added parameter in the trials from before it. `space_spec` is the
    space's spec with a digest in place of its candidates, whose rows are stored once, apart.
    """

    space: Space
    space_spec: dict[str, Any]
    budget: int
    seed: int
    model: str | None
    strategy: str | None
    design: str
    rule: Rule
    past: dict[str, Any]

    @classmethod
    def checked(
        cls,
        space: Space,
        budget: int,
        seed: int,
        model: Any,
        strategy: Any,
        design: str,
        rule: Rule,
        past: object,
        stored: "Settings | None",
    ) -> "Settings":
        for name in space.names:
            if name.strip().casefold() in RESERVED:
                raise ActiveLearnError(
                    f"A parameter cannot be named {name!r}: the table of results has its own "
                    f"columns {', '.join(RESERVED)}. Rename it, for example to '{name}_in'."
                )
        check_model(model)
        check_strategy(strategy)
        check_design(design)
        spec = dict(space.spec())
        if spec["candidates"] is not None:
            text = json.dumps(spec["candidates"], sort_keys=True)
            spec["candidates"] = hashlib.sha256(text.encode()).hexdigest()[:24]
        return cls(
            space,
            json.loads(json.dumps(spec)),  # as it will be read back, so that the two compare
            whole_number("budget", budget),
            whole_number("seed", seed, least=0),
            model if isinstance(model, str) else None,
            strategy if isinstance(strategy, str) else None,
            design,
            rule,
            _check_past(past, space, stored.past if stored else {}),
        )

    def spec(self) -> dict[str, Any]:
        return {
            "space": self.space_spec,
            "budget": self.budget,
            "seed": self.seed,
            "model": self.model,
            "strategy": self.strategy,
            "design": self.design,
            "past": self.past,
            **self.rule.spec(),
        }

    def save(self, store: Store) -> None:
        if digest := self.space_spec["candidates"]:
            store.put(f"candidates {digest}", self.space.spec()["candidates"])
        store.put("settings", self.spec())

    @classmethod
    def stored(cls, store: Store) -> "Settings":
        spec = store.get("settings")
        digest = spec["space"]["candidates"]
        rows = store.get(f"candidates {digest}") if digest else None
        return cls(
            Space.from_spec(spec["space"] | {"candidates": rows}),
            spec["space"],
            spec["budget"],
            spec["seed"],
            spec["model"],
            spec["strategy"],
            spec["design"],
            Rule.from_spec(spec),
            spec["past"],
        )

    @cached_property
    def free_dim(self) -> int:
        """The number of directions in which a point can move."""
        space = self.space
        return max(space.dim - len(space.fixed) - (space.mixture is not None), 1)

    def completed(self, params: Mapping[str, Any]) -> dict[str, Any]:
        """A stored point, with the past value of each parameter that was added since."""
        known = self.past | dict(params)
        return {name: known[name] for name in self.space.names}

    def changes_from(self, old: "Settings") -> set[str]:
        """The names of the settings that differ. The order of the parameters counts."""
        before = old.spec()
        changed = {key for key, value in self.spec().items() if value != before[key]}
        return changed if self.space.names == old.space.names else changed | {"space"}


def make_space(given: Any, earlier: Space | None, **rules: Any) -> Space:
    if not isinstance(given, Space):
        return Space(given, earlier=earlier, **rules)
    for name, value in rules.items():
        if value is not None and not (isinstance(value, tuple | list) and not value):
            raise ActiveLearnError(
                f"{name} cannot be added to another study's space. Give a dict of parameters."
            )
    return given


def _check_past(given: object, space: Space, stored: Mapping[str, Any]) -> dict[str, Any]:
    """Stored values stay, whether or not they are given again and the space still has them."""
    past = {name: value for name, value in stored.items() if name in space.names}
    if given is not None and not isinstance(given, Mapping):
        raise ActiveLearnError(
            f'past must give values by name, like {{"time": 30}}, not {given!r}.'
        )
    for name, value in (given or {}).items():
        if name not in space.names:
            raise ActiveLearnError(
                f"past names {name!r}, which is no parameter. {suggest(name, space.names)}"
            )
        if name not in past or past[name] != plain(value):
            try:
                past[name] = space.parameters[name].check(value)
            except ActiveLearnError as error:
                raise ActiveLearnError(f"The past value of {name!r}: {error}") from None
    return past

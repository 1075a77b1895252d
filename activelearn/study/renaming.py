"""Old names of outcomes. Answers are stored as told, and renamed whenever they are read."""

from collections.abc import Iterable, Mapping
from contextlib import suppress

from activelearn.errors import ActiveLearnError, suggest
from activelearn.study.trial import Label


def spells(name: Label, label: Label) -> bool:
    """Whether an old name means this label. A study file's keys are text, even for 1 or true."""
    if name == label:
        return True
    if not isinstance(name, str) or isinstance(label, str):
        return False
    if isinstance(label, bool):
        return name.lower() == str(label).lower()
    with suppress(ValueError):
        return float(name) == label
    return False


def follow(renamed: Iterable[tuple[Label, Label]], label: Label) -> Label:
    return next((new for old, new in renamed if spells(old, label)), label)


def resolve(
    renamed: Mapping[Label, Label], outcomes: tuple[Label, ...] | None
) -> tuple[tuple[Label, Label], ...]:
    """Each old name with the end of its chain, in an order that does not depend on the input."""
    steps = sorted(((old, new) for old, new in renamed.items() if old != new), key=repr)
    pairs = []
    for old, new in steps:
        chain = [old, new]
        while (further := follow(steps, chain[-1])) != chain[-1]:
            if further in chain:
                raise ActiveLearnError(
                    f"renamed goes in a circle: {' to '.join(map(repr, [*chain, further]))}. "
                    "An answer with one of these names could be old or new. Use names that "
                    "were never used or, to take a renaming back, remove it."
                )
            chain.append(further)
        if outcomes is not None:
            if any(spells(old, label) and label != chain[-1] for label in outcomes):
                raise ActiveLearnError(
                    f"{old!r} is renamed to {new!r}, but is also in outcomes, so an answer of "
                    f"{old!r} could be old or new. Remove it from outcomes, or from renamed."
                )
            if chain[-1] not in outcomes:
                raise ActiveLearnError(
                    f"{old!r} is renamed to {chain[-1]!r}, which is not among the outcomes. "
                    + suggest(chain[-1], outcomes)
                )
        pairs.append((old, chain[-1]))
    return tuple(pairs)

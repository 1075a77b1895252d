"""What the report points out: the parameters that matter, errors, and results to repeat."""

from collections import defaultdict
from collections.abc import Sequence

from activelearn.maps import Map
from activelearn.maps.suspects import suspects
from activelearn.study import Snapshot, Summary, Trial
from activelearn.wording import name_trials


def importance(map_: Map, summary: Summary) -> list[tuple[str, float]]:
    """Largest first. Empty where there is nothing to compare."""
    space = map_.space
    if space.dim - len(space.fixed) < 2 or max(summary.shares.values()) == 1:
        return []
    shares = [each for each in map_.importance().items() if each[0] not in space.fixed]
    return sorted(shares, key=lambda each: -each[1])


def errors(trials: Sequence[Trial]) -> list[tuple[str, int, str]]:
    """Each reason with its count and its trials, the commonest first."""
    ids = defaultdict(list)
    for trial in trials:
        if trial.state == "error":
            ids[trial.error or ""].append(trial.id)
    groups = [(reason, len(each), name_trials(each)) for reason, each in ids.items()]
    return sorted(groups, key=lambda group: -group[1])


def repeats(now: Snapshot) -> dict[int, str]:
    """By trial id, why it deserves a repeat."""
    reasons = {}
    for row, mapped, rivals, opposed in suspects(now.map):
        sentences = []
        if mapped is not None:
            sentences.append(f"The map says {now.map.classes[mapped]} here.")
        if rivals:
            others = name_trials([now.ids[rival] for rival in rivals])
            sentences.append(f"The same point gave another outcome in {others}.")
        if opposed:
            sentences.append("The other results speak strongly against it.")
        reasons[now.ids[row]] = " ".join(sentences)
    return reasons

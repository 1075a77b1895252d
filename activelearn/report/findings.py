"""What the report points out: errors, and results to repeat."""

from collections import defaultdict
from collections.abc import Sequence

from activelearn.maps.suspects import suspects
from activelearn.study import Snapshot, Trial
from activelearn.wording import name_trials, show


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
    for row, mapped, rivals, opposed, chance, outliers in suspects(now.map):
        sentences = [
            f"Its {name} is {show(value)}, where the other results suggest about {expected:.3g}."
            + " The map leaves it out." * left_out
            for name, value, expected, left_out in outliers
        ]
        if mapped is not None and now.map.aim:
            sentences.append(f"The likeliest outcome here is {now.map.classes[mapped]}.")
        elif mapped is not None:
            sentences.append(f"The map says {now.map.classes[mapped]} here.")
        if rivals:
            others = name_trials([now.ids[rival] for rival in rivals])
            sentences.append(f"The same point gave another outcome in {others}.")
        if opposed:
            sentences.append("The other results speak strongly against it.")
        if chance is not None:
            sentences.append(f"Its outcome had a chance of about {max(chance, 0.01):.0%}.")
        reasons[now.ids[row]] = " ".join(sentences)
    return reasons

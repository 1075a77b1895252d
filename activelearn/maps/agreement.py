"""How well a study's guess has predicted its results."""

from dataclasses import dataclass

import numpy as np
from scipy.stats import spearmanr

from activelearn.arrays import Array, one_thread
from activelearn.log.guess import described
from activelearn.maps.guess import Guess
from activelearn.maps.map import Map
from activelearn.wording import counted, percent

LEANS, IGNORES = 0.8, 0.2  # chosen: the trust from which, and up to which, words say so


@dataclass(frozen=True)
class Agreement:
    """The guess, held against the study. A measure is None while there is no basis for it.

    Attributes
    ----------
    name, results : the guess's file without its suffix, and how many results were copied.
    right, tested : how many of the study's results it predicted, and of how many.
    share : the fraction of the space on which it agrees with the map.
    correlations : by name, Spearman's correlation of each measured number with its prediction.
    trust : the posterior chance that it helps, averaged over the map's borders.
    """

    name: str | None
    results: int
    right: int | None
    tested: int
    share: float | None
    correlations: dict[str, float]
    trust: float | None

    def __str__(self) -> str:
        lines = [f"The guess is {described(self.name, self.results)}, which are not counted here."]
        if self.right is not None:
            line = f"It predicted {self.right:,} of {counted(self.tested, 'result')}"
            if self.share is not None:
                line += f", and matches {percent(self.share)} of the map"
            lines.append(f"{line}.")
        if self.correlations:
            each = ", ".join(
                f"{value:.2f} with {name}" for name, value in self.correlations.items()
            )
            lines.append(f"Its rank correlation is {each}.")
        if self.trust is not None:
            lines.append(
                "The map leans on it."
                if self.trust >= LEANS
                else "The map does as well without it."
                if self.trust <= IGNORES
                else "The results do not yet show whether it helps."
            )
        return " ".join(lines)


def agreement(map_: Map) -> Agreement | None:
    results = map_.results
    if not isinstance(guess := results.guess, Guess):
        return None
    right = share = trust = None
    correlations: dict[str, float] = {}
    if len(results.points):
        with one_thread():
            guessed, mapped = guess.codes(map_.probes), map_.codes(map_.probes)
            if (matched := _matched(guess, map_, guessed, mapped)) is not None:
                right = int(
                    np.count_nonzero(matched[guess.codes(results.points)] == results.labels)
                )
                share = (
                    float(np.mean(matched[guessed] == mapped)) if len(map_.classes) > 1 else None
                )
            correlations, posterior = _correlations(guess, map_), map_.classifier.posterior
            trust = posterior.trust if posterior and map_.classifier.has_posterior else None
    size = len(guess.map.results.measured)
    return Agreement(guess.name, size, right, len(results.points), share, correlations, trust)


def _matched(guess: Guess, map_: Map, guessed: Array, mapped: Array) -> Array | None:
    """Our code for each of its classes, or -1.

    Labels that the two share stand for themselves. If they share none, or its labels come from
    numbers that ours do not, each stands for the one that the map most often has in its place.
    """
    ours, theirs = map_.classes, guess.map.classes
    same_numbers = guess.map.results.numbers.keys() == map_.results.numbers.keys()
    if set(ours) & set(theirs) and (same_numbers or len(ours) < 2 or not guess.map.results.limits):
        return np.array([ours.index(label) if label in ours else -1 for label in theirs])
    if len(ours) < 2:
        return None
    table = np.zeros((len(theirs), len(ours)))
    np.add.at(table, (guessed, mapped), 1)
    if len(ours) == len(theirs) == 2:  # or a rare class would be matched to nothing
        table /= table.sum(axis=0) + 1
    return np.asarray(table.argmax(axis=1))


def _correlations(guess: Guess, map_: Map) -> dict[str, float]:
    found = {}
    for name, number in zip(map_.results.numbers, map_.classifier.numbers.numbers, strict=False):
        X, values = number.measured.X, number.measured.values
        predicted = guess.values(name, X) if len(np.unique(values)) > 2 else None
        if predicted is not None and np.ptp(predicted) > 0:
            found[name] = float(spearmanr(predicted, values).statistic)
    return found

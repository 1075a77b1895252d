"""An oracle that is sometimes wrong."""

import hashlib
import random
from collections.abc import Callable, Iterable
from numbers import Real
from typing import Any

from oracles.errors import shown


class Noisy:
    """With the chance `rate`, answers with another of `labels` in place of the oracle's own.

    Whether a call is wrong follows from `seed` and the point, so it is the same on any worker
    and after a restart. Asking for a point again gives the same answer.
    """

    def __init__(
        self, oracle: Callable[..., Any], rate: float, labels: Iterable[Any], *, seed: int = 0
    ) -> None:
        if not isinstance(rate, int | float) or not 0 <= rate <= 1:
            raise ValueError(f"rate is {shown(rate)}. Give a fraction from 0 to 1, such as 0.1.")
        self._oracle, self._rate, self._seed = oracle, float(rate), seed
        self._labels = list(dict.fromkeys(labels))
        if len(self._labels) < 2:
            raise ValueError(f"labels is {shown(self._labels)}. Noise needs at least two.")

    def __call__(self, /, **params: Any) -> Any:
        point = [(name, float(v) if isinstance(v, Real) else v) for name, v in params.items()]
        return self.flip(self._oracle(**params), repr(sorted(point)))

    def flip(self, label: Any, key: int | str) -> Any:
        """`label` or another, as the seed and `key` decide. What is not a label is left alone."""
        rng = random.Random(hashlib.sha256(f"{self._seed} {key}".encode()).digest())
        if label not in self._labels or rng.random() >= self._rate:
            return label
        others = [other for other in self._labels if other != label]
        return others[int(rng.random() * len(others))]

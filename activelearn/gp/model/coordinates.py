"""The coordinates that a kernel acts on, which are learned with it.

Often a few features matter (after Eriksson and Jankowiak, 2021), or a few blends of them (Garnett,
Osborne and Hennig, 2014), or their logarithms (Snoek et al., 2014).
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from activelearn.arrays import Array, diagonal_of

SCALES, MOST_BEND = (0.02, 1e4), 9.0  # past these, a change no longer shows
LEAST_BEND = 1e-4  # stands for 0, where the warp's formula is 0 / 0


@dataclass(frozen=True)
class Coordinates:
    """z = (u / scales, blends @ u), for u = w(x) - 1/2.

    The `minor` features share one scale. With `bends` c, w(x) = log(1 + (e^c - 1) x) / c on each
    axis: x itself at c = 0, and otherwise a logarithm that stretches one end by e^|c| against the
    other.
    """

    scales: tuple[float, ...]
    minor: tuple[int, ...] = ()
    blends: tuple[tuple[float, ...], ...] = ()
    bends: tuple[float, ...] = ()

    @classmethod
    def from_memo(cls, fields: dict[str, Any]) -> "Coordinates":
        plain = {name: tuple(fields[name]) for name in ("scales", "minor", "bends")}
        return cls(**plain, blends=tuple(map(tuple, fields["blends"])))

    @property
    def dim(self) -> int:
        return len(self.scales)

    @cached_property
    def major(self) -> list[int]:
        return [axis for axis in range(self.dim) if axis not in self.minor]

    @cached_property
    def theta(self) -> Array:
        """The logs of the major scales and of the minor one, the blends, and the bends."""
        scales = [self.scales[axis] for axis in (*self.major, *self.minor[:1])]
        return np.concatenate([np.log(scales), np.ravel(self.blends), self.bends])

    @property
    def blend_entries(self) -> slice:
        """Their place in `theta`."""
        return slice(self._sharing.shape[1], len(self.theta) - len(self.bends))

    def at(self, theta: Array) -> "Coordinates":
        count, end = self._sharing.shape[1], len(theta) - len(self.bends)
        scales = np.clip(np.exp(self._sharing @ theta[:count]), *SCALES)
        blends = tuple(map(tuple, theta[count:end].reshape(-1, self.dim).tolist()))
        bends = np.clip(theta[end:], -MOST_BEND, MOST_BEND)
        return Coordinates(tuple(scales.tolist()), self.minor, blends, tuple(bends.tolist()))

    def stretched(self, factor: float) -> "Coordinates":
        blends = tuple(tuple(entry / factor for entry in blend) for blend in self.blends)
        return replace(self, scales=tuple(each * factor for each in self.scales), blends=blends)

    @cached_property
    def matrix(self) -> Array:
        """A, for which z = A u."""
        return np.vstack([np.diag(np.reciprocal(self.scales, dtype=float)), *self.blends])

    def __call__(self, X: Array) -> Array:
        if self.bends:
            # Past the unit cube, the warp goes on in a straight line.
            inside, (bends, spans) = np.clip(X, 0, 1), self._warp
            X = np.log1p(spans * inside) / bends + (X - inside)
        return np.asarray((X - 0.5) @ self.matrix.T)

    def stretch(self, X: Array) -> Array | float:
        """du/dx."""
        if not self.bends:
            return 1.0
        bends, spans = self._warp
        inside = np.clip(X, 0, 1)
        return np.where(inside == X, spans / (bends * (1 + spans * inside)), 1.0)

    def moves(self, X: Array, z: Array) -> tuple[Array, Array]:
        """The simple moves that theta makes: each shifts z by `amount` along a fixed direction.

        Returns z's component along each direction, and the amounts, both (n, q).
        """
        own, blended = z[:, : self.dim], z[:, self.dim :]
        if not self.blends and not self.bends:
            return own, -own
        components, amounts = [own], [-own]
        if self.blends:
            components.append(np.repeat(blended, self.dim, axis=1))
            amounts.append(np.tile(own * self.scales, len(self.blends)))
        if self.bends:
            inside, (bends, spans) = np.clip(X, 0, 1), self._warp
            warped = np.log1p(spans * inside) / bends
            components.append(z @ self.matrix)
            amounts.append(((1 + spans) * inside / (1 + spans * inside) - warped) / bends)
        return np.hstack(components), np.hstack(amounts)

    @cached_property
    def gather(self) -> Array:
        """(q, p): which of the `moves` each of theta makes."""
        others = len(self.blends) * self.dim + len(self.bends)
        return diagonal_of([self._sharing, np.eye(others)])

    @cached_property
    def _sharing(self) -> Array:
        sharing = np.zeros((self.dim, len(self.major) + bool(self.minor)))
        sharing[self.major, range(len(self.major))] = sharing[list(self.minor), -1] = 1
        return sharing

    @cached_property
    def _warp(self) -> tuple[Array, Array]:
        bends = np.where(np.abs(self.bends) < LEAST_BEND, LEAST_BEND, self.bends)
        return bends, np.expm1(bends)

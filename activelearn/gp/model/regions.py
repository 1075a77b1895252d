"""A class as a combination of pieces, each the place where one latent function is positive.

One smooth function cannot make an edge, yet most pass-or-fail rules are several limits at once.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, NamedTuple

import numpy as np

from activelearn.arrays import Array

Kind = Literal["piece", "all", "any", "between"]


class Chances(NamedTuple):
    """Both are kept, since 1 - inside would round a small `outside` to 0."""

    inside: Array  # (m,)
    outside: Array  # (m,)
    relevance: Array  # (k, m): d inside / d positive, the chance that a piece's sign decides


@dataclass(frozen=True)
class Region:
    """One piece, or the intersection or union of parts. Its pieces are counted from the left.

    "between" is the intersection of a lower and an upper limit on one function.
    """

    kind: Kind = "piece"
    parts: tuple["Region", ...] = ()

    @classmethod
    def of(cls, kind: Kind, parts: list["Region"]) -> "Region":
        flat = [each for part in parts for each in (part.parts if part.kind == kind else [part])]
        return flat[0] if len(flat) == 1 else cls(kind, tuple(flat))

    @classmethod
    def from_memo(cls, fields: dict[str, Any]) -> "Region":
        return cls(fields["kind"], tuple(map(cls.from_memo, fields["parts"])))

    @cached_property
    def size(self) -> int:
        return sum(part.size for part in self.parts) or 1

    def shares(self) -> list[tuple["Region", slice]]:
        """Each part with the rows of its pieces."""
        ends = np.cumsum([part.size for part in self.parts]).tolist()
        return list(zip(self.parts, map(slice, [0, *ends], ends), strict=True))

    def replaced(self, piece: int, by: "Region | None") -> "Region | None":
        if not self.parts:
            return by if piece == 0 else self
        parts = [part.replaced(piece - rows.start, by) for part, rows in self.shares()]
        return Region.of(self.kind, [part for part in parts if part])

    def chances(self, positive: Array, negative: Array) -> Chances:
        """From the chances (k, m) of each piece's signs, the pieces being independent."""
        if not self.parts:
            return Chances(positive[0], negative[0], np.ones(positive.shape))
        if self.kind == "between":  # the two cannot both fail
            inside = np.maximum(positive.min(axis=0) - negative.min(axis=0), 0)
            return Chances(inside, np.minimum(negative.sum(axis=0), 1), np.ones(positive.shape))
        relevance, every, some_not = np.ones(positive.shape), np.ones(1), np.zeros(1)
        for part, rows in self.shares():
            yes, no, own = part.chances(positive[rows], negative[rows])
            if self.kind == "any":  # De Morgan: outside a union is outside every part
                yes, no = no, yes
            relevance[: rows.start] *= yes
            relevance[rows] = own * every
            every, some_not = every * yes, some_not + every * no
        return Chances(*((every, some_not) if self.kind == "all" else (some_not, every)), relevance)

    def depth(self, values: Array) -> Array:
        """From the pieces' values (k, m), one that is positive just inside the region."""
        if not self.parts:
            return np.asarray(values[0])
        depths = [part.depth(values[rows]) for part, rows in self.shares()]
        return np.asarray(np.max(depths, axis=0) if self.kind == "any" else np.min(depths, axis=0))

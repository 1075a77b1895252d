"""A domain that is a list of the only points allowed."""

from collections.abc import Mapping
from functools import cached_property
from typing import Any

import numpy as np

from activelearn.arrays import Array
from activelearn.space.domain import TOLERANCE, Domain
from activelearn.space.rules import Rules

MOST_CANDIDATES = 1_000_000
TREE_FEATURES = 8  # with more, a tree prunes too little


class Candidates(Domain):
    """`rows` are distinct, and meet the rules."""

    is_box = False

    def __init__(self, rules: Rules, rows: Array) -> None:
        super().__init__(list(rules.parameters.values()))
        self.rules, self.rows = rules, rows

    def pin(self, pinned: Mapping[int, float]) -> "Candidates":
        rules = self.rules.pin(pinned)
        return Candidates(rules, self.rows[rules.held(self.rows)])

    @cached_property
    def size(self) -> int:
        return len(self.rows)

    @cached_property
    def listed(self) -> Array:
        return self.rows

    def sample(self, n: int, rng: np.random.Generator) -> Array:
        return self.rows[rng.integers(len(self.rows), size=n)]

    def spread(self, design: Array) -> Array:
        return self.snap(self.rules.simplex.fill(design) if self.rules.simplex else design)

    def snap(self, points: Array) -> Array:
        return np.asarray(self.rows[self.nearest_rows(points)])

    def nearest_rows(self, points: Array) -> Array:
        features, tree = self.features(points), self._tree
        if tree.m <= TREE_FEATURES:
            return np.asarray(tree.query(features)[1])
        from activelearn.designs.distances import nearest

        distances, rows = tree.query(features, distance_upper_bound=TOLERANCE)
        rows[np.isinf(distances)] = nearest(features[np.isinf(distances)], tree.data)[1]
        return np.asarray(rows)

    def tangent(self, directions: Array) -> Array:
        directions = super().tangent(directions) * self._varies
        return self.rules.simplex.tangent(directions) if self.rules.simplex else directions

    def contains(self, points: Array) -> Array:
        """Whether each point is within the bounds and the rules. It may lie between the rows."""
        return np.asarray(super().contains(points) & self.rules.nearly_hold(points))

    @cached_property
    def _varies(self) -> Array:
        return np.asarray(np.ptp(self.rows, axis=0) > 0)

    @cached_property
    def _tree(self) -> Any:
        from scipy.spatial import KDTree  # slow to import

        return KDTree(self.features(self.rows), balanced_tree=False)

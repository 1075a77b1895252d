"""Problems whose true map is known, for comparing strategies."""

from oracles.problems.generators import hard, simple
from oracles.problems.problem import Problem

__all__ = ["Problem", "hard", "simple"]

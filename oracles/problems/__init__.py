"""Problems whose true map is known, for comparing strategies."""

from oracles.problems.generators import hard, simple
from oracles.problems.named import PROBLEMS
from oracles.problems.problem import Problem

__all__ = ["PROBLEMS", "Problem", "hard", "simple"]

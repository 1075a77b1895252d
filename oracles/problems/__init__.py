"""Problems whose true map is known, for comparing strategies."""

from oracles.problems.families import drawn
from oracles.problems.generators import hard, simple
from oracles.problems.named import PROBLEMS
from oracles.problems.problem import Problem
from oracles.problems.scattered import RANDOM, RandomProblem
from oracles.problems.science import SCIENCE

__all__ = ["PROBLEMS", "RANDOM", "SCIENCE", "Problem", "RandomProblem", "drawn", "hard", "simple"]

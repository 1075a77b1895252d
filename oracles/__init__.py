"""Things that answer. Nothing here imports `activelearn`."""

from oracles.errors import ProgramError
from oracles.program import Program

__all__ = ["Program", "ProgramError"]

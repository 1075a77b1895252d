"""Things that answer. Nothing here imports `activelearn`."""

from oracles.errors import ProgramError
from oracles.noise import Noisy
from oracles.person import Person
from oracles.program import Program
from oracles.table import Table

__all__ = ["Noisy", "Person", "Program", "ProgramError", "Table"]

"""Things that answer. Nothing here imports `activelearn`."""

from oracles.errors import ProgramError
from oracles.person import Person
from oracles.program import Program
from oracles.table import Table

__all__ = ["Person", "Program", "ProgramError", "Table"]

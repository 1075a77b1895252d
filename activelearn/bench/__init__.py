"""Strategies and models compared on problems whose true map is known."""

from activelearn.bench.comparing import compare

__all__ = ["compare"]

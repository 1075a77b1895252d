"""Array types, and the thread limit that the numerics run under."""

import sys
from collections.abc import Sequence
from contextlib import AbstractContextManager
from functools import lru_cache
from typing import Any, TypeAlias

import numpy as np
import numpy.typing as npt
from threadpoolctl import ThreadpoolController

Array: TypeAlias = npt.NDArray[Any]


@lru_cache(maxsize=1)
def _controller(modules: int) -> Any:
    """It knows only the libraries that are loaded, so more `modules` need a new one."""
    return ThreadpoolController()


def one_thread() -> AbstractContextManager[Any]:
    """Small matrices are faster on one thread, and then round alike on any number of cores."""
    limit: AbstractContextManager[Any] = _controller(len(sys.modules)).limit(limits=1)
    return limit


def diagonal_of(blocks: Sequence[Array]) -> Array:
    """As scipy's `block_diag`, whose checks cost more than a small fit."""
    matrix = np.zeros((sum(len(each) for each in blocks), sum(each.shape[1] for each in blocks)))
    top = left = 0
    for block in blocks:
        height, width = block.shape
        matrix[top : top + height, left : left + width] = block
        top, left = top + height, left + width
    return matrix

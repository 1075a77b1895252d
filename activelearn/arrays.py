"""Array types, and the thread limit that the numerics run under."""

import sys
from contextlib import AbstractContextManager
from functools import lru_cache
from typing import Any, TypeAlias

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

"""Array types, and the thread limit that the numerics run under."""

from contextlib import AbstractContextManager
from functools import cache
from typing import Any, TypeAlias

import numpy.typing as npt
import scipy.linalg  # noqa: F401  (its BLAS must be loaded before the controller looks for it)
from threadpoolctl import ThreadpoolController

Array: TypeAlias = npt.NDArray[Any]


@cache
def _controller() -> Any:
    return ThreadpoolController()


def one_thread() -> AbstractContextManager[Any]:
    """Small matrices are faster on one thread, and then round alike on any number of cores."""
    limit: AbstractContextManager[Any] = _controller().limit(limits=1)
    return limit

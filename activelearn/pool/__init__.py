"""Places where calls run. A pool knows nothing of studies."""

from activelearn.pool.base import Finished, Pool
from activelearn.pool.inline import InlinePool

__all__ = ["Finished", "InlinePool", "Pool"]

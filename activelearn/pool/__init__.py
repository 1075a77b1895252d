"""Places where calls run. A pool knows nothing of studies, and imports no numerics."""

from activelearn.pool.base import Finished, Pool
from activelearn.pool.choosing import choose_pool
from activelearn.pool.cluster import connect

__all__ = ["Finished", "Pool", "choose_pool", "connect"]

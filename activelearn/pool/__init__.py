"""Places where calls run. A pool knows nothing of studies, and imports no numerics."""

from activelearn.pool.base import Finished as Finished
from activelearn.pool.base import Pool as Pool
from activelearn.pool.choosing import choose_pool as choose_pool
from activelearn.pool.cluster import connect

# The public names. The others serve the packages above this one.
__all__ = ["connect"]

"""What the floors above may reach inside a study. None of it is public."""

from activelearn.study.facade import Study
from activelearn.study.log import Log


def log_of(study: Study) -> Log:
    return study._log

"""The study: a log of trials, and the loop of asking and telling that fills it."""

from activelearn.study.facade import Study
from activelearn.study.summary import Summary
from activelearn.study.trial import Trial
from activelearn.study.verdicts import Audit

__all__ = ["Audit", "Study", "Summary", "Trial"]

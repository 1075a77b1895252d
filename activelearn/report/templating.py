"""The templates' environment. Every value is escaped, so users' text stays text."""

from jinja2 import Environment, PackageLoader, StrictUndefined

from activelearn.report.trials import trial_table
from activelearn.study import tally, verdict
from activelearn.wording import counted, percent


def environment() -> Environment:
    """A new one each time, which the caller may extend."""
    made = Environment(
        loader=PackageLoader("activelearn.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    made.filters.update(
        counted=counted, percent=percent, tally=tally, verdict=verdict, trial_table=trial_table
    )
    return made

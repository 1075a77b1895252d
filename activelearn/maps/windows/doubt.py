"""The doubt behind a promise. It is more cautious than the map's."""

from dataclasses import replace

from activelearn.arrays import Array
from activelearn.gp import Draws, Posterior
from activelearn.gp.conditions import Account, Condition
from activelearn.gp.inference import infer
from activelearn.gp.kernels import FAMILIES
from activelearn.gp.updating import unsure
from activelearn.maps.classifier import Classifier

# The map may still take a few noisy numbers, or their labels, for exact ones, and the level would
# then count for nothing. A promise expects scatter under a level, by these further odds. Chosen.
SCATTER_ODDS = 20.0
ROUGHEST = list(FAMILIES)[-1]
SECOND_OPINION = "The doubt is that of the model bayes, since this study's model states none."


def cautious_posterior(classifier: Classifier) -> Posterior | None:
    """The map's own, but exact labels may hide detail, and numbers under a level may scatter."""
    if (posterior := classifier.posterior) is None:
        return None
    conditions = list(posterior.conditions)
    if posterior.level and any(each.limits for each in conditions):
        conditions = []
        for number in classifier.numbers.numbers:
            scattering = number.regression and _expecting_scatter(number.regression)
            conditions += [scattering] if scattering and scattering.noisy else number.conditions
    rough = (replace(each, accounts=tuple(map(_roughened, each.accounts))) for each in conditions)
    return replace(posterior, conditions=tuple(rough))


def _roughened(account: Account) -> Account:
    """Labels hardly show a sharp bend. A smooth kernel then maps best, but promises too much."""
    fit, now = account.fit, account.fit.hypothesis
    if account.pieces[0].numeric or not now.exact:
        return account
    kernels = tuple(kernel.in_family(ROUGHEST) for kernel in now.kernels)
    rough = infer(replace(now, kernels=kernels), fit.data, fit.sites)
    return Account.of(account.weight, unsure(rough))


def _expecting_scatter(condition: Condition) -> Condition:
    accounts = condition.accounts
    odds = [each.weight * (1 if each.fit.hypothesis.exact else SCATTER_ODDS) for each in accounts]
    weighed = (replace(each, weight=x / sum(odds)) for each, x in zip(accounts, odds, strict=True))
    return replace(condition, accounts=tuple(sorted(weighed, key=lambda each: -each.weight)))


def cautious_draws(posterior: Posterior, support: Array, count: int, widen: float) -> Draws:
    """They are widened, as a model that was chosen and tuned on the results is too sure."""
    return Draws(posterior, support, count, widen=widen, truncated=True)

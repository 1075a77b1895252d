"""Sixteen problems by name. A source is that of the formula; thresholds and budgets are ours."""

from math import pi
from typing import Any

from oracles.problems import formulas
from oracles.problems.problem import Problem

DIXON = "Dixon and Szegő (1978), Towards Global Optimisation 2"


def _box(dim: int, low: float = 0.0, high: float = 1.0) -> dict[str, tuple[float, float]]:
    return {f"x{axis + 1}": (low, high) for axis in range(dim)}


def named_problem(
    name: str,
    bounds: dict[str, tuple[float, float]],
    budget: int,
    formula: Any,
    threshold: float | None,
    source: str,
    **more: Any,
) -> Problem:
    more["classify" if threshold is None else "response"] = formula
    return Problem(
        name=name, bounds=bounds, budget=budget, source=source, threshold=threshold, **more
    )


_GAINS = {"kp": (0.0, 30.0), "ki": (0.0, 15.0), "kd": (0.0, 8.0)}
_SPRINGS = {
    "m": (0.8, 1.2),
    "c1": (0.6, 1.4),
    "c2": (0.06, 0.14),
    "r": (0.3, 0.7),
    "f1": (0.2, 1.8),
    "t1": (0.2, 1.8),
}
_AQUIFERS = {
    "rw": (0.05, 0.15),
    "r": (100.0, 50_000.0),
    "tu": (63_070.0, 115_600.0),
    "hu": (990.0, 1110.0),
    "tl": (63.1, 116.0),
    "hl": (700.0, 820.0),
    "length": (1120.0, 1680.0),
    "kw": (9855.0, 12_045.0),
}

# fmt: off
_ALL = (
    named_problem("disc", _box(2), 100, formulas.disc, 0.09, "Made up: a circle"),
    named_problem("wave", _box(2), 100, formulas.wave, 0.5, "Made up: a damped sine"),
    named_problem("branin", {"x1": (-5, 10), "x2": (0, 15)}, 150, formulas.branin, 8,
                  f"Branin (1972), IBM J. Res. Dev. 16, as given by {DIXON}"),
    named_problem("four_branch", _box(2, -6, 6), 150, formulas.four_branch, 0,
                  "After Waarts (2000), on directional adaptive response surface sampling"),
    named_problem("himmelblau", _box(2, -5, 5), 150, formulas.himmelblau, 40,
                  "Himmelblau (1972), Applied Nonlinear Programming"),
    named_problem("eutectic", _box(2), 150, formulas.eutectic, None,
                  "Made up: a phase diagram with four regions"),
    named_problem("reef", _box(2), 150, formulas.reef, None,
                  "Made up: a small island far from the shore"),
    named_problem("specifications", _box(3), 250, formulas.specifications, None,
                  "Made up: a part that passes if it meets three limits",
                  measure=formulas.limited_numbers, specs=formulas.LIMITS),
    named_problem("pid", _GAINS, 200, formulas.pid, None,
                  "The criterion of Routh (1877) and Hurwitz (1895), for PID control of 1/(s+1)^3"),
    named_problem("hartmann3", _box(3), 200, formulas.hartmann, 1.5,
                  f"Hartman (1973), as given by {DIXON}"),
    named_problem("ishigami", _box(3, -pi, pi), 300, formulas.ishigami, 5,
                  "Ishigami and Homma (1990), Proceedings of ISUMA '90"),
    named_problem("ball4", _box(4), 300, formulas.ball4, 0.25, "Made up: a sphere"),
    named_problem("ripples", _box(4), 300, formulas.ripples, 1, "Made up: a sum of sines"),
    named_problem("oscillator", _SPRINGS, 300, formulas.oscillator, 0,
                  "As in Echard, Gayton, Lemaire and Relun (2013), Reliab. Eng. Syst. Saf. 111"),
    named_problem("hartmann6", _box(6), 300, formulas.hartmann, 0.3,
                  f"Hartman (1973), as given by {DIXON}"),
    named_problem("borehole", _AQUIFERS, 300, formulas.borehole, 90,
                  "Harper and Gupta (1983); Morris, Mitchell and Ylvisaker (1993), "
                  "Technometrics 35"),
)
# fmt: on
PROBLEMS = {problem.name: problem for problem in _ALL}

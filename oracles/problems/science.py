"""Twelve problems from textbook laws, with the kinks, jumps and plateaus that simulators give.

They are held out: the method is measured on them, and is not developed on them. The ranges,
thresholds and budgets are ours. Each formula takes an array with a row per point.
"""

from collections.abc import Callable

import numpy as np
from scipy.special import lambertw

from oracles.problems.formulas import Labels
from oracles.problems.named import named_problem
from oracles.problems.problem import Points


def pipe(points: Points) -> Points:
    """Pressure lost, in kPa per metre. It jumps where the flow turns turbulent, at Re = 2300."""
    speed, bore, viscosity = (points * [1, 1e-3, 1e-3]).T
    reynolds = 1000 * speed * bore / viscosity
    haaland = (-1.8 * np.log10((45e-6 / bore / 3.7) ** 1.11 + 6.9 / reynolds.clip(2300))) ** -2
    friction = np.where(reynolds < 2300, 64 / reynolds, haaland)
    return np.asarray(friction * speed**2 / (2 * bore))


def strut(points: Points) -> Points:
    """The load in kN at which a thin aluminium tube fails, as a column or by its wall."""
    length, radius, wall, strength = points.T
    modulus = 70_000
    euler = np.pi**2 * modulus * radius**2 / (2 * length**2)
    column = np.where(euler < strength / 2, euler, strength - strength**2 / (4 * euler))  # Johnson
    crumpling = 0.2 * modulus * wall / radius  # a third of the classical stress, for imperfections
    return np.asarray(np.minimum(column, crumpling) * 2 * np.pi * radius * wall / 1000)


def epidemic(points: Points) -> Points:
    """The share who fall ill: z = s (1 - exp(-R z)). It is zero wherever R s is below 1."""
    reproduction, vaccinated, distancing = points.T
    susceptible = 1 - 0.9 * vaccinated
    growth = np.maximum(reproduction * (1 - distancing) ** 2 * susceptible, 1 + 1e-6)
    share = 1 + lambertw(-growth * np.exp(-growth)).real / growth
    return np.asarray(np.where(growth > 1 + 1e-6, susceptible * share, 0.0))


def _bisected(
    short: Callable[[Points], Labels], low: Points, high: Points, halvings: int
) -> tuple[Points, Points]:
    """Narrow each bracket to where its values stop being `short` of the root."""
    for _ in range(halvings):
        below = short(middle := (low + high) / 2)
        low, high = np.where(below, middle, low), np.where(below, high, middle)
    return low, high


def titration(points: Points) -> Points:
    """The pH of a weak acid and a strong base, each in mol/L. It leaps where they are equal."""
    acid, base, pka = points.T

    def positive(ph: Points) -> Labels:  # the balance of charges
        return np.asarray(10**-ph + base > 10 ** (ph - 14) + acid / (1 + 10 ** (pka - ph)))

    low, high = _bisected(positive, np.zeros(1), np.full(1, 14.0), 45)
    return np.asarray((low + high) / 2)


def coating(points: Points) -> Points:
    """The share of green light that glass reflects under two films, each so many nm thick."""
    below = np.full(len(points), 1.52 + 0j)
    for index, thickness in ((2.1, points[:, 1]), (1.38, points[:, 0])):
        phase = 2 * np.pi * index * thickness / 550
        cos, sin = np.cos(phase), 1j * np.sin(phase)
        below = (below * cos + index * sin) / (cos + below * sin / index)
    return np.asarray(np.abs((1 - below) / (1 + below)) ** 2)


def absorber(points: Points) -> Points:
    """A machine's swing over its static deflection, with a tuned mass on it. It has sharp peaks."""
    forcing, tuning, mass, damping = points.T
    link = tuning**2 + 2j * damping * tuning * forcing
    return np.asarray(np.abs(1 / (1 - forcing**2 * (1 + mass * link / (link - forcing**2)))))


def chatter(points: Points) -> Points:
    """A lathe's depth of cut over the deepest that is stable, in units of stiffness / force.

    The lobes meet in cusps. Each is where the tool, vibrating at r times its own frequency,
    leaves so many waves on a turn: r / speed = lobe + 1 - atan((r² - 1) / (2 ζ r)) / π.
    """
    speed, depth = points.T
    damping, waves = 0.05, np.arange(1, 6)[:, None]

    def short(r: Points) -> Labels:
        return np.asarray(r / speed < waves - np.arctan((r**2 - 1) / (2 * damping * r)) / np.pi)

    _, high = _bisected(short, np.ones(1), np.full(1, 8.0), 36)
    deepest = ((high**2 - 1) ** 2 + (2 * damping * high) ** 2) / (2 * (high**2 - 1))
    return np.asarray(depth / deepest.min(axis=0))


def hillside(points: Points) -> Points:
    """The factor of safety of a long slope. Once the soil is full, more rain changes nothing."""
    angle, friction = np.radians(points[:, :2].T)
    cohesion, depth, rain = points[:, 2:].T
    wet = np.minimum(rain / (150 * depth * np.sin(angle)), 1)
    grip = cohesion + (19 - 9.81 * wet) * depth * np.cos(angle) ** 2 * np.tan(friction)
    return np.asarray(grip / (19 * depth * np.sin(angle) * np.cos(angle)))


def rocket(points: Points) -> Points:
    """The speed in km/s that two stages give a payload. Masses are in tonnes."""
    payload, fuel1, fuel2, shell1, shell2, exhaust1, exhaust2 = points.T
    upper = payload + fuel2 * (1 + shell2)
    whole = upper + fuel1 * (1 + shell1)
    return np.asarray(-exhaust1 * np.log1p(-fuel1 / whole) - exhaust2 * np.log1p(-fuel2 / upper))


def shock(points: Points) -> Labels:
    """What air does at a wedge. The shock detaches past the largest turn that it can make."""
    mach, wedge = points.T
    gamma, m2 = 1.4, np.maximum(mach, 1) ** 2
    root = np.sqrt((gamma + 1) * (1 + (gamma - 1) * m2 / 2 + (gamma + 1) * m2**2 / 16))
    wave = np.arcsin(np.sqrt((((gamma + 1) * m2 / 4 - 1 + root) / (gamma * m2)).clip(max=1)))
    turn = 2 * (m2 * np.sin(wave) ** 2 - 1) / np.tan(wave) / (m2 * (gamma + np.cos(2 * wave)) + 2)
    attached = wedge < np.degrees(np.arctan(turn))
    return np.where(mach < 1, "no shock", np.where(attached, "attached", "detached"))


def creep(points: Points) -> Labels:
    """The fastest way for a metal to deform, by T / melting point, and two decimal logarithms."""
    heat, stress, grain = points[:, 0], 10 ** points[:, 1], 10 ** points[:, 2]
    lattice, boundary, core = np.exp(-np.array([[18], [10], [11]]) / heat)
    rates = {
        "none": np.full(len(points), 1e-24),
        "Nabarro-Herring": 14 * lattice * stress / grain**2,
        "Coble": 50 * boundary * stress / grain**3,
        "power law": 1e6 * (lattice + 20 * core * stress**2) * stress**5,
        "glide": 1e-3 * np.exp(-60 / heat * (1 - stress / 6e-3).clip(0)),
    }
    return np.asarray(np.array(list(rates))[np.argmax(list(rates.values()), axis=0)])


def drug_levels(points: Points) -> dict[str, Points]:
    """The most and the least drug in the blood, in mg/L, once repeated injections have built up."""
    dose, hours, clearance, volume = points.T
    left = np.exp(-clearance / volume * hours)
    peak = dose / volume / (1 - left)
    return {"peak": peak, "trough": peak * left}


def dosing(points: Points) -> Labels:
    levels = drug_levels(points)
    return np.where((levels["peak"] < 25) & (levels["trough"] > 4), "pass", "fail")


_STAGES = {"payload": (2, 20), "fuel1": (100, 500), "fuel2": (10, 120)}
_SHELLS = {"shell1": (0.05, 0.15), "shell2": (0.05, 0.2)}
_SOIL = {"cohesion": (0, 12), "depth": (0.5, 4), "rain": (0, 250)}

# fmt: off
_ALL = (
    named_problem("pipe", {"speed": (0.1, 4), "bore": (5, 50), "viscosity": (1, 40)}, 100,
                  pipe, 2, "Darcy and Weisbach's law, with Haaland's friction factor"),
    named_problem("strut", {"length": (200, 3000), "radius": (10, 80), "wall": (0.2, 2),
                            "strength": (100, 500)}, 120,
                  strut, 30, "Euler's and Johnson's column formulas, and local buckling"),
    named_problem("epidemic", {"reproduction": (1, 12), "vaccinated": (0, 1),
                               "distancing": (0, 0.7)}, 100,
                  epidemic, 0.1, "Kermack and McKendrick's final size"),
    named_problem("titration", {"acid": (0.001, 0.1), "base": (0, 0.08), "pka": (3, 9)}, 100,
                  titration, 7.4, "The balance of charges in water"),
    named_problem("coating", {"outer": (0, 300), "inner": (0, 200)}, 120,
                  coating, 0.03, "The characteristic matrices of thin films"),
    named_problem("absorber", {"forcing": (0.6, 1.4), "tuning": (0.7, 1.2), "mass": (0.02, 0.3),
                               "damping": (0.01, 0.25)}, 150,
                  absorber, 4, "Den Hartog's damped vibration absorber"),
    named_problem("chatter", {"speed": (0.3, 1.4), "depth": (0.01, 0.5)}, 120,
                  chatter, 1, "The stability lobes of turning"),
    named_problem("hillside", {"angle": (15, 50), "friction": (25, 42), **_SOIL}, 120,
                  hillside, 1, "The infinite slope, with steady seepage"),
    named_problem("rocket", {**_STAGES, **_SHELLS, "exhaust1": (2.5, 3.3), "exhaust2": (3, 4.5)},
                  120, rocket, 9.4, "Tsiolkovsky's equation"),
    named_problem("shock", {"mach": (0.5, 5), "wedge": (0, 50)}, 60,
                  shock, None, "The oblique shock relations"),
    named_problem("creep", {"heat": (0.2, 1), "stress": (-6, -2), "grain": (3.5, 7)}, 150,
                  creep, None, "A deformation mechanism map, with made-up constants"),
    named_problem("dosing", {"dose": (100, 1000), "hours": (4, 24), "clearance": (1, 8),
                             "volume": (20, 80)}, 150,
                  dosing, None, "One compartment, at steady state",
                  measure=drug_levels, specs=("peak < 25", "trough > 4")),
)
# fmt: on
SCIENCE = {problem.name: problem for problem in _ALL}

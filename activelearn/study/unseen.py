"""How large a region could still be unseen, in words and the user's units."""

from activelearn.maps.gaps import Gap
from activelearn.space import Choice, Real, Space
from activelearn.study.wording import percent

MOST_CHOICES_NAMED = 6


def describe_unseen(space: Space, dispersion: float | None, gap: Gap | None) -> str:
    if gap is None:
        return "No untried gap is left in the space."
    lines = [
        f"A region could still be unseen. The widest gap found is {percent(gap.share)} of the "
        "space, with no call at:"
    ]
    varied = {name: each for name, each in space.parameters.items() if name not in space.fixed}
    for name, parameter in varied.items():
        if name in gap.ranges:
            assert isinstance(parameter, Real)
            low, high = (f"{end:.12g}" for end in gap.ranges[name])
            span = low if low == high else f"{low} to {high}"
            lines.append(f"  {name} {span} {parameter.unit or ''}".rstrip())
        elif name in gap.choices:
            lines.append(f"  {name} {_listed(gap.choices[name])}")
    if free := [name for name in space.names if name not in gap.ranges | gap.choices | space.fixed]:
        lines.append(f"  any {', '.join(free)}")
    # From half a range on, one result in the middle would do, so the sentence says nothing.
    if dispersion and dispersion < 0.5:
        reaches = [_reach(name, parameter, dispersion) for name, parameter in varied.items()]
        lines.append(f"Every point has a result within about: {'; '.join(reaches)}.")
    return "\n".join(lines)


def _listed(values: tuple[object, ...]) -> str:
    more = len(values) - MOST_CHOICES_NAMED
    named = " or ".join(map(str, values[:MOST_CHOICES_NAMED]))
    return f"{named} or {more} more" if more > 0 else named


def _reach(name: str, parameter: Real | Choice, radius: float) -> str:
    """How far a ball of this radius reaches along one axis. Two choices lie 1 apart."""
    if isinstance(parameter, Choice):
        return f"the same {name}"
    if parameter.log:
        factor = (parameter.high / parameter.low) ** radius
        if factor < 1.5:
            return f"{_two_digits(100 * (factor - 1)):g}% in {name}"
        return f"a factor of {_two_digits(factor):g} in {name}"
    reach = radius * (parameter.high - parameter.low)
    if parameter.step is None:
        return f"{parameter.show(_two_digits(reach))} in {name}"
    steps = int(reach / parameter.step + 1e-6)
    return f"{parameter.show(steps * parameter.step)} in {name}" if steps else f"the same {name}"


def _two_digits(value: float) -> float:
    return float(f"{value:.2g}")

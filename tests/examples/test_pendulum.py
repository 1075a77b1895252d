import math

from hypothesis import assume, example, given
from hypothesis import strategies as st
from scipy.special import mathieu_a, mathieu_b

from oracles.pendulum import GRAVITY, LENGTH, inverted_pendulum


@given(st.floats(3, 30), st.floats(0, 150))
@example(10, 20)
@example(10, 60)
@example(10, 120)
def test_agrees_with_the_characteristic_values_of_mathieus_equation(frequency, amplitude):
    a = -4 * GRAVITY / (LENGTH * (2 * math.pi * frequency) ** 2)
    q = 2 * amplitude / 1000 / LENGTH
    lower, upper = mathieu_a(0, q), mathieu_b(1, q)
    assume(min(abs(a - lower), abs(a - upper)) > 1e-6)
    expected = "falls over" if a < lower else "stands" if a < upper else "shaken off"
    assert inverted_pendulum(frequency, amplitude) == expected

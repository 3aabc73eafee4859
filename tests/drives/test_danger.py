import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import skittish as sk
from skittish.drives.danger import budget_for, danger

ticks = st.floats(0, 500)


def test_hand_worked_values():
    assert danger([]) == 0
    assert danger([1]) == 1
    assert danger([7]) == pytest.approx(1 / math.e)
    assert danger([7], [3]) == pytest.approx(1 - (1 - 1 / math.e) ** 2)
    assert danger([7], cornered=1) == pytest.approx(danger([7, 7]))
    assert danger([], cornered=1) == 0


@given(st.lists(ticks, max_size=5), st.lists(ticks, max_size=5), ticks, ticks, st.floats(0, 1))
def test_a_further_or_nearer_hazard_never_lowers_it(opponents, obstacles, one, other, cornered):
    near, far = sorted((one, other))
    before = danger(opponents, obstacles, cornered)
    assert before <= danger([*opponents, far], obstacles, cornered) <= danger([*opponents, near], obstacles, cornered)
    assert before <= danger(opponents, [*obstacles, far], cornered) <= danger(opponents, [*obstacles, near], cornered)


@given(st.integers(0, 10_000), st.sampled_from([24, 120]))
def test_a_further_opponent_never_lowers_a_decisions_danger(seed, size):
    grid = sk.generate_map("rooms", size, seed=seed % 3)
    start, goal, *others = np.random.default_rng(seed).choice(np.argwhere(grid.free)[:, ::-1], 6, replace=False)
    dangers = [sk.Navigator(grid, goal, budget=0).step(start, others[:count]).danger for count in range(5)]
    assert dangers[0] == 0
    assert dangers == sorted(dangers)


@pytest.mark.parametrize("speed", [0.3, 0.5, 1])
def test_it_rises_as_an_opponent_closes_in(speed):
    navigator = sk.Navigator(sk.Grid(np.zeros((9, 30))), (0, 0), budget=0)
    dangers = [navigator.step((4, 4), [(29 - int(tick * speed), 4)]).danger for tick in range(int(24 / speed))]
    assert dangers == sorted(dangers)
    assert dangers[0] < 0.05 < 0.8 < dangers[-1]


def test_a_dead_end_is_more_dangerous_than_open_ground(drawn):
    field, corridor = drawn(*["." * 16] * 9), drawn(*["#" * 16] * 4, "####" + "." * 12, *["#" * 16] * 4)
    in_the_open, cornered = (sk.Navigator(grid, (15, 4)).step((4, 4), [(12, 4)]).danger for grid in (field, corridor))
    assert cornered > 1.5 * in_the_open


def test_danger_shortens_deliberation():
    assert budget_for(0) > budget_for(0.5) > budget_for(1) > 0

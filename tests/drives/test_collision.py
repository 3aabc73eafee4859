import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import skittish as sk
from skittish.drives.collision import collision_map, danger_rewards, nearest_danger, paper_danger, potential_rewards

GRID = sk.Grid([[0, 0, 0, 0, 1], [0, 0, 0, 0, 0]])
CELLS = st.tuples(st.integers(0, 20), st.integers(0, 20))


def test_chances_and_rewards_by_hand():
    ninths = np.array([[9, 2, 9, 1, 9], [1, 2, 1, 1, 0]])
    np.testing.assert_allclose(collision_map(GRID, [(0, 0), (2, 0)]), ninths / 9)
    ninths[1, 3] = 0
    np.testing.assert_allclose(danger_rewards(GRID, (3, 1), [(0, 0), (2, 0)]), -ninths / 9)


def test_the_potential_falls_toward_the_goal_and_rises_near_an_opponent():
    calm, hunted = potential_rewards(GRID, (4, 1)), potential_rewards(GRID, (4, 1), [(1, 0)])
    assert (np.diff(calm[1]) > 0).all()
    assert calm.max() == 0
    assert hunted[0, 1] == hunted[0, 4] == -1
    assert calm[1, 1] - hunted[1, 1] == pytest.approx(1 / 9)


def test_the_papers_danger_is_a_mean_in_centimetres():
    assert paper_danger(GRID, (0, 0), [(1, 0)]) == pytest.approx((1 / 100 + 1 / 400) / 2)
    assert paper_danger(GRID.replace(resolution=0.001), (0, 0)) == 1
    assert paper_danger(sk.Grid([[0]]), (0, 0)) == 0


@given(CELLS, st.lists(CELLS), CELLS)
def test_a_further_hazard_never_lowers_the_mended_danger(position, hazards, another):
    assert 0 <= nearest_danger(position, hazards) <= nearest_danger(position, [*hazards, another]) <= 1

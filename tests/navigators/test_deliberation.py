import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import skittish as sk

NAMES = ["danger-q", "danger-sarsa"]
ROOM = sk.Grid(np.zeros((10, 10)))


@given(
    st.integers(0, 999),
    st.sampled_from([4, 8]),
    st.sampled_from([None, 1]),
    st.sampled_from(["danger", "fitted", "potential"]),
)
def test_it_never_makes_an_illegal_move(seed, neighbours, sight, rewards):
    rng = np.random.default_rng(seed)
    cells = rng.choice([0, 1, -1], rng.integers(1, 16, 2), p=[0.75, 0.15, 0.1])
    cells[0, 0] = cells[-1, -1] = 0
    grid, position = sk.Grid(cells, neighbours=neighbours), (0, 0)
    navigator = sk.make_navigator("danger-q", grid, (grid.width - 1, grid.height - 1), sight=sight, rewards=rewards)
    for _ in range(12):
        hazards = [tuple(cell) for cell in rng.integers((grid.width, grid.height), size=(2, 2)).tolist()]
        cell = navigator.step(position, hazards).cell
        assert cell in grid.options(position)
        assert cell == position or cell not in hazards
        position = cell


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("kind", ["rooms", "maze"])
def test_it_crosses_a_map_far_larger_than_its_window(name, kind):
    grid = sk.generate_map(kind, 40, seed=1)
    start, goal = grid.cells_at(np.flatnonzero(grid.free)[[0, -1]])
    trace = sk.run(sk.Scenario(grid, start, goal), name)
    assert trace.outcome == "won"
    assert max(turn[0].work for turn in trace.decisions) <= 300 * 1000 + 900


def test_it_takes_the_long_way_round_an_opponent_that_bars_a_door():
    walls = np.zeros((30, 30))
    walls[1:-1, 15] = 1
    assert (
        sk.run(sk.Scenario(sk.Grid(walls), (10, 0), (20, 0), [sk.Opponent("still", (15, 0))]), "danger-q").outcome
        == "won"
    )


@pytest.mark.parametrize("name", NAMES)
def test_it_learns_again_only_when_the_scene_changes(name):
    navigator = sk.make_navigator(name, ROOM, (4, 8))
    first = navigator.step((4, 2), [(9, 9)])
    second = navigator.step(first.cell, [(9, 9)])
    third = navigator.step(second.cell, [(9, 8)])
    assert first.route[-1].tolist() == [4, 8]
    assert (first.work > 0, second.mode, second.work, third.work > 0) == (True, "follow", 0, True)


def test_danger_cuts_deliberation_short():
    far, near = (sk.make_navigator("danger-q", ROOM, (4, 6)).step((4, 4), [cell]) for cell in ((0, 0), (4, 3)))
    assert (far.danger, near.danger) == (pytest.approx(32**-0.5), 1)
    assert near.work < far.work
    assert sk.make_navigator("danger-q", ROOM, (4, 6), measure="paper").step((4, 4), [(4, 3)]).danger == 0.01


def test_a_policy_that_does_not_arrive_is_not_followed():
    decisions = [sk.make_navigator("danger-q", ROOM, (9, 9), seed=seed).step((0, 0), [(1, 0)]) for seed in range(10)]
    assert "fall back" in {decision.mode for decision in decisions}
    assert all(decision.route[-1].tolist() == [9, 9] for decision in decisions)


@pytest.mark.parametrize("goal", [None, (4, 0)])
def test_with_nowhere_to_go_it_waits_or_flees(goal):
    navigator = sk.make_navigator("danger-q", sk.Grid([[0, 0, 0, 1, 0]]), goal)
    assert navigator.step((2, 0)).cell == (2, 0)
    assert navigator.step((1, 0), [(2, 0)]).cell == (0, 0)


def test_it_explores_an_unmapped_world():
    grid = sk.generate_map("rooms", 24, seed=2)
    start, goal = grid.cells_at(np.flatnonzero(grid.free)[[0, -1]])
    assert sk.run(sk.Scenario(grid, start, goal, sight=3, mapped=False), "danger-q").outcome == "won"


@pytest.mark.parametrize("settings", [{"measure": "mean"}, {"rewards": "x"}, {"vary": ["beta"]}, {"window": 1}])
def test_bad_settings(settings):
    with pytest.raises(sk.SkittishError):
        sk.make_navigator("danger-q", ROOM, (1, 1), **settings)

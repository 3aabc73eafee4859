"""The default navigator on both sides of the size at which it plans in a window, and along every border."""

from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import skittish as sk

SHAPES = [(80, 80), (81, 80), (65, 100), (74, 130), (3, 2200), (2200, 3), (20, 330), (260, 260)]


@settings(max_examples=25)
@given(st.sampled_from(SHAPES), st.integers(0, 3), st.sampled_from([4, 8]), st.integers(0, 9999))
def test_games_at_a_border_have_only_legal_plans_and_no_race_is_lost(shape, border, neighbours, seed):
    rng, (width, height) = np.random.default_rng(seed), shape
    last = np.array([width - 1, height - 1])
    goal = rng.integers(last + 1)
    goal[border % 2] = last[border % 2] * (border // 2)
    start, *posts = (tuple(np.clip(goal + rng.integers(-far, far + 1, 2), 0, last).tolist()) for far in (70, 5, 20, 45))
    walls = rng.random((height, width)) < 0.08
    walls[tuple(np.array([goal, start, *posts]).T[::-1])] = False
    grid, kinds = sk.Grid(walls, neighbours=neighbours), rng.choice(["chaser", "guard", "still", "seeker", "ghost"], 3)
    opponents = [sk.Opponent(str(kind), at, 0.75) for kind, at in zip(kinds, posts, strict=True) if at != start]
    trace = sk.run(sk.Scenario(grid, start, tuple(goal), opponents, limit=90), seed=seed, budget=10_000)
    for here, (decision,) in list(zip(trace.path, trace.decisions, strict=False))[::4]:
        assert all(to in grid.options(at) for at, to in pairwise([here, *map(tuple, decision.route[:30].tolist())]))
    assert trace.outcome != "caught" or trace.decisions[-1][0].mode != "race"


@pytest.mark.parametrize("goal", [(99, 50), (0, 50), (50, 0), (50, 99)])
def test_it_goes_round_something_that_stands_at_a_border(goal):
    beside = tuple(np.clip(goal, 2, 97).tolist())
    game = sk.Scenario(sk.Grid(np.zeros((100, 100))), (50, 50), goal, [sk.Opponent("still", beside)])
    assert sk.run(game, budget=10_000).outcome == "won"


@pytest.mark.parametrize(("ahead", "racing"), [(159, False), (161, True)])
def test_a_race_counts_every_hazard_however_many_or_far(ahead, racing):
    walls = np.ones((64, 200), bool)
    walls[20] = False
    navigator, followers = sk.Navigator(sk.Grid(walls), (130, 20), without="history"), range(58, 98)
    assert (navigator.step((100, 20), [(x, 20) for x in (*followers, ahead)]).mode == "race") == racing


@pytest.mark.parametrize("speed", [3, 4.5, 9, 16])
def test_a_race_counts_an_opponent_however_fast(speed):
    game = sk.Scenario(sk.Grid(np.zeros((3, 300))), (80, 1), (125, 1), [sk.Opponent("chaser", (0, 1), speed)])
    decisions = [decision for (decision,) in sk.run(game, budget=0).decisions[3:]]
    assert decisions
    assert "race" not in {decision.mode for decision in decisions}
    assert len(decisions[-1].beliefs) == 1


@pytest.mark.parametrize(("side", "sight"), [(21, 1), (21, 3), (130, None)])
def test_it_takes_the_long_way_round_something_that_never_moves(side, sight):
    walls = np.zeros((side, side), bool)
    walls[1:-1, 1:-1] = True
    game = sk.Scenario(sk.Grid(walls), (0, 0), (20, 0), [sk.Opponent("still", (10, 0))], sight=sight, limit=1000)
    assert sk.run(game, budget=5_000).outcome == "won"


def test_it_goes_back_to_a_way_that_has_cleared_out_of_sight():
    walls = np.zeros((9, 21), bool)
    walls[1:-1, 1:-1] = True
    grid, robot, blockers = sk.Grid(walls), (0, 0), [(10, 0), (10, 8)]
    navigator = sk.Navigator(grid, (20, 0), sight=3, budget=5_000)
    for _ in range(600):
        blockers = blockers[-1:] if robot == (7, 8) else blockers
        robot = navigator.step(robot, [at for at in blockers if np.hypot(*np.subtract(at, robot)) <= 3]).cell
    assert (robot, blockers) == ((20, 0), [(10, 8)])


def test_a_goal_that_keeps_moving_does_not_renew_its_patience(drawn):
    navigator, robot = sk.Navigator(drawn("....#....", ".........", ".........", "....#...."), budget=5_000), (0, 1)
    for tick in range(150):
        navigator.goal = (8, 1 + tick // 5 % 2)
        robot = navigator.step(robot, [(4, 1)]).cell
    assert robot[0] > 5

from itertools import combinations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import skittish as sk
from skittish.navigators.traffic import give_way

OPEN = sk.Grid(np.zeros((5, 5)))


def assert_apart(grid, before, after):
    assert all(there in grid.options(here) for here, there in zip(before, after, strict=True))
    assert len(set(after)) == len(after)
    assert len({tuple(middle) for middle in np.add(before, after).tolist()}) == len(after)  # no swap, and no crossing


@settings(max_examples=200)
@given(st.integers(0, 2**30), st.integers(1, 12))
def test_robots_stay_apart_whatever_they_want(seed, robots):
    rng = np.random.default_rng(seed)
    grid = sk.Grid(rng.permutation(16).reshape(4, 4) < 4)
    before = [grid.cell_at(cell) for cell in rng.choice(np.flatnonzero(grid.free), robots, replace=False)]
    choices = [list(map(tuple, rng.permutation(grid.options(cell)).tolist())) for cell in before]
    assert_apart(grid, before, give_way(before, choices.__getitem__, rng.permutation(robots).tolist()))


def test_a_robot_that_chooses_first_pushes_a_queue_along():
    choices = [[(1, 0), (0, 0)], [(1, 0), (0, 0), (2, 0)], [(2, 0), (3, 0)]]
    assert give_way([(0, 0), (1, 0), (2, 0)], choices.__getitem__, range(3)) == [(1, 0), (2, 0), (3, 0)]


@pytest.mark.parametrize("gap", [1, 2])
def test_robots_that_meet_head_on_in_a_corridor_get_both_ends_reached(gap):
    grid = sk.Grid(np.zeros((1, 12)))
    team, positions = sk.Team(grid, 2), [(5, 0), (5 + gap, 0)]
    team.members[0].goal, team.members[1].goal = (11, 0), (0, 0)
    for _ in range(9):
        before, positions = positions, [decision.cell for decision in team.step(positions)]
        assert_apart(grid, before, positions)
    assert positions == [(0, 0), (11, 0)]


def sweep(grid, positions, sight, limit):
    """The mean tick at which a team first sees a cell."""
    team = sk.Team(sk.Grid.unmapped(grid.width, grid.height), len(positions), sight=sight)
    unseen, total = grid.free.copy(), 0
    for _ in range(limit):
        for position in positions:
            team.observe(*(view := sk.look(grid, position, sight)))
            unseen[view.free[:, 1], view.free[:, 0]] = False
        if not unseen.any():
            return total / grid.free.sum()
        total += unseen.sum()
        before, positions = positions, [decision.cell for decision in team.step(positions)]
        assert_apart(grid, before, positions)
    pytest.fail(f"{unseen.sum()} cells were never seen")


def test_a_crowd_searches_dead_ends_one_cell_wide():
    comb = np.ones((15, 13), bool)
    comb[7] = comb[:, ::3] = False
    assert sweep(sk.Grid(comb), [(0, y) for y in range(6)], sight=2, limit=120) < 30


def test_four_robots_that_start_together_search_three_times_as_fast_as_one():
    grid, starts = sk.generate_map("scatter", 64), [(0, 0), (1, 0), (0, 1), (1, 1)]
    assert 3 * sweep(grid, starts, 5, 400) <= sweep(grid, starts[:1], 5, 1500)


def test_a_team_patrols_a_known_map_spread_out():
    trace = sk.run(sk.Scenario(sk.Grid(np.zeros((30, 30))), (0, 0), teammates=[(1, 0), (0, 1)], limit=300))
    assert trace.decisions[-1][0].mode == "patrol"
    for i, j in combinations(range(3), 2):
        assert np.linalg.norm(trace.robots[:, i] - trace.robots[:, j], axis=1).mean() > 8


def test_four_robots_patrol_three_times_as_often_as_one():
    grid = sk.generate_map("rooms", 32)

    def mean_wait(teammates):
        trace = sk.run(sk.Scenario(grid, (0, 0), teammates=teammates, sight=5, limit=500))
        wait, waits = np.zeros(grid.free.shape), []
        for positions in trace.robots:
            wait += grid.free
            for position in positions:
                wait[*sk.look(grid, position, 5).free.T[::-1]] = 0
            waits.append(wait.mean())
        return np.mean(waits[250:])

    assert 3 * mean_wait([(1, 0), (0, 1), (1, 1)]) < mean_wait([])


def test_the_first_to_arrive_keeps_the_goal():
    team, positions = sk.Team(OPEN, 3, (2, 2)), [(0, 0), (2, 3), (4, 4)]
    for _ in range(6):
        positions = [decision.cell for decision in team.step(positions)]
        assert positions[1] == team.goal


def test_each_member_evades_what_any_has_seen():
    grid = sk.generate_map("scatter", 24)
    cells = [grid.cell_at(cell) for cell in np.flatnonzero(grid.free)]
    hunter = sk.Opponent("chaser", cells[200], 0.5)
    trace = sk.run(sk.Scenario(grid, cells[0], None, [hunter], teammates=cells[1:3], sight=5, mapped=False, limit=120))
    assert trace.outcome == "won"
    assert any(all(decision.beliefs for decision in turn) for turn in trace.decisions)


@pytest.mark.parametrize("navigator", ["skittish", "shortest", "costmap"])
def test_any_of_our_navigators_plays_in_a_team(navigator):
    assert sk.run(sk.Scenario(OPEN, (0, 0), (4, 4), teammates=[(1, 0), (0, 1)]), navigator).outcome == "won"


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: sk.Team(OPEN, 0), "number of robots"),
        (lambda: sk.Team(OPEN, 2, navigator=lambda grid, goal, seed: object()), "subclass of BaseNavigator"),
        (lambda: sk.Team(OPEN, 2).step([(0, 0)]), "each of 2 robots, got 1"),
        (lambda: sk.Team(OPEN, 2).step([(0, 0), (0, 0)]), "one cell"),
        (lambda: sk.Team(OPEN, 2).step([(0, 0), (9, 0)]), "off the map"),
        (lambda: sk.Team(OPEN, 2).step((0, 0)), "two whole numbers"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(sk.SkittishError, match=message):
        call()

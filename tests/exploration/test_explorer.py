import copy
import pickle
import subprocess
import sys
from itertools import islice

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import skittish as sk
from skittish._jit import on_first_compile
from skittish.exploration.explorer import Explorer
from skittish.exploration.frustration import Frustration
from skittish.exploration.settings import Shunning
from skittish.world.chart import Chart

KINDS = ("scatter", "rooms", "maze", "warehouse")


def searcher(grid, sight=5, **settings):
    return sk.Navigator(sk.Grid.unmapped(grid.width, grid.height, neighbours=grid.neighbours), sight=sight, **settings)


def walk(grid, navigator, position=None, sight=5, report=True):
    """Yields what is in sight and the decision, at each tick."""
    position = position or grid.cell_at(grid.free.argmax())
    while True:
        view = sk.look(grid, position, sight)
        if report:
            navigator.observe(*view)
        decision = navigator.step(position)
        assert decision.cell in grid.options(position)
        yield grid.check_cells(view.free), decision
        position = decision.cell


def first_sights(grid, ticks, limit):
    first = np.where(grid.free.ravel(), np.inf, 0)
    for tick, (seen, _) in enumerate(islice(ticks, limit)):
        first[seen] = np.minimum(first[seen], tick)
        if np.isfinite(first).all():
            break
    return first[grid.free.ravel()]


def two_rooms():
    cells = np.zeros((30, 40), bool)
    cells[:, 12] = True
    cells[15, 12] = False
    return sk.Grid(cells)


@settings(max_examples=25)
@given(st.sampled_from(KINDS), st.integers(0, 999), st.sampled_from([1, 2, 5, 12]), st.sampled_from([4, 8]))
def test_a_search_sees_every_cell(kind, seed, sight, neighbours):
    grid = sk.generate_map(kind, 22, 15, seed=seed).replace(neighbours=neighbours)
    assert np.isfinite(first_sights(grid, walk(grid, searcher(grid, sight), sight=sight), 700)).all()


def test_open_ground_is_searched_nearly_as_fast_as_sight_allows():
    grid = sk.Grid(np.zeros((40, 40)))
    # A diagonal step brings at most 15 new cells into sight.
    assert first_sights(grid, walk(grid, searcher(grid)), 400).mean() < 1.5 * 1600 / 15 / 2


def test_it_comes_back_from_far_beyond_its_window():
    grid = sk.Grid(np.zeros((2, 400)))
    assert first_sights(grid, walk(grid, searcher(grid), (200, 0)), 700).max() < 600


@pytest.mark.parametrize("patrol", ["steady", "random", "chua"])
def test_a_patrol_follows_the_search_and_neglects_no_cell(patrol):
    grid = sk.generate_map("rooms", 24)
    ticks = walk(grid, searcher(grid, patrol=patrol))
    modes = [decision.mode for _, decision in islice(ticks, 300)]
    assert modes == sorted(modes, reverse=True)
    assert (modes[0], modes[-1]) == ("search", "patrol")
    for _ in range(3):
        assert np.isfinite(first_sights(grid, ticks, 300)).all()


def test_only_a_patrol_with_a_signal_depends_on_the_seed():
    grid = sk.generate_map("rooms", 20)

    def path(patrol, seed):
        return sk.run(sk.Scenario(grid, (0, 0), sight=4, limit=200), patrol=patrol, seed=seed).path

    assert path("steady", 0) == path("steady", 1)
    assert path("chua", 0) == path("chua", 0) != path("chua", 1)


@pytest.mark.parametrize("sight", [None, 4])
def test_a_known_map_is_covered_with_no_observations(sight):
    cells = sk.generate_map("rooms", 20).occupancy
    grid = sk.Grid(np.pad(cells, 4, constant_values=-1))
    ticks = walk(grid, sk.Navigator(grid, sight=sight), report=False)
    assert np.isfinite(first_sights(grid, ticks, 200)).all()


def test_a_sensor_that_sees_less_than_promised_does_not_stall_it():
    grid = sk.generate_map("rooms", 20)
    assert np.isfinite(first_sights(grid, walk(grid, searcher(grid, sight=6), sight=2), 400)).all()


def test_it_gives_up_on_a_cell_that_is_never_reported():
    cells = np.zeros((9, 9), int)
    cells[4, 4] = -1
    grid = sk.Grid(cells)
    navigator, position = searcher(grid), (0, 0)
    for _ in range(120):
        navigator.observe(free=sk.look(grid, position, 5).free)
        position = (decision := navigator.step(position)).cell
    assert decision.mode == "patrol"


@pytest.mark.parametrize("shape", [(1, 1), (3, 3)])
def test_it_stands_still_and_bored_when_everything_is_in_sight(shape):
    grid = sk.Grid(np.zeros(shape))
    for _, decision in islice(walk(grid, searcher(grid)), 3):
        assert (decision.cell, decision.boredom) == ((0, 0), 1)


def test_a_door_that_closes_is_mapped_and_used_again_once_it_opens():
    grid = two_rooms()
    shut = grid.replace(np.where(np.indices(grid.free.shape)[1] == 12, 100, 0))
    navigator = searcher(grid)
    navigator.observe(*sk.look(grid, (9, 15), 5))
    *_, (_, decision) = islice(walk(shut, navigator, (9, 15)), 150)
    assert (decision.mode, navigator.chart.occupancy[15, 12]) == ("patrol", 100)
    assert np.isfinite(first_sights(grid, walk(grid, navigator, decision.cell), 700)).all()


def test_a_goal_set_later_is_reached_through_unknown_space():
    grid = two_rooms()
    ticks = walk(grid, navigator := searcher(grid))
    list(islice(ticks, 5))
    navigator.goal = (39, 0)
    assert any(decision.cell == (39, 0) for _, decision in islice(ticks, 100))


def test_a_cell_off_the_map_is_refused():
    with pytest.raises(sk.SkittishError, match=r"free cell \(40, 3\) is off the map"):
        searcher(two_rooms()).observe(free=[(40, 3)])


@pytest.mark.parametrize("goal", [(0, 0), (0, 29), (11, 0), (11, 29)])
def test_an_opponent_in_a_doorway_does_not_hold_up_the_rest_of_the_search(goal):
    sentry = sk.Opponent("still", (12, 15))
    scenario = sk.Scenario(two_rooms(), (9, 15), goal, [sentry], sight=5, mapped=False, hidden=True, limit=200)
    assert sk.run(scenario).outcome == "won"


def test_a_hidden_target_that_is_sealed_off_ends_the_game():
    door = sk.Collapse(3, [(12, 15)])
    scenario = sk.Scenario(two_rooms(), (0, 0), (39, 0), collapses=[door], sight=5, mapped=False, hidden=True)
    trace = sk.run(scenario)
    assert (trace.outcome, trace.ticks) == ("no-route", 3)


def test_no_kernel_is_compiled_or_loaded_in_a_plan():
    """In a process of its own, as any earlier test would have loaded them. The hall is longer than the window."""
    program = """
import gc, numba, numpy as np, skittish as sk
from skittish.exploration.explorer import Explorer
from skittish.world.chart import Chart
explorer, cell = Explorer(Chart(sk.Grid(np.zeros((1, 150)))), 3, 0, "chua"), 75
kernels = [each for each in gc.get_objects() if isinstance(each, numba.core.dispatcher.Dispatcher)]
before, longest = [kernel.signatures for kernel in kernels], 0
for _ in range(400):
    path = explorer.plan(cell)
    cell, longest, explorer.teammates = int(path[1]), max(longest, len(path)), [np.zeros(1, np.int32)]
assert longest > 40 and explorer.mode == "patrol"
assert [kernel.signatures for kernel in kernels] == before
"""
    subprocess.run([sys.executable, "-c", program], check=True)


def test_a_wall_that_is_seen_on_a_long_way_back_is_planned_round_at_once():
    navigator = searcher(hall := sk.Grid(np.zeros((5, 120))))
    long_way = next(decision for _, decision in walk(hall, navigator, (60, 2)) if len(decision.route) > 30)
    navigator.observe(blocked=long_way.route[4:5])
    assert long_way.route[4].tolist() not in navigator.step(long_way.cell).route.tolist()


@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda explorer: pickle.loads(pickle.dumps(explorer))])
def test_a_copy_plans_as_the_original_does(duplicate):
    chart = Chart(sk.generate_map("rooms", 20))
    explorer, cell = Explorer(chart, 3, 0, "random"), 0
    with on_first_compile(lambda: pytest.fail("compiled")):
        for tick in range(200):
            if tick % 50 == 0:
                twin = duplicate(explorer)
            path = explorer.plan(cell)
            assert np.array_equal(twin.plan(cell), path)
            cell = int(path[1])
    assert twin.mode == "patrol"
    assert len(pickle.dumps(twin)) < 50_000


def test_a_place_is_shunned_after_enough_setbacks_and_only_for_a_while():
    chart = Chart(sk.Grid(np.zeros((1, 9))))
    frustration, may_approach = Frustration(chart, Shunning(setbacks=2, ticks=3)), []
    for tick in range(7):
        frustration.note([(4, 0)], diverted=tick < 2, rewarded=False)
        with frustration.fenced_off():
            may_approach.append(chart.allows((2, 0), (3, 0)))
            assert chart.allows((2, 0), (1, 0))
    assert may_approach == [True, False, False, False, True, True, True]

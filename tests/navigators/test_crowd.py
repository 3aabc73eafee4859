import tracemalloc

import numpy as np
import pytest

import skittish as sk

FIELD = sk.Grid(np.zeros((128, 128)))


def test_each_character_flees_or_goes_on_as_its_danger_demands():
    cells, goals = [(10, 10), (100, 100), (100, 20), (60, 60)], [None, None, (110, 20), (60, 60)]
    near, far, walker, home = sk.Crowd(FIELD).step(cells, [(12, 10)], goals=goals)
    assert (near.mode, near.cell[0] <= 10, near.danger > 0.5, near.work) == ("evade", True, True, 0)
    assert (far.cell, far.danger, far.work) == ((100, 100), 0, 0)
    assert (walker.cell, walker.mode, home.mode) == ((101, 20), "travel", "arrived")


@pytest.mark.parametrize("settings", [{}, {"deadline": 0}])
def test_characters_get_past_a_slow_chaser_to_their_goals(settings):
    crowd, cells, chaser = sk.Crowd(FIELD, **settings), [(40, 60), (40, 64), (42, 70)], (55, 64)
    for tick in range(90):
        before, cells = cells, [decision.cell for decision in crowd.step(cells, [chaser], goals=[(100, 64)] * 3)]
        assert all(cell in FIELD.options(at) for at, cell in zip(before, cells, strict=True))
        chaser = sk.shortest_route(FIELD, chaser, cells[0]).cells[tick % 2]
        assert chaser not in cells
    assert set(cells) == {(100, 64)}


def test_the_planner_gets_characters_past_something_that_stands_in_a_door(drawn):
    crowd, cells = sk.Crowd(drawn("......#......", ".............", ".............", "......#......")), [(0, 1)] * 6
    for _ in range(80):
        cells = [decision.cell for decision in crowd.step(cells, [(6, 1)], goals=[(12, 1)] * 6)]
        assert (6, 1) not in cells
    assert min(cells)[0] > 7


def test_a_crowd_keeps_to_what_it_observes(drawn):
    crowd = sk.Crowd(drawn("...", ".#.", "..."))
    assert crowd.step([(0, 0)], goals=[(2, 0)])[0].cell == (1, 0)
    crowd.observe(blocked=[(1, 0)])
    assert crowd.step([(0, 0)], goals=[(2, 0)])[0].cell == (0, 1)
    assert crowd.step([]) == []


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"positions": [(1, 1)]}, "inside a wall"),
        ({"positions": [(0, 0)], "opponents": [(5, 5)]}, "opponent .* off the map"),
        ({"positions": [(0, 0)], "goals": [(1, 1)]}, "goal .* inside a wall"),
        ({"positions": [(0, 0)], "goals": []}, "each of 1 characters, got 0"),
    ],
)
def test_bad_input_gets_a_clear_error(drawn, arguments, message):
    with pytest.raises(sk.SkittishError, match=message):
        sk.Crowd(drawn("...", ".#.")).step(**arguments)


@pytest.mark.parametrize("goal", [(90, 64), None])
def test_navigators_on_one_map_take_under_a_megabyte_each(goal):
    def character():
        navigator = sk.Navigator(FIELD, goal, budget=10_000)
        navigator.step((50, 64), [(58, 64)])
        return navigator

    navigators = [character()]
    tracemalloc.start()
    navigators += [character() for _ in range(5)]
    held, _ = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert held / 5 < 1e6

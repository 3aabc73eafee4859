from dataclasses import replace

import pytest

import skittish as sk
from skittish.views.footage import footage_of
from skittish.views.story import setting, tell


def test_a_win(play):
    assert tell(play()) == (
        "The robot won: it reached the goal in 19 ticks. It spent 5 ticks luring, then 14 ticks racing for the goal. "
        "Its closest call was at tick 5, 5 cells from the still opponent."
    )


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        (
            {"opponents": [sk.Opponent("still", (1, 7)), sk.Opponent("chaser", (4, 1))]},
            "caught by the chaser after 2 ticks",
        ),
        ({"obstacles": [sk.Obstacle((3, 1))]}, "collided with the obstacle after 3 ticks"),
        ({"collapses": [sk.Collapse(1, [(1, 1)])]}, "buried by a collapse after 1 tick."),
        ({"collapses": [sk.Collapse(2, [(17, y) for y in range(8)])]}, "cut it off from the goal after 2 ticks"),
        ({"limit": 7}, "when its 7 ticks ran out"),
        ({"grid": sk.Grid([[0, 1] * 10] * 8), "goal": (18, 1)}, "has no route to the goal"),
        ({"sight": 1, "grid": sk.Grid([[0] * 20] * 12)}, "It saw 25% of the floor"),
    ],
)
def test_other_endings(play, changes, words):
    assert words in tell(play(**changes))


@pytest.mark.parametrize(("visit", "words"), [("all", "every goal in 19 ticks"), ("any", "a goal in 5 ticks")])
def test_several_goals(play, visit, words):
    trace = replace(
        play(limit=19 if visit == "all" else 5), goal=None, goals=((5, 1), (19, 1)), visit=visit, outcome="won"
    )
    assert words in tell(trace)
    assert f"2 goals ({visit})" in setting(trace)


def test_the_setting(play):
    guards = [sk.Opponent("guard", (x, 7), 0.1) for x in (1, 2)]
    assert setting(play(opponents=guards, sight=3)) == "20 x 8 cells, sight 3, 2 guards at speed 0.1, seed 0"


@pytest.mark.parametrize(
    ("row", "words"), [(6, "tick 10, 0.05 m from the still opponent"), (5, "collided with the still opponent after 8")]
)
def test_bodies_in_cells_are_measured_edge_to_edge(play, row, words):
    grid = sk.Grid([[0] * 20] * 8, resolution=0.1)
    assert words in tell(play(grid=grid, radius=0.2, opponents=[sk.Opponent("still", (10, row))]))


def test_the_touch_that_ends_a_game_is_no_close_call(play):
    trace = play(opponents=[sk.Opponent("still", (3, 3)), sk.Opponent("still", (15, 1))])
    assert (trace.outcome, footage_of(trace).close_calls()) == ("caught", [1])

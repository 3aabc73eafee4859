import numpy as np
import pytest

import skittish as sk
from skittish.dynamics.atlas import new_atlas
from skittish.dynamics.opponents import KINDS, OPPONENT, place
from skittish.lookahead.imagination import Aim, Cast
from skittish.lookahead.region import new_region
from skittish.lookahead.rehearsal import new_rehearsal, rehearse
from skittish.world.fields import NOWHERE, tick_field

WORLDS = 16


def walk(kinds, at, to_beat=-np.inf, dice=0):
    """Rehearse a walk east along the top of a hall three cells wide, against one opponent of these kinds in turn."""
    grid = sk.Grid(np.zeros((3, 30)))
    atlas = new_atlas(grid.exits.copy(), 30, (29, 0), tick_field(grid.exits, 30, 29))
    cast = Cast(np.zeros((WORLDS + 1, 1), OPPONENT), np.ones(1, bool), np.zeros(1), np.zeros(1, OPPONENT), np.empty(0))
    for world, opponent in enumerate(cast.worlds[1:, 0]):
        place(opponent, KINDS[kinds[world % len(kinds)]]._replace(radius=0), grid.index(at), 1.0)
    rehearsal, plan, bar = new_rehearsal(cast), np.arange(1, 30, dtype=np.int32), np.full(WORLDS, to_beat)
    return rehearse(atlas, cast, 0, plan, Aim(0, 0, 0.5), new_region(90), dice, bar, rehearsal), rehearsal


def test_a_plan_succeeds_in_just_the_worlds_where_nothing_stops_it():
    (worth, success, setbacks, _), rehearsal = walk(("still", "chaser"), (20, 2))
    assert success == 0.5
    assert setbacks == sum(1 << world for world in range(2, WORLDS + 1, 2))
    assert rehearsal.worths[::2] == pytest.approx(0.999**29)
    assert rehearsal.worths[1::2].max() < 0.5
    assert worth == pytest.approx(rehearsal.worths.mean())


def test_intuition_is_shown_the_position_seven_ticks_in():
    _, rehearsal = walk(("still", "chaser"), (25, 0))
    assert set(rehearsal.robots) == {7}
    assert rehearsal.opponents["cell"][:2, 0].tolist() == [25, 18]


def test_getting_ahead_of_every_opponent_is_as_good_as_a_win():
    (_, success, _, _), rehearsal = walk(("still",), (3, 2))
    assert (success, set(rehearsal.robots)) == (1, {NOWHERE})


def test_a_plan_that_is_outclassed_is_dropped_early():
    (*_, whole), _ = walk(("chaser",), (20, 2))
    (worth, *_, part), _ = walk(("chaser",), (20, 2), to_beat=1.0)
    assert worth == -np.inf
    assert part < whole / 2


def test_luck_depends_on_the_dice_alone():
    first, again, other = (walk(("erratic",), (20, 2), dice=dice)[1].worths.tolist() for dice in (1, 1, 99))
    assert first == again != other

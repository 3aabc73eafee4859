import numpy as np
import pytest
from scipy import ndimage

import skittish as sk
from skittish._jit import kernel
from skittish.dynamics.atlas import new_atlas
from skittish.dynamics.opponents import OPPONENT
from skittish.lookahead.intuition.ground import claim, concede, new_ground, survey_room
from skittish.lookahead.intuition.hunch import Intuition, mean_chance
from skittish.lookahead.intuition.network import new_network, trained_layers
from skittish.lookahead.intuition.traits import TRAITS
from skittish.world.fields import NOWHERE, tick_field
from skittish.world.moves import STAY

FIELD = sk.Grid(np.zeros((21, 31)))


def stage(grid, goal):
    atlas = new_atlas(grid.exits.copy(), grid.width, goal, tick_field(grid.exits, grid.width, grid.index(goal)))
    return atlas, new_ground(atlas)


def cast(grid, cells, speed):
    opponents = np.zeros(len(cells), OPPONENT)
    opponents["cell"], opponents["speed"], opponents["heading"] = [grid.index(at) for at in cells], speed, STAY
    return opponents


def chance(grid, robot, goal, cells, speed=1.0, network=None):
    atlas, ground = stage(grid, goal)
    intuition = Intuition(ground, network or new_network(trained_layers()), np.zeros((len(cells), TRAITS), np.float32))
    return mean_chance(atlas, intuition, np.array([grid.index(robot)], np.int32), cast(grid, cells, speed)[None])


@kernel
def room(atlas, ground, robot, opponents):
    claim(atlas, ground, robot)
    for opponent in opponents:
        concede(atlas, ground, opponent)
    return survey_room(ground, atlas.width)


def unsquash(value, scale):
    return round(scale * value / (1 - abs(value)))


@pytest.mark.parametrize("seed", range(12))
def test_the_ground_held_and_the_obstacles_in_it_match_scipy(seed):
    game = sk.deal("scatter", seed, size=30, opponents=1 + seed % 3)
    grid, cells = game.grid, [opponent.at for opponent in game.opponents]
    mine, theirs = (tick_field(grid.exits, grid.width, *map(grid.index, each)) for each in ([game.start], cells))
    held = (mine < theirs).reshape(grid.free.shape)
    _, pieces = ndimage.label(held)
    _, gaps = ndimage.label(np.pad(~held, 1, constant_values=True), np.ones((3, 3)))
    _, _, _, area, _, holes, depth, *_ = room(*stage(grid, game.goal), grid.index(game.start), cast(grid, cells, 1))
    assert unsquash(area, 60) == held.sum()
    assert unsquash(holes, 1.5) == gaps - pieces
    assert unsquash(depth, 8) == mine[held.ravel()].max()


def test_a_ridge_lies_behind_a_block_and_nowhere_in_the_open():
    walls = np.zeros((21, 31))
    assert stage(sk.Grid(walls), (30, 10))[1].ridges.max() < 3
    walls[7:14, 15:18] = 1
    ridges = stage(sk.Grid(walls), (30, 10))[1].ridges[: walls.size].reshape(walls.shape)
    assert ridges[10, 14] >= 6
    assert ridges[:, 18:].max() < 3


def test_the_network_matches_numpy():
    network = new_network(trained_layers())
    found = chance(FIELD, (3, 4), (28, 12), [(15, 9), (20, 2)], network=network)
    values = network.units[0].astype(float)
    for layer in trained_layers():
        values = np.maximum(sums := values @ layer[:-1] + layer[-1], 0)
    assert found == pytest.approx(1 / (1 + np.exp(-sums[0])), abs=1e-5)


def test_slower_fewer_and_farther_opponents_are_less_to_fear():
    grid = sk.generate_map("warehouse", 30, 20)
    trip, pack = (grid, (0, 0), (29, 19)), [(12, 0), (0, 9), (29, 10)]
    assert chance(*trip, pack, 0.5) > chance(*trip, pack, 0.8) > chance(*trip, pack) > chance(*trip, pack, 1.4)
    assert chance(*trip, pack[2:]) > chance(*trip, pack) > chance(*trip, [(2, 0), (0, 2), (29, 10)])


def test_the_order_of_opponents_changes_nothing():
    pack = [(15, 9), (20, 2), (9, 18), (27, 12), (1, 20), (25, 0)]
    assert chance(FIELD, (3, 4), (28, 12), pack) == chance(FIELD, (3, 4), (28, 12), pack[::-1])


@pytest.mark.parametrize("speed", [1e-9, 4])
@pytest.mark.parametrize("shape", [(1, 6400), (6400, 1), (80, 80)])
def test_the_longest_stages_and_any_speed_give_a_chance(shape, speed):
    goal = shape[1] - 1, shape[0] - 1
    assert 0 <= chance(sk.Grid(np.zeros(shape)), (0, 0), goal, [goal], speed) <= 1


def test_a_position_that_is_won_counts_as_certain():
    atlas, ground = stage(FIELD, (28, 12))
    intuition = Intuition(ground, new_network(trained_layers()), np.zeros((1, TRAITS), np.float32))
    assert mean_chance(atlas, intuition, np.array([NOWHERE], np.int32), cast(FIELD, [(9, 9)], 1)[None]) == 1

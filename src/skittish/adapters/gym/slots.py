"""Levels as arrays, one to a slot, for kernels to play."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from skittish.adapters.gym.absolute import Mark
from skittish.adapters.gym.compass import Bits, fill_planes, new_bits, words_across
from skittish.dynamics.opponents import OPPONENT, Opponents
from skittish.dynamics.rules import Rounds
from skittish.errors import SkittishError
from skittish.simulation.simulator import Simulator
from skittish.world.fields import NOWHERE
from skittish.world.grid import Grid

MOST_BYTES = 2**32

# `map` tells maps apart. Flat indices count `width` cells to a row, of which a generated map takes up `side`.
_FACTS = ("number", "map", "width", "side", "start", "goal", "goal_x", "goal_y", "limit")


class Outline(NamedTuple):
    """What every one of a set of levels fits in."""

    width: int
    height: int
    hazards: int
    waypoints: int
    one_map: bool  # whether they all have the same grid


class Slots(NamedTuple):
    """How each level starts. If they all have one map, it is kept once."""

    facts: NDArray[np.void]  # [slots] of _FACTS
    to_goal: NDArray[np.int32]  # [slots, cells]
    goalward: NDArray[np.uint8]  # [slots, cells]
    hazards: Opponents  # [slots, hazards]; one that a level lacks is NOWHERE
    rounds: Rounds  # [slots, hazards, ...]
    exits: NDArray[np.uint8]  # [maps, cells]
    planes: Bits  # [maps, ...] for a `Compass`
    marks: NDArray[np.int8]  # [maps, y, x] of FLOOR and WALL, with a border of walls as wide as a view reaches


def new_slots(count: int, outline: Outline, reach: int) -> Slots:
    """Room for `count` levels, whose views reach so many cells."""
    width, height, hazards, waypoints, one_map = outline
    cells, maps = width * height, 1 if one_map else count
    if (size := cells * (5 * count + 2 * maps)) > MOST_BYTES:
        need = f"{size / 2**30:.1f} GB, over the limit of {MOST_BYTES >> 30}"
        raise SkittishError(f"{count:,} levels of {width}x{height} at once need {need}; ask for fewer `levels`")
    slots = Slots(
        np.zeros(count, [(name, "i8") for name in _FACTS]),
        np.empty((count, cells), np.int32),
        np.empty((count, cells), np.uint8),
        np.zeros((count, hazards), OPPONENT),
        np.zeros((count, hazards, 4 + waypoints), np.int32),
        np.zeros((maps, cells), np.uint8),
        new_bits(maps, 3, width=width, height=height),
        np.full((maps, height + 2 * reach, width + 2 * reach), Mark.WALL, np.int8),
    )
    slots.hazards["cell"] = NOWHERE
    return slots


def lay_map(slots: Slots, place: int, grid: Grid, reach: int) -> None:
    slots.exits[place, : grid.exits.size] = grid.exits
    fill_planes(grid.exits, grid.width, words_across(slots.marks.shape[2] - 2 * reach), slots.planes[place])
    slots.marks[place, reach : reach + grid.height, reach : reach + grid.width] = ~grid.free


def hold(slots: Slots, slot: int, number: int, world: Simulator, reach: int) -> None:
    """Put a level that has been set up in a slot."""
    cache = world.cache
    place = min(slot, len(slots.exits) - 1)
    hazards, entries = world.rounds.shape
    if place == slot:
        lay_map(slots, place, world.grid, reach)
    goal = cache.goal, cache.goal_x, cache.goal_y
    slots.facts[slot] = number, place, cache.width, cache.width, world.robot_cells[0], *goal, world.limit
    slots.to_goal[slot, : cache.exits.size], slots.goalward[slot, : cache.exits.size] = cache.to_goal, cache.goalward
    slots.hazards[slot, :hazards], slots.rounds[slot, :hazards, :entries] = world.hazards, world.rounds

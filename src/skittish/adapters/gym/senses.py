"""Observations: what a player is shown of a game."""

from enum import IntEnum
from typing import Any

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from skittish._jit import inlined, kernel
from skittish.dynamics.opponents import Opponents
from skittish.simulation.scenario import Scenario
from skittish.simulation.simulator import Simulator
from skittish.world.fields import NOWHERE
from skittish.world.grid import Grid
from skittish.world.sight import clear_line, in_range

Observation = dict[str, NDArray[Any]]
Terrain = NDArray[np.int8]  # [y, x] of FLOOR and WALL, with a border of walls as wide as a view reaches

ABSENT = -1  # both coordinates of something that is out of sight or gone
UNLIMITED = 0  # in place of a sight
NEARBY = 3  # how far a view reaches when sight is unlimited
TICK, GOAL, FIRST_ROBOT = 0, 1, 2  # rows of the [rows, 2] array of places; the hazards follow the robots


class Mark(IntEnum):
    """What a cell of a view holds."""

    UNSEEN = -1
    FLOOR = 0
    WALL = 1
    GOAL = 2
    ROBOT = 3
    HAZARD = 4


class Senses:
    """The shapes of a scenario's observations, and the means to fill them in.

    Attributes:
        sight: As kernels take it.
        terrain: As kernels take it.
        view_shape: Of one view, which is centred on its viewer.
        places_shape: Of the array that holds the rest of an observation.
    """

    def __init__(self, scenario: Scenario, *, all_seeing: bool = False) -> None:
        grid = scenario.grid
        self.sight = UNLIMITED if all_seeing or scenario.sight is None else min(scenario.sight, sum(grid.free.shape))
        self.hidden = scenario.hidden and not all_seeing
        self._reach, self._robots = self.sight or NEARBY, len(scenario.starts)
        self._hazards = len(scenario.opponents) + len(scenario.obstacles)
        self.view_shape = (2 * self._reach + 1,) * 2
        self.places_shape = FIRST_ROBOT + self._robots + self._hazards, 2
        self._survey(grid)

    def space(self, limit: int, viewers: int = 1) -> spaces.Dict:
        corner = np.array([self._grid.width - 1, self._grid.height - 1])

        def cells(*shape: int) -> spaces.Box:
            return spaces.Box(ABSENT, np.broadcast_to(corner, (*shape, 2)), dtype=np.int32)

        boxes: dict[str, spaces.Space[Any]] = {
            "view": spaces.Box(min(Mark), max(Mark), (*_axis(viewers), *self.view_shape), np.int8),
            "robot": cells(*_axis(self._robots)),
            "goal": cells(),
            "tick": spaces.Box(0, min(limit, np.iinfo(np.int32).max), (1,), np.int32),
        }
        return spaces.Dict(boxes | ({"hazards": cells(self._hazards)} if self._hazards else {}))

    def observe(self, world: Simulator, viewers: NDArray[np.int64], robots: NDArray[np.int64]) -> Observation:
        """The game as seen from the cells `viewers`. With more than one, `view` has a leading axis."""
        if world.grid is not self._grid:
            self._survey(world.grid)
        views, places = np.empty((len(viewers), *self.view_shape), np.int8), np.empty(self.places_shape, np.int32)
        goal, hazards = world.atlas.goal, world.hazards
        _observe(self.terrain, self.sight, self.hidden, world.tick, goal, robots, hazards, viewers, views, places)
        return self.name(views[0] if len(viewers) == 1 else views, places)

    def name(self, view: NDArray[np.int8], places: NDArray[np.int32]) -> Observation:
        """The parts of an observation, or of a batch of them, by name."""
        after = FIRST_ROBOT + self._robots
        named = {
            "view": view,
            "robot": places[..., FIRST_ROBOT, :] if self._robots == 1 else places[..., FIRST_ROBOT:after, :],
            "goal": places[..., GOAL, :],
            "tick": places[..., TICK, :1],
        }
        if self._hazards:
            named["hazards"] = places[..., after:, :]
        return named

    def _survey(self, grid: Grid) -> None:
        self._grid = grid
        self.terrain: Terrain = np.pad(~grid.free, self._reach, constant_values=True).view(np.int8)


def _axis(count: int) -> tuple[int, ...]:
    return () if count == 1 else (count,)


@inlined
def observe(
    terrain: Terrain,
    sight: int,
    hidden: bool,
    tick: int,
    goal: int,
    robots: NDArray[np.int64],
    hazards: Opponents,
    viewers: NDArray[np.int64],
    views: NDArray[np.int8],
    places: NDArray[np.int32],
) -> None:
    """Fill in a view for each viewer, and the places of what any of them sees."""
    width, first_hazard = terrain.shape[1] - views.shape[1] + 1, FIRST_ROBOT + len(robots)
    places[TICK, 0] = places[TICK, 1] = tick
    for i in range(len(viewers)):
        x, y = _split(viewers[i], width)
        if sight == UNLIMITED:
            _copy_nearby(terrain, x, y, views[i])
        else:
            _copy_visible(terrain, x, y, sight, views[i])
    _show(goal, Mark.GOAL.value, not hidden, width, viewers, views, places[GOAL])
    for i in range(len(robots)):
        _show(robots[i], Mark.ROBOT.value, True, width, viewers, views, places[FIRST_ROBOT + i])
    for i in range(len(hazards)):
        cell = np.int64(hazards[i]["cell"])
        _show(cell, Mark.HAZARD.value, sight == UNLIMITED, width, viewers, views, places[first_hazard + i])


@inlined
def _split(cell: int, width: int) -> tuple[int, int]:
    y = np.int64(np.uint32(cell) // np.uint32(width))  # far cheaper than a signed division
    return cell - y * width, y  # type: ignore[return-value]


@inlined
def _copy_nearby(terrain: Terrain, x: int, y: int, view: NDArray[np.int8]) -> None:
    for row in range(2 * NEARBY + 1):  # fixed bounds, so that the loops unroll
        for column in range(2 * NEARBY + 1):
            view[row, column] = terrain[np.uintp(y + row), np.uintp(x + column)]


@inlined
def _copy_visible(terrain: Terrain, x: int, y: int, sight: int, view: NDArray[np.int8]) -> None:
    for row in range(2 * sight + 1):
        for column in range(2 * sight + 1):
            seen = in_range(column - sight, row - sight, sight)
            seen = seen and clear_line(terrain, x + sight, y + sight, x + column, y + row)
            view[row, column] = terrain[y + row, x + column] if seen else Mark.UNSEEN.value


@inlined
def _show(
    cell: int,
    mark: int,
    known: bool,
    width: int,
    viewers: NDArray[np.int64],
    views: NDArray[np.int8],
    place: NDArray[np.int32],
) -> None:
    """Mark a cell in each view that it lies in, and give its place if it lies in any or is `known` anyway."""
    place[0] = place[1] = ABSENT
    if cell == NOWHERE:
        return
    (x, y), side = _split(cell, width), np.uintp(views.shape[1])
    for i in range(len(viewers)):
        viewer_x, viewer_y = _split(viewers[i], width)
        row, column = np.uintp(y - viewer_y + (views.shape[1] >> 1)), np.uintp(x - viewer_x + (views.shape[1] >> 1))
        if max(row, column) < side and views[i, row, column] != Mark.UNSEEN.value:
            known = True
            if views[i, row, column] != Mark.WALL.value:  # a goal or a robot can be buried
                views[i, row, column] = mark
    if known:
        place[0], place[1] = x, y


@kernel
def _observe(
    terrain: Terrain,
    sight: int,
    hidden: bool,
    tick: int,
    goal: int,
    robots: NDArray[np.int64],
    hazards: Opponents,
    viewers: NDArray[np.int64],
    views: NDArray[np.int8],
    places: NDArray[np.int32],
) -> None:
    observe(terrain, sight, hidden, tick, goal, robots, hazards, viewers, views, places)

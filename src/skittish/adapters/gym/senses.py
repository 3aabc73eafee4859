"""Observations: what a player is shown of a game."""

from enum import IntEnum
from typing import Any, NamedTuple

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from skittish._jit import inlined, kernel, subroutine
from skittish.dynamics.opponents import Opponents
from skittish.simulation.scenario import Scenario
from skittish.simulation.simulator import Simulator
from skittish.world.fields import NOWHERE
from skittish.world.grid import Grid
from skittish.world.moves import coordinates
from skittish.world.sight import clear_line, in_range

Observation = dict[str, NDArray[Any]]

ABSENT = -1  # both coordinates of something that is out of sight or gone
UNLIMITED = 0  # in place of a sight
NEARBY = 3  # how far a view reaches when sight is unlimited
_MEMORY = 2**24  # bytes that remembered views may take
TICK, GOAL, FIRST_ROBOT = 0, 1, 2  # rows of the [rows, 2] array of places; the hazards follow the robots


class Mark(IntEnum):
    """What a cell of a view holds."""

    UNSEEN = -1
    FLOOR = 0
    WALL = 1
    GOAL = 2
    ROBOT = 3
    HAZARD = 4


class Terrain(NamedTuple):
    """A map, and the views of it that have been worked out: a cell's is kept in the slot of its index's low bits."""

    marks: NDArray[np.int8]  # [y, x] of FLOOR and WALL, with a border of walls as wide as a view reaches
    viewers: NDArray[np.int32]  # [slots], the cell whose view each holds
    views: NDArray[np.int8]  # [slots, side, side]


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
            "view": spaces.Box(min(Mark).value, max(Mark).value, (*_axis(viewers), *self.view_shape), np.int8),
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
        named: Observation = {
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
        marks = np.pad(~grid.free, self._reach, constant_values=True).view(np.int8)
        slots = 1 << min(grid.free.size, _MEMORY // self.view_shape[0] ** 2).bit_length()
        self.terrain = Terrain(marks, np.full(slots, NOWHERE, np.int32), np.empty((slots, *self.view_shape), np.int8))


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
    width, first_hazard = terrain.marks.shape[1] - views.shape[1] + 1, FIRST_ROBOT + len(robots)
    places[TICK, 0] = places[TICK, 1] = tick
    for i in range(len(viewers)):
        slot = np.uintp(viewers[i] & (len(terrain.viewers) - 1))
        if terrain.viewers[slot] != viewers[i]:
            terrain.viewers[slot] = viewers[i]
            _look(terrain.marks, viewers[i] % width, viewers[i] // width, sight, terrain.views[slot])
        known, view = terrain.views[slot].flat, views[i].flat
        for k in range(np.uintp(len(view))):
            view[k] = known[k]
    _show(goal, Mark.GOAL.value, not hidden, width, viewers, views, places[GOAL])
    for i in range(len(robots)):
        _show(robots[i], Mark.ROBOT.value, True, width, viewers, views, places[FIRST_ROBOT + i])
    for i in range(len(hazards)):
        cell = hazards[i]["cell"]
        _show(cell, Mark.HAZARD.value, sight == UNLIMITED, width, viewers, views, places[first_hazard + i])


@subroutine
def _look(marks: NDArray[np.int8], x: int, y: int, sight: int, view: NDArray[np.int8]) -> None:
    reach = len(view) // 2
    for row in range(len(view)):
        for column in range(len(view)):
            seen = sight == UNLIMITED or (
                in_range(column - reach, row - reach, sight)
                and clear_line(marks, x + reach, y + reach, x + column, y + row)
            )
            view[row, column] = marks[y + row, x + column] if seen else Mark.UNSEEN.value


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
    (x, y), side = coordinates(cell, width), np.uintp(views.shape[1])
    for i in range(len(viewers)):
        viewer_x, viewer_y = coordinates(viewers[i], width)
        row, column = np.uintp(y - viewer_y + (views.shape[1] >> 1)), np.uintp(x - viewer_x + (views.shape[1] >> 1))
        if max(row, column) < side and views[i, row, column] != Mark.UNSEEN.value:
            known = True
            if views[i, row, column] != Mark.WALL.value:  # a goal or a robot can be buried
                views[i, row, column] = mark
    if known:
        place[0], place[1] = x, y


_observe = kernel(observe)

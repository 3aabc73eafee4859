"""What the players of a game are shown, and the means to fill that in."""

from collections.abc import Sequence
from typing import Any, NamedTuple, Self

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from skittish._jit import kernel
from skittish.adapters.gym.absolute import (
    ABSENT,
    FIRST_ROBOT,
    GOAL,
    NEARBY,
    TICK,
    UNLIMITED,
    Mark,
    ViewCache,
    look,
    new_view_cache,
    show,
)
from skittish.adapters.gym.levels import Levels
from skittish.adapters.gym.relative import describe, new_memory, vector_size
from skittish.dynamics.opponents import Opponents
from skittish.errors import unknown_name
from skittish.world.chart import Indices
from skittish.world.fields import NOWHERE, Ticks
from skittish.world.grid import Grid
from skittish.world.moves import Exits

Observation = dict[str, NDArray[Any]]

OBSERVATIONS = ("absolute", "relative")  # the usual ones of v0 and v1


class Seen(NamedTuple):
    """An absolute observation, or a batch of them, as kernels fill it in."""

    views: NDArray[np.int8]  # [viewers, side, side]
    places: NDArray[np.int32]  # [rows, 2]


class Format(NamedTuple):
    """The shape and meaning of an environment's observations."""

    relative: bool
    sight: int  # or UNLIMITED
    reach: int  # cells from the middle of a view to its edge
    hidden: bool
    searching: bool  # whether the way to the goal is for the robot to find out
    robots: int
    hazards: int

    @classmethod
    def of(cls, levels: Levels, version: int, observation: str | None) -> Self:
        if observation is not None and observation not in OBSERVATIONS:
            raise unknown_name("observation", observation, OBSERVATIONS)
        game, outline = levels.sample.scenario, levels.outline
        sight = UNLIMITED if game.sight is None else min(game.sight, outline.width + outline.height)
        searching = game.hidden or not game.mapped or bool(sight and game.collapses)
        relative = (observation or OBSERVATIONS[version]) == "relative"
        return cls(relative, sight, sight or NEARBY, game.hidden, searching, len(game.starts), outline.hazards)

    @property
    def side(self) -> int:
        return 2 * self.reach + 1

    @property
    def size(self) -> int:
        """Of a relative observation."""
        return vector_size(self.side, self.searching)

    def space(self, levels: Levels, viewers: int = 1) -> spaces.Space[Any]:
        if self.relative:
            return spaces.Box(-1, 1, (*_axis(viewers), self.size), np.float32)
        corner = np.array([levels.outline.width - 1, levels.outline.height - 1])

        def cells(*shape: int) -> spaces.Box:
            return spaces.Box(ABSENT, np.broadcast_to(corner, (*shape, 2)), dtype=np.int32)

        boxes: dict[str, spaces.Space[Any]] = {
            "view": spaces.Box(min(Mark).value, max(Mark).value, (*_axis(viewers), self.side, self.side), np.int8),
            "robot": cells(*_axis(self.robots)),
            "goal": cells(),
            "tick": spaces.Box(0, min(levels.limit, np.iinfo(np.int32).max), (1,), np.int32),
        }
        return spaces.Dict(boxes | ({"hazards": cells(self.hazards)} if self.hazards else {}))

    def blank(self, viewers: int, *games: int, hazards: int = 0) -> Seen:
        places = np.empty((*games, FIRST_ROBOT + self.robots + max(hazards, self.hazards), 2), np.int32)
        return Seen(np.empty((*games, viewers, self.side, self.side), np.int8), places)

    def name(self, seen: Seen) -> Observation:
        """The parts of an absolute observation by name. With more than one viewer, `view` has an axis for them."""
        (views, places), after = seen, FIRST_ROBOT + self.robots
        named: Observation = {
            "view": views[..., 0, :, :] if views.shape[-3] == 1 else views,
            "robot": places[..., FIRST_ROBOT, :] if self.robots == 1 else places[..., FIRST_ROBOT:after, :],
            "goal": places[..., GOAL, :],
            "tick": places[..., TICK, :1],
        }
        if self.hazards:
            named["hazards"] = places[..., after:, :]
        return named


class Senses:
    """Observes one game at a time, for up to so many `viewers`, on maps of up to so many `cells`."""

    def __init__(self, format: Format, cells: int, viewers: int) -> None:
        self.format, self._view_cache = format, new_view_cache(cells, format.side)
        self._memory = new_memory(viewers, cells, format.searching)
        self._walls: Grid | None = None

    def look(self, grid: Grid, tick: int, goal: int, robots: Indices, hazards: Opponents, viewers: Indices) -> Seen:
        """A game as seen from the cells `viewers`."""
        format = self.format
        if grid is not self._walls:
            self._walls, self._view_cache.keys[:] = grid, NOWHERE
            self._marks = np.pad(~grid.free, format.reach, constant_values=True).view(np.int8)
        seen = format.blank(len(viewers), hazards=len(hazards))
        rules = (format.sight, format.hidden, grid.width)
        _look(self._marks, self._view_cache, *rules, tick, goal, robots, hazards, viewers, *seen)
        return seen

    def describe(self, seen: Seen, rows: Sequence[int], exits: Exits, to_goal: Ticks) -> NDArray[np.float32]:
        """A relative observation for each viewer, whose own places are in `rows`. Show it every tick from 0 on."""
        assert self._walls is not None
        vectors = np.empty((len(rows), self.format.size), np.float32)
        rules = (self.format.robots, self._walls.width)
        for i, row in enumerate(rows):
            _describe(seen.views[i], seen.places, row, *rules, exits, to_goal, self._memory, i, vectors[i])
        return vectors


def _axis(count: int) -> tuple[int, ...]:
    return () if count == 1 else (count,)


@kernel
def _look(
    marks: NDArray[np.int8],
    view_cache: ViewCache,
    sight: int,
    hidden: bool,
    width: int,
    tick: int,
    goal: int,
    robots: Indices,
    hazards: Opponents,
    viewers: Indices,
    views: NDArray[np.int8],
    places: NDArray[np.int32],
) -> None:
    for i in range(len(viewers)):
        look(marks, view_cache, viewers[i], viewers[i], width, sight, views[i])
    for row in range(FIRST_ROBOT + len(robots) + len(hazards), len(places)):  # other levels have more hazards
        places[row, 0] = places[row, 1] = ABSENT
    show(sight, hidden, width, tick, goal, robots, hazards, viewers, views, places)


_describe = kernel(describe)

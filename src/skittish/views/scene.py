"""What one picture of a game shows, and how to read it from a trace."""

import functools
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from skittish.simulation.trace import Trace
from skittish.world.grid import Grid
from skittish.world.moves import Cell
from skittish.world.occupancy import OCCUPIED
from skittish.world.sight import visible_cells

Box = tuple[int, int, int, int]  # left, top, right and bottom; the last two are just outside it

TRACK_TICKS = 100  # how long an opponent's track lasts


class Scene(NamedTuple):
    """A map and what is on it. Cells come as (n, 2) arrays or lists of (x, y); any off the map are left out."""

    grid: Grid
    robots: ArrayLike = ()
    goal: Cell | None = None
    opponents: ArrayLike = ()
    obstacles: ArrayLike = ()
    route: ArrayLike = ()  # the cells that the robots plan to visit
    trails: Sequence[ArrayLike] = ()  # where each robot has been, from its start
    tracks: Sequence[ArrayLike] = ()  # where each opponent has been
    seen: NDArray[np.bool_] | None = None  # [y, x]; None if everything has been

    def on_map(self, cells: Any) -> NDArray[np.int64]:
        array = np.asarray(() if cells is None else cells, np.int64).reshape(-1, 2)
        if not len(array):
            return array
        x, y = array.view(np.uint64).T  # a negative number becomes a huge one
        return array[(x < self.grid.width) & (y < self.grid.height)]

    def cropped(self, box: Box) -> "Scene":
        left, top, right, bottom = box

        def shift(cells: Any) -> NDArray[np.int64]:
            return self.on_map(cells) - (left, top)

        return Scene(
            _cropped(self.grid, box),
            shift(self.robots),
            None if self.goal is None else (self.goal[0] - left, self.goal[1] - top),
            shift(self.opponents),
            shift(self.obstacles),
            route=shift(self.route),
            trails=list(map(shift, self.trails)),
            tracks=list(map(shift, self.tracks)),
            seen=None if self.seen is None else self.seen[top:bottom, left:right],
        )


def scenes(trace: Trace, ticks: Sequence[int]) -> Iterator[Scene]:
    """The game after each of `ticks`, which must rise."""
    hunters = np.array([kind != "obstacle" for kind in trace.kinds], np.bool_)
    seen, wanted = None if trace.sight is None else np.zeros(trace.grid.occupancy.shape, np.bool_), set(ticks)
    for tick, (grid, in_sight) in zip(range(ticks[-1] + 1), outlooks(trace), strict=False):
        if seen is not None:
            seen.ravel()[in_sight] = True
        if tick in wanted:
            plans = [
                np.reshape(decision.route, (-1, 2)) for turn in trace.decisions[tick : tick + 1] for decision in turn
            ]
            yield Scene(
                grid,
                trace.robots[tick],
                trace.goal,
                trace.hazards[tick, hunters],
                trace.hazards[tick, ~hunters],
                route=np.concatenate(plans) if plans else (),
                trails=list(trace.robots[: tick + 1].swapaxes(0, 1)),
                tracks=list(trace.hazards[max(tick - TRACK_TICKS, 0) : tick + 1, hunters].swapaxes(0, 1)),
                seen=None if seen is None else seen.copy(),
            )


def last_scene(trace: Trace) -> Scene:
    return next(scenes(trace, [trace.ticks]))


def outlooks(trace: Trace) -> Iterator[tuple[Grid, NDArray[np.int32]]]:
    """For each tick from 0: the map after any collapses, and the flat indices of the cells within a limited sight."""
    grid, in_sight = trace.grid, np.empty(0, np.int32)
    for tick, robots in enumerate(trace.robots.tolist()):
        if fallen := [cell for collapse in trace.collapses if collapse.tick == tick for cell in collapse.cells]:
            occupancy = grid.occupancy.copy()
            occupancy.ravel()[grid.check_cells(fallen)] = OCCUPIED
            grid = grid.replace(occupancy)
        if trace.sight is not None:
            in_sight = np.concatenate([visible_cells(grid.occupancy, robot, trace.sight) for robot in robots])
        yield grid, in_sight


def known_box(grid: Grid) -> Box:
    """The map without its unmapped margins, which are most of many a ROS map."""
    columns, rows = (np.asarray(~grid.unknown.all(axis=axis)) for axis in (0, 1))
    left, top, right, bottom = (int(line.argmax()) for line in (columns, rows, columns[::-1], rows[::-1]))
    return left, top, grid.width - right, grid.height - bottom


@functools.lru_cache(maxsize=4)
def _cropped(grid: Grid, box: Box) -> Grid:
    left, top, right, bottom = box
    return grid.replace(grid.occupancy[top:bottom, left:right])

"""What one picture of a game shows, and how to read it from a trace."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from skittish.dynamics.metric.bodies import Actors, Aim, Behaviour, Robots
from skittish.errors import SkittishError
from skittish.simulation.metric.scenario import DriveScenario
from skittish.views.footage import (
    AnyFootage,
    AnyTrace,
    Beliefs,
    DrawnScan,
    Numbers,
    Places,
    box_corners,
    footage_of,
    to_places,
)
from skittish.world.grid import Grid, check_grid

Crop = tuple[int, int, int, int]  # left, top, right and bottom; the last two are just outside it

WAKE_TICKS = 60  # how long an opponent's wake lasts
LARGE_METRES = 40  # across a map whose whole is too wide for bodies to show to scale
SURROUNDINGS_METRES = 8

_NO_CELLS = np.empty((0, 2), np.int64)


class Bodies(NamedTuple):
    """The radii, in cells, of the things in a scene."""

    robots: float
    opponents: Numbers
    obstacles: Numbers
    headings: Numbers | None = None  # of the robots: rad, from x toward y


class Scene(NamedTuple):
    """A map and what is on it. Cells come as (n, 2) arrays or lists of (x, y); any off the map are left out.

    They need not be whole numbers: a thing in metres stands between the centres of cells.
    """

    grid: Grid
    robots: ArrayLike = ()
    goal: ArrayLike | None = None  # one, or several
    opponents: ArrayLike = ()
    obstacles: ArrayLike = ()
    route: ArrayLike = ()  # the cells that the robots plan to visit
    trails: Sequence[ArrayLike] = ()  # where each robot has been, from its start
    wakes: Sequence[ArrayLike] = ()  # where each opponent has been of late
    seen: NDArray[np.bool_] | None = None  # [y, x]; None if everything has been
    bodies: Bodies | None = None  # None if each thing fills one cell
    rubble: Sequence[Places] = ()  # the four corners of each piece of wall that is not on the robots' map
    scan: DrawnScan | None = None  # the first robot's, as are the beliefs
    beliefs: Beliefs | None = None
    in_metres: bool = False  # whether it is to be spoken of so

    def on_map(self, cells: Any) -> NDArray[np.int64]:
        """The whole cells, of those that are on the map."""
        array = np.asarray(() if cells is None else cells).reshape(-1, 2)
        if not len(array):
            return _NO_CELLS
        whole = (np.rint(np.fmax(array, -1)) if array.dtype.kind == "f" else array).astype(np.int64, order="C")
        x, y = whole.view(np.uint64).T  # a negative number, as a NaN now is, becomes a huge one
        return whole[(x < self.grid.width) & (y < self.grid.height)]


def check_scene(scene: Scene) -> Scene:
    if not isinstance(scene, Scene):
        raise SkittishError(f"expected a Scene, such as Scene(grid, robots=[(0, 0)]), not {type(scene).__name__}")
    shape = check_grid(scene.grid, "a scene").occupancy.shape
    if scene.seen is not None and (np.shape(scene.seen) != shape or np.asarray(scene.seen).dtype != bool):
        raise SkittishError(f"seen must be an array of booleans in the map's shape {shape}, indexed [y, x]")
    return scene


def scenes(footage: AnyFootage, ticks: Sequence[int]) -> Iterator[Scene]:
    """The game after each of `ticks`, which must rise."""
    hunters, radii, headings = footage.hunters, footage.radii, footage.headings
    seen = np.zeros(footage.trace.grid.occupancy.shape, np.bool_) if footage.fogged else None
    wanted = set(ticks)
    for tick, (grid, in_sight) in zip(range(ticks[-1] + 1), footage.in_sight_by_tick(), strict=False):
        if seen is not None:
            seen.ravel()[in_sight] = True
        if tick in wanted:
            latest = min(tick, footage.trace.ticks - 1)  # at the end, what the robots last sensed and believed stands
            turn = footage.trace.decisions[latest] if latest >= 0 else ()
            bodies = Bodies(
                footage.radius, radii[hunters], radii[~hunters], None if headings is None else headings[tick]
            )
            yield Scene(
                grid,
                footage.robots[tick],
                [goal.at for goal in footage.goals if goal.reached is None or tick < goal.reached],
                footage.hazards[tick, hunters],
                footage.hazards[tick, ~hunters],
                route=np.concatenate([footage.plan(decision) for decision in turn]) if latest == tick else (),
                trails=list(footage.robots[: tick + 1].swapaxes(0, 1)),
                wakes=list(footage.hazards[max(tick - WAKE_TICKS, 0) : tick + 1, hunters].swapaxes(0, 1)),
                seen=None if seen is None else seen.copy(),
                bodies=bodies if footage.radius else None,
                rubble=[heap.corners for heap in footage.rubble if heap.tick <= tick],
                scan=footage.scan(latest, 0),
                beliefs=footage.beliefs(turn[:1])[1],
                in_metres=footage.in_metres,
            )


def last_scene(trace: AnyTrace) -> Scene:
    return next(scenes(footage_of(trace), [trace.ticks]))


def drive_scene(scenario: DriveScenario, robots: Robots, actors: Actors) -> Scene:
    """A game in metres as it stands, from the `robots` and `actors` of its simulator."""
    grid = scenario.grid
    hunters = np.array([Behaviour(Aim(aim)).hunts for aim in actors["aim"]], np.bool_)
    ours, theirs = (to_places(grid, np.column_stack((each["at"].real, each["at"].imag))) for each in (robots, actors))
    radius, radii = scenario.chassis.radius / grid.resolution, actors["radius"] / grid.resolution
    return Scene(
        grid,
        ours,
        None if scenario.goal is None else to_places(grid, scenario.goal[:2]),
        theirs[hunters],
        theirs[~hunters],
        bodies=Bodies(radius, radii[hunters], radii[~hunters], grid.origin[2] - robots["heading"]),
        rubble=[box_corners(grid, box) for box in scenario.clutter],
        in_metres=True,
    )


def action_box(games: Sequence[AnyFootage]) -> Crop:
    """What to show of games on one map: all of it or, on a large one in metres, the part round the robots' ways."""
    grid = games[0].trace.grid
    whole = np.reshape(known_box(grid), (2, 2))
    if games[0].in_metres and (whole[1] - whole[0]).max() * grid.resolution > LARGE_METRES:
        places = np.vstack([part for game in games for part in (*game.robots, *(goal.at for goal in game.goals))])
        margin = SURROUNDINGS_METRES / grid.resolution
        whole = np.clip([places.min(axis=0) - margin, places.max(axis=0) + margin + 1], *whole)
    left, top, right, bottom = map(int, whole.ravel())
    return left, top, right, bottom


def known_box(grid: Grid) -> Crop:
    """The map without its unmapped margins, which are most of many a ROS map."""
    columns, rows = (np.asarray(~grid.unknown.all(axis=axis)) for axis in (0, 1))
    left, top, right, bottom = (int(line.argmax()) for line in (columns, rows, columns[::-1], rows[::-1]))
    return left, top, grid.width - right, grid.height - bottom

"""Where to go, and what it costs to get there from anywhere near the robot."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from skittish.driving.costs import CostToGo
from skittish.driving.mapping import Floor
from skittish.driving.terrain import Disc, Terrain
from skittish.dynamics.chassis import Chassis
from skittish.errors import SkittishError
from skittish.navigators.registry import NavigatorSpec
from skittish.world.grid import Grid, Point
from skittish.world.occupancy import FREE
from skittish.world.raster import Points, Raster

LEVEL = Raster(np.zeros((2, 2), np.float32), 0j, 1 + 0j)  # the cost to go when there is nowhere to go


class Movers(NamedTuple):
    """What routes need to know of movers."""

    at: Points
    radius: NDArray[np.float64]  # m
    hostility: NDArray[np.float64]  # 0 to 1
    still: NDArray[np.float64]  # seconds for which each has stood still


NOBODY = Movers(np.empty(0, complex), np.empty(0), np.empty(0), np.empty(0))


class Guidance(NamedTuple):
    mode: str  # `travel`, `explore`, `patrol`; or, with no target, `survive`, `no-route` or `wait`
    cost_to_go: Raster = LEVEL  # m. It jumps inside walls, and in gaps that are too narrow
    target: complex | None = None
    halts: bool = True  # whether to come to rest at the target


class RouteSettings(NamedTuple):
    standing: float = 1.0  # s for which a mover must have stood still before routes go round it
    sway: float = 0.2  # m that it may seem to shift, and still be taken to stand in the same place
    memory: float = 30.0  # s for which it is taken to stand there, once out of sight


ROUTES = RouteSettings()


class Router:
    def __init__(self, floor: Floor, chassis: Chassis) -> None:
        self._terrain, self._chassis = Terrain(floor, chassis), chassis
        self._costs = CostToGo(self._terrain)
        self._goal: Point | None = None
        self._standing: dict[Disc, float] = {}  # when each was last seen

    @property
    def goal(self) -> Point | None:
        """Where to go, if anywhere. It must be on the map and clear of its walls, but need not have been seen."""
        return self._goal

    @goal.setter
    def goal(self, point: Point | None) -> None:
        room = self._chassis.radius + 0.75 * self._chassis.margin
        target = None if point is None else check_goal(self._terrain.floor.grid, point, room)
        if target != self._costs.target:
            self._costs.head_for(target)
        self._goal = point

    def guide(self, now: float, at: complex, movers: Movers = NOBODY, lidar_range: float = 0.0) -> Guidance:
        """Do one step's work, for a robot on the map. Routes cross the unknown only with a `lidar_range` above 0."""
        self._terrain.follow(hopeful=lidar_range > 0)
        self._note_standing(now, movers)
        self._costs.update(at)
        if self._goal is None:
            return Guidance("survive")
        if (field := self._costs.field) is None:
            return Guidance("wait")
        return Guidance("travel", field.raster, self._costs.target) if field.leads_from(at) else Guidance("no-route")

    def path(self, at: complex) -> Points:
        """The whole way to the target; empty if there is none."""
        return self._costs.way_from(at)

    def _note_standing(self, now: float, movers: Movers) -> None:
        """One that goes out of sight is remembered, or the robot would turn back to its door again and again."""
        fresh, standing = movers.still >= ROUTES.standing, {}
        for (centre, radius), seen in self._standing.items():
            away = abs(movers.at - centre)
            if (there := fresh & (away < ROUTES.sway)).any():
                standing[centre, radius], fresh = now, fresh & ~there
            elif abs(now - seen) < ROUTES.memory and not (away < radius + ROUTES.sway).any():
                standing[centre, radius] = seen
        discs = zip(movers.at[fresh].tolist(), movers.radius[fresh].tolist(), strict=True)
        self._standing = standing | dict.fromkeys(discs, now)
        self._terrain.obstruct(frozenset(self._standing))


def make_router(
    floor: Floor, chassis: Chassis, navigator: NavigatorSpec = "skittish", cell_size: float | None = None, seed: int = 0
) -> Router:
    return Router(floor, chassis)


def check_goal(grid: Grid, goal: Point, room: float) -> complex:
    """The goal as a point. Raises unless it is on the map, with so much room from the walls and from the map's edge."""
    column, row = grid.to_cell(goal, "goal")
    point, cells = complex(float(goal[0]), float(goal[1])), math.ceil(room / grid.resolution)
    x, y = grid.to_world((column, row))
    within = (point - complex(x, y)) * np.exp(-1j * grid.origin[2]) / grid.resolution
    up, right = np.mgrid[-cells : cells + 1, -cells : cells + 1]
    rows, columns = row - up, column + right
    off_map = (rows < 0) | (rows >= grid.height) | (columns < 0) | (columns >= grid.width)
    walls = off_map | (grid.occupancy[rows % grid.height, columns % grid.width] > FREE)
    gaps = np.hypot((abs(right - within.real) - 0.5).clip(0), (abs(up - within.imag) - 0.5).clip(0))
    if (gaps[walls] * grid.resolution < room - 1e-9).any():
        raise SkittishError(f"goal ({goal[0]}, {goal[1]}) m is within {room:g} m of a wall or of the map's edge")
    return point

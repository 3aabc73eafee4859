"""Chooses what leads the robot: its goal, its boredom, or a grid navigator."""

import functools
import math
from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any

import numpy as np

from skittish.driving.mapping import Floor
from skittish.driving.routing.costs import CostToGo
from skittish.driving.routing.coverage import Coverage
from skittish.driving.routing.guidance import NOBODY, Guidance, Movers
from skittish.driving.routing.leader import Leader
from skittish.driving.routing.search import Search
from skittish.driving.routing.settings import SearchSettings
from skittish.driving.routing.standing import Standing
from skittish.driving.routing.terrain import Terrain
from skittish.driving.routing.tours import Ranges, Way
from skittish.dynamics.chassis import Chassis
from skittish.errors import SkittishError, check_count, check_number, unknown_name
from skittish.exploration.explorer import ASSUMED_SIGHT
from skittish.navigators.registry import NavigatorSpec, make_navigator
from skittish.world.grid import Grid, Point
from skittish.world.occupancy import FREE
from skittish.world.raster import Points

_SILENCE = 2.0  # s without a step after which no search is left to a teammate
_LEAST_SIGHT = 0.5  # m; less would not reach a waypoint that is passed
_MOST_SIGHT = 12.0  # m; more would slow a step
_SETTINGS = "sight", "patrol"  # of those that a grid navigator takes, the ones that our own router does too


class Router(ABC):
    """What all routers do: follow the floor, note who stands where, and keep in touch with teammates."""

    def __init__(self, floor: Floor, chassis: Chassis) -> None:
        self._terrain, self._chassis = Terrain(floor, chassis), chassis
        self._goal: Point | None = None
        self._standing = Standing()
        self._search: Search | None = None
        self._team = [self]
        self._at, self._time = 0j, -math.inf  # of the last step

    @property
    def floor(self) -> Floor:
        return self._terrain.floor

    @property
    def goal(self) -> Point | None:
        """Where to go, if anywhere. It must be on the map and clear of its walls, but need not have been seen."""
        return self._goal

    @goal.setter
    def goal(self, point: Point | None) -> None:
        room = self._chassis.radius + 0.75 * self._chassis.margin
        target = None if point is None else check_goal(self.floor.grid, point, room)
        self._terrain.follow(self._terrain.hopeful)
        self._head_for(target)
        self._goal = point

    def guide(self, now: float, at: complex, movers: Movers = NOBODY, lidar_range: float = 0.0) -> Guidance:
        """Do one step's work, for a robot on the map. Routes cross the unknown only with a `lidar_range` above 0."""
        self._at, self._time = at, now
        self._terrain.follow(hopeful=lidar_range > 0)
        self._standing.note(now, movers)
        self._terrain.obstruct(self._standing.discs)
        return self._lead(now, at, movers, float(lidar_range))

    @abstractmethod
    def path(self, at: complex) -> Points:
        """The whole way that is planned; empty if there is none."""

    def share(self, other: "Router") -> None:
        """Join another's team and its floor, together with any who share with this one already."""
        if other._team is not self._team:
            other.floor.absorb(self.floor)
            team = self._team + other._team
            for router in team:
                router._team, router._terrain.floor = team, other.floor
            searches = [router._search for router in team if router._search]
            for search in searches:
                search.join(searches[-1])

    def teammates(self) -> dict[complex, float]:
        """Where each of the others was at its last step, however long ago, and its radius."""
        return {
            other._at: other._chassis.radius for other in self._team if other is not self and other._time > -math.inf
        }

    @abstractmethod
    def _head_for(self, target: complex | None) -> None: ...

    @abstractmethod
    def _lead(self, now: float, at: complex, movers: Movers, lidar_range: float) -> Guidance: ...

    def _claims(self, now: float) -> list[Way]:
        """Where each of the others is, and what it is about to search."""
        active = (other for other in self._team if other is not self and abs(now - other._time) < _SILENCE)
        return [[other._at, *other._search.claim] for other in active if other._search]


class OwnRouter(Router):
    """Takes the best way to a goal, in metres. With none, it explores and patrols."""

    _search: Search

    def __init__(
        self,
        floor: Floor,
        chassis: Chassis,
        cell_size: float,
        sight: int | None,
        coverage: Coverage,
        settings: SearchSettings,
    ) -> None:
        super().__init__(floor, chassis)
        self._costs, self._search = CostToGo(self._terrain), Search(self._terrain, coverage, settings)
        self._sight = min(max((sight or ASSUMED_SIGHT) * cell_size, _LEAST_SIGHT), _MOST_SIGHT)
        self._inspection = settings.inspection if sight is None else 0.0

    def path(self, at: complex) -> Points:
        return self._search.way_from(at) if self._goal is None else self._costs.way_from(at)

    def _head_for(self, target: complex | None) -> None:
        if target != self._costs.target:
            self._costs.head_for(target)
            self._search.drop()

    def _lead(self, now: float, at: complex, movers: Movers, lidar_range: float) -> Guidance:
        if self._goal is None:
            ranges = Ranges(min(self._inspection, lidar_range) or self._sight, lidar_range)
            return self._search.guide(now, at, ranges, self._claims(now))
        self._costs.update(at)
        if (field := self._costs.field) is not None and field.leads_from(at):
            return Guidance("travel", field.raster, self._costs.target)
        return Guidance("no-route" if self._costs.is_settled else "wait")


class GridRouter(Router):
    """Goes where a grid navigator does."""

    def __init__(self, floor: Floor, chassis: Chassis, cell_size: float, new_navigator: Callable[..., Any]) -> None:
        super().__init__(floor, chassis)
        self._leader = Leader(self._terrain, chassis, cell_size, new_navigator)

    def path(self, at: complex) -> Points:
        return self._leader.way_from(at)

    def _head_for(self, target: complex | None) -> None:
        self._leader.head_for(target)

    def _lead(self, now: float, at: complex, movers: Movers, lidar_range: float) -> Guidance:
        return self._leader.guide(now, at, movers)


def make_router(
    floor: Floor,
    chassis: Chassis,
    navigator: NavigatorSpec = "skittish",
    cell_size: float | None = None,
    seed: int = 0,
    tuning: SearchSettings = SearchSettings(),  # noqa: B008
    **settings: Any,
) -> Router:
    """`settings` are those of a grid navigator; or else `sight`, in cells of `cell_size`, and `patrol`."""
    size = chassis.radius + chassis.margin if cell_size is None else check_number("cell_size", cell_size, above=True)
    settings = {key: value for key, value in settings.items() if value is not None or key not in _SETTINGS}
    if navigator != "skittish":
        return GridRouter(floor, chassis, size, functools.partial(make_navigator, navigator, seed=seed, **settings))
    for key in settings.keys() - _SETTINGS:
        raise unknown_name("setting", key, (*_SETTINGS, "those that help(sk.Driver) names"))
    sight = check_count("sight", settings["sight"], 1) if "sight" in settings else None
    coverage = Coverage(floor, settings.get("patrol", "steady"), seed)
    return OwnRouter(floor, chassis, size, sight, coverage, tuning)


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

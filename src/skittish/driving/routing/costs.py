"""The cost to go to one target, kept up to date round a robot for a counted amount of work."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from skittish.driving.routing.marching import Nodes, Wave, descend, extend, walled
from skittish.driving.routing.terrain import TERRAIN, Terrain, Window
from skittish.world.occupancy import FREE
from skittish.world.raster import Points, Raster

NO_WAY: Points = np.empty(0, np.complex128)


class CostSettings(NamedTuple):
    """Work is counted in nodes, each of which takes some 20 ns."""

    reach: float = 15.0  # m round the robot in which the field holds
    slack: float = 3.0  # m that the robot may go before the field is centred on it again
    usual_work: int = 3000  # a step, on average, for following changes that do not block the way
    hurry: float = 8.0  # times as much, for changes that do
    most_work: int = 250_000  # in one step, on the whole map
    surprise: float = 2.0  # m by which changes near the robot alter its cost before the whole map is done again
    rise: float = 3.0  # m of cost for each metre away from drivable ground
    waypoint_reach: float = 9.0  # m round a waypoint in which its field holds
    waypoint_life: float = 0.5  # s for which that field is kept while the floor changes


COSTS = CostSettings()


class Field(NamedTuple):
    """Costs over a window of the terrain."""

    raster: Raster
    ceiling: float  # m; costs reach it only where there is no way

    def leads_from(self, at: complex) -> bool:
        costs, corner, step = self.raster
        spot = (at - corner) / step
        row, column = round(spot.imag), round(spot.real)
        return 0 <= row < costs.shape[0] and 0 <= column < costs.shape[1] and costs[row, column] < self.ceiling

    def way_from(self, at: complex) -> Points:
        """Down to the target, or to the window's edge."""
        costs, corner, step = self.raster
        if not self.leads_from(at):
            return NO_WAY
        return corner + step * descend(costs, (at - corner) / step, int(2 * self.ceiling / abs(step)))


class CostToGo:
    """Marches over a window round the robot. Beyond that it relies on a wave over the whole map, which is spread over
    several steps, and is repeated only if the window shows it to be badly out.

    Attributes:
        field: None until there is a target and its first field is ready.
    """

    def __init__(self, terrain: Terrain, settings: CostSettings = COSTS) -> None:
        self._terrain, self._settings = terrain, settings
        self._spent, self._earned = 0, 0  # work, on the last look at the window and in the steps since
        self._tolls, self._basis = terrain.tolls, (terrain.floor.grid, terrain.hopeful)
        self._centre, self._version, self._far_version = 0j, 0, 0
        self._swath, self._walls, self._obstacles = np.empty(0, np.intp), 0, terrain.obstacles
        self.head_for(None)

    def head_for(self, target: complex | None) -> None:
        self.target = target
        self.field: Field | None = None
        self._far: Wave | None = None
        self._pending = False  # whether the wave over the whole map is under way

    def update(self, at: complex) -> None:
        """Do one step's work."""
        terrain, settings = self._terrain, self._settings
        self._earned += settings.usual_work
        if self.target is None:
            return
        (grid, hopeful), self._basis = self._basis, (terrain.floor.grid, terrain.hopeful)
        remapped = grid is not terrain.floor.grid or hopeful != terrain.hopeful
        if terrain.tolls is not self._tolls or hopeful != terrain.hopeful:
            self._tolls, self._far, self._pending, self._swath = terrain.tolls, None, False, self._swath[:0]
        elif remapped and not self._pending and terrain.floor.version != self._far_version:
            self._far = None
        if self._pending:
            self._march_far(at, self.target)
        elif self.field is None or remapped or self._strayed(at):
            self._march_near(at, self.target)
        elif self._earned >= self._spent or (self._earned * settings.hurry >= self._spent and self._blocked()):
            surveyed = terrain.refresh(self._window(at))
            self._spent, self._earned = 0, 0
            self._obstacles = terrain.obstacles
            if terrain.version != self._version:
                self._march_near(at, self.target)
            self._spent += surveyed

    def way_from(self, at: complex) -> Points:
        """All the way to the target, if there is one."""
        terrain = self._terrain
        if self.field is None or self.target is None or not len(way := self.field.way_from(at)):
            return NO_WAY
        if self._far is not None and not self._pending and abs(way[-1] - self.target) > 3 * terrain.spacing:
            most = int(2 * self.field.ceiling / terrain.spacing)
            way = np.append(way, terrain.corner + terrain.step * descend(self._far.costs, terrain.spot(way[-1]), most))
        return np.append(way, self.target)

    def _window(self, at: complex) -> Window:
        terrain, reach = self._terrain, self._settings.reach + self._settings.slack
        return terrain.whole if self._fits() else terrain.window(at, reach)

    def _fits(self) -> bool:
        """Whether the whole map is no more than a window."""
        return self._tolls.size <= (2 * (self._settings.reach + self._settings.slack) / self._terrain.spacing) ** 2

    def _strayed(self, at: complex) -> bool:
        return abs(at - self._centre) > self._settings.slack and not self._fits()

    def _blocked(self) -> bool:
        return self._count_walls() > self._walls or self._terrain.obstacles != self._obstacles

    def _count_walls(self) -> int:
        return int(np.count_nonzero(self._terrain.floor.cells.take(self._swath) > FREE))

    def _march_near(self, at: complex, target: complex) -> None:
        terrain, window = self._terrain, self._window(at)
        surveyed = terrain.refresh(window)
        wave = march(terrain, window, target, None if self._far is None else self._far.costs[window])
        self._spent, self._earned = surveyed + wave.advance() + wave.costs.size // 2, 0
        if self._pending or self._fits() or self._agrees(_least_near(terrain, at, wave.costs, window), at):
            self.field, self._pending = finish(terrain, window, wave.costs, self._settings), False
            self._centre, self._version = at, terrain.version
            self._swath = _swath(terrain, self.field.way_from(at))
            self._walls = self._count_walls()
        else:
            self._far, self._pending = None, True

    def _agrees(self, cost: float, at: complex) -> bool:
        """Whether the window's cost for the robot can be trusted, with what is known of the rest of the map."""
        if cost <= self._settings.reach or self._far is None:  # no way that leaves the window is shorter than its reach
            return cost <= self._settings.reach
        expected = _least_near(self._terrain, at, self._far.costs, self._terrain.whole)
        if cost == expected == math.inf:
            return self._far.level == math.inf and self._far_version == self._terrain.floor.version
        return abs(cost - expected) < self._settings.surprise

    def _march_far(self, at: complex, target: complex) -> None:
        terrain, work = self._terrain, self._settings.most_work
        if self._far is None:
            if terrain.refresh(terrain.whole, work) < work / 2:
                self._far = Wave(terrain.tolls, terrain.spacing, *_seeds(terrain, terrain.whole, target))
                self._far_version = terrain.floor.version
        else:
            done = 0
            while done < work and self._far.level < self._far_enough(at, self._far):
                done += self._far.advance(min(work - done, work / 8))
            if done < work / 2:
                self._march_near(at, target)

    def _far_enough(self, at: complex, wave: Wave) -> float:
        return _least_near(self._terrain, at, wave.costs, self._terrain.whole) + self._settings.reach


class Pursuit:
    """The cost to go to a waypoint that is near, and soon replaced.

    Attributes:
        field: None if it has no way there.
    """

    def __init__(self, terrain: Terrain, settings: CostSettings = COSTS) -> None:
        self._terrain, self._settings = terrain, settings
        self.field: Field | None = None
        self.target, self._time, self._version = complex(math.inf), 0.0, 0

    def follow(self, now: float, at: complex, target: complex) -> Field | None:
        terrain, settings = self._terrain, self._settings
        if target != self.target or not 0 <= now - self._time < settings.waypoint_life:
            window = terrain.window(target, max(settings.waypoint_reach, 2 * min(abs(target - at), settings.reach)))
            terrain.refresh(window)
            if target != self.target or terrain.version != self._version or self.field is None:
                (wave := march(terrain, window, target)).advance()
                self.field = finish(terrain, window, wave.costs, settings)
            self.target, self._time, self._version = target, now, terrain.version
            self.field = self.field if self.field is not None and self.field.leads_from(at) else None
        return self.field


def load_kernels(terrain: Terrain) -> None:
    """So that no step waits for them."""
    corner = terrain.window(terrain.corner, 0.0)
    (wave := march(terrain, corner, terrain.corner)).advance()
    descend(finish(terrain, corner, wave.costs, COSTS).raster.values, 0j, 1)


def march(terrain: Terrain, window: Window, target: complex, beyond: Nodes | None = None) -> Wave:
    """A wave in a window, from a target and from what the costs `beyond` say along the window's edge."""
    tolls = walled(terrain.tolls[window])
    seeds, costs = _seeds(terrain, window, target)
    if beyond is not None:
        known = np.full(tolls.shape, np.inf, np.float32)
        for edge in (np.s_[1], np.s_[-2], np.s_[:, 1], np.s_[:, -2]):
            known[edge] = beyond[edge]
        known.ravel()[seeds] = costs
        seeds = np.flatnonzero(known + tolls < np.inf)
        costs = known.ravel()[seeds]
    return Wave(tolls, terrain.spacing, seeds, costs)


def finish(terrain: Terrain, window: Window, costs: Nodes, settings: CostSettings) -> Field:
    """Make a field of a finished wave's costs."""
    spacing, needed, (rows, columns) = terrain.spacing, terrain.needed, window
    room = terrain.room[window].copy()
    room[[0, -1]] = room[:, [0, -1]] = 0
    levels = needed + spacing, needed, needed - 0.71 * spacing, 0.51 * spacing, 0.0  # a wall is beside a node
    ceiling = extend(costs, room, levels, settings.rise * spacing, math.ceil(TERRAIN.depth / spacing))
    corner = terrain.corner + terrain.step * complex(columns.start, rows.start)
    return Field(Raster(costs, corner, terrain.step), ceiling)


def _seeds(terrain: Terrain, window: Window, target: complex) -> tuple[NDArray[np.intp], NDArray[np.floating]]:
    """The drivable nodes beside a target, as flat indices in a window whose edge they keep off; and their costs."""
    near, (rows, columns) = terrain.window(target, 1.5 * terrain.spacing), window
    away = abs(terrain.points(near) - target) / terrain.spacing
    up, right = np.nonzero((away < 1.5) & (terrain.tolls[near] < np.inf))
    costs = away[up, right] * terrain.tolls[near][up, right]
    up, right = up + near[0].start - rows.start, right + near[1].start - columns.start
    height, width = rows.stop - rows.start, columns.stop - columns.start
    inside = (up > 0) & (up < height - 1) & (right > 0) & (right < width - 1)
    return (up * width + right)[inside], costs[inside]


def _least_near(terrain: Terrain, at: complex, costs: Nodes, window: Window) -> float:
    """The least of a window's costs under a body, whose centre need not be on drivable ground."""
    near = terrain.window(at, terrain.clearance / 2)
    rows, columns = (slice(a.start - b.start, a.stop - b.start) for a, b in zip(near, window, strict=True))
    return float(costs[rows, columns].min(initial=np.inf))


def _swath(terrain: Terrain, way: Points) -> NDArray[np.intp]:
    """Flat indices of the floor's cells that a body sweeps along a way; enough of them to notice a new wall."""
    floor, strides = terrain.floor, np.diff(way)
    across = 1j * terrain.clearance / terrain.spacing * np.linspace(-1, 1, 7)
    offsets = (across + np.array([[0.0], [0.5]])).ravel()
    spots = ((way[:-1, None] + strides[:, None] * offsets).ravel() - floor.corner) / floor.step
    return np.asarray(np.ravel_multi_index((spots.imag.astype(int), spots.real.astype(int)), floor.cells.shape, "clip"))

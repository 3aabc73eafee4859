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
    most_work: int = 300_000  # in one step, on the whole map
    surprise: float = 2.0  # m by which changes near the robot alter its cost before the whole map is done again
    far_stride: int = 3  # nodes from one point of a path to the next, beyond the window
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


class Flood:
    """A wave over the whole map from one point, a slice at a time. It surveys the terrain only as far as it gets."""

    def __init__(self, terrain: Terrain, origin: complex, fence: float = math.inf) -> None:
        self._terrain, self._origin, self._radius = terrain, origin, COSTS.reach
        terrain.refresh(terrain.window(origin, 2 * terrain.spacing))
        self.wave = Wave(terrain.tolls, terrain.spacing, *_seeds(terrain, terrain.whole, origin), fence)

    def advance(self, work: float, until: float = math.inf) -> float:
        """Do about so much work, or settle all that costs less than `until`. Returns the work that is left."""
        terrain, wave = self._terrain, self.wave
        while work > 0 and wave.level < until:
            if wave.level >= self._radius:
                self._radius = 1.5 * wave.level
            work -= terrain.refresh(terrain.window(self._origin, self._radius + 1), work)
            work -= wave.advance(work, min(self._radius, until))
        return work


class CostToGo:
    """Marches over a window round the robot. Beyond that it relies on a flood of the whole map, which is repeated only
    for a new map, or if the window shows it to be badly out. The last one serves until the next is ready.

    Attributes:
        field: None until there is a target and a step has been taken.
    """

    def __init__(self, terrain: Terrain) -> None:
        self._terrain = terrain
        self._spent, self._earned = 0, 0  # work, on the last look at the window and in the steps since
        self._grid, self._hopeful, self._tolls = terrain.floor.grid, terrain.hopeful, terrain.tolls
        self._centre, self._version = 0j, 0  # of the window and the terrain, at the last march
        self._swath, self._walls = np.empty(0, np.intp), 0  # the cells along the way, and how many of them were walls
        self._obstacles = terrain.obstacles
        self.head_for(None)

    @property
    def is_settled(self) -> bool:
        """Whether a field that leads nowhere means that there is no way, as far as is known."""
        return not self._flooding or self._hopeless

    def head_for(self, target: complex | None) -> None:
        self.target = target
        self.field: Field | None = None
        self._far: Raster | None = None
        self._flood: Flood | None = None
        self._flooding = False
        self._flooded = -1  # the floor's version when the last flood began
        self._hopeless = False  # whether it ended without reaching the robot
        self._way = NO_WAY  # the last that there was, in the window
        self._tail = NO_WAY  # the last way from the window's edge that was asked for

    def update(self, at: complex) -> None:
        """Do one step's work."""
        terrain = self._terrain
        self._earned += COSTS.usual_work
        if self.target is None:
            return
        relaid = terrain.tolls is not self._tolls or terrain.hopeful != self._hopeful
        remapped = relaid or terrain.floor.grid is not self._grid
        self._grid, self._hopeful, self._tolls = terrain.floor.grid, terrain.hopeful, terrain.tolls
        if relaid:
            self._flood, self._flooded = None, -1
        if self.field is None or remapped or self._strayed(at) or self._flood_is_done(at, self.target):
            self._march(at, self.target, remapped)
        elif self._earned >= self._spent or (self._earned * COSTS.hurry >= self._spent and self._blocked()):
            surveyed = terrain.refresh(self._window(at))
            self._spent, self._earned = 0, 0
            self._obstacles = terrain.obstacles
            if terrain.version != self._version:
                self._march(at, self.target, remapped)
            self._spent += surveyed

    def way_from(self, at: complex) -> Points:
        """All the way to the target, if there is one."""
        if self.field is None or self.target is None or not len(way := self.field.way_from(at)):
            return NO_WAY
        if self._far is None or abs(way[-1] - self.target) < 3 * self._terrain.spacing:
            return np.append(way, self.target)
        if not len(self._tail) or abs(self._tail[0] - way[-1]) > self._terrain.spacing:
            onward = Field(self._far, self.field.ceiling).way_from(way[-1])
            self._tail = np.append(onward[:: COSTS.far_stride], self.target)
        return np.append(way, self._tail)

    def _window(self, at: complex) -> Window:
        terrain, reach = self._terrain, COSTS.reach + COSTS.slack
        return terrain.whole if self._fits() else terrain.window(at, reach)

    def _fits(self) -> bool:
        """Whether the whole map is no more than a window."""
        return self._tolls.size <= (2 * (COSTS.reach + COSTS.slack) / self._terrain.spacing) ** 2

    def _strayed(self, at: complex) -> bool:
        return abs(at - self._centre) > COSTS.slack and not self._fits()

    def _blocked(self) -> bool:
        return self._count_walls() > self._walls or self._terrain.obstacles != self._obstacles

    def _count_walls(self) -> int:
        return int(np.count_nonzero(self._terrain.floor.cells.take(self._swath) > FREE))

    def _flood_is_done(self, at: complex, target: complex) -> bool:
        """Carry on with it. It is done once it is well past the robot, in a step that has work to spare."""
        terrain = self._terrain
        if not self._flooding:
            return False
        if self._flood is None:  # setting it up is a step's work
            self._flood, self._flooded = Flood(terrain, target), terrain.floor.version
            return False
        wave = self._flood.wave
        far, work = Raster(wave.costs, terrain.corner, terrain.step), float(COSTS.most_work)
        while work > 0 and wave.level < (enough := self._cost_under(far, at) + COSTS.reach):
            work = self._flood.advance(work, min(enough, wave.level + COSTS.reach))
        if work > COSTS.most_work / 2:
            self._far, self._flood, self._flooding, self._tail = far, None, False, NO_WAY
            self._hopeless = self._cost_under(far, at) == math.inf
        return not self._flooding

    def _march(self, at: complex, target: complex, remapped: bool) -> None:
        terrain, window = self._terrain, self._window(at)
        surveyed = terrain.refresh(window)
        self._far = None if self._fits() else self._far
        wave = march(terrain, window, target, self._far)
        self._spent, self._earned = surveyed + wave.advance() + wave.costs.size // 2, 0
        cost = self._cost_under(Raster(wave.costs, terrain.corner_of(window), terrain.step), at)
        self.field, self._centre, self._version = finish(terrain, window, wave.costs), at, terrain.version
        if len(way := self.field.way_from(at)):
            self._way = way
        self._swath = _swath(terrain, self._way)
        self._walls = self._count_walls()
        if self._fits() or cost <= COSTS.reach:  # no way that leaves the window is shorter than its reach
            self._flood, self._flooding = None, False
        else:
            self._flooding = self._flooding or self._is_outdated(cost, at, remapped)

    def _is_outdated(self, cost: float, at: complex, remapped: bool) -> bool:
        """Whether what is known of the rest of the map will not do, given the window's cost for the robot."""
        if self._far is None:
            return True
        expected, changed = self._cost_under(self._far, at), self._flooded != self._terrain.floor.version
        if cost == expected == math.inf:
            return changed
        return (changed and remapped) or abs(cost - expected) > COSTS.surprise

    def _cost_under(self, costs: Raster, at: complex) -> float:
        """At the drivable node that is nearest to the robot, which may be in a tight spot."""
        foothold = self._terrain.foothold(at)
        return math.inf if foothold is None else float(_nearest(costs, np.array([foothold]))[0])


class CostToWaypoint:
    """The cost to go to a waypoint that is near, and soon replaced.

    Attributes:
        field: None if it has no way there.
    """

    def __init__(self, terrain: Terrain) -> None:
        self._terrain = terrain
        self.field: Field | None = None
        self.target, self._time, self._version = complex(math.inf), 0.0, 0

    def follow(self, now: float, at: complex, target: complex) -> Field | None:
        terrain = self._terrain
        if target != self.target or not 0 <= now - self._time < COSTS.waypoint_life:
            window = terrain.window(target, max(COSTS.waypoint_reach, 2 * min(abs(target - at), COSTS.reach)))
            terrain.refresh(window)
            if target != self.target or terrain.version != self._version or self.field is None:
                (wave := march(terrain, window, target)).advance()
                self.field = finish(terrain, window, wave.costs)
            self.target, self._time, self._version = target, now, terrain.version
            self.field = self.field if self.field is not None and self.field.leads_from(at) else None
        return self.field


def march(terrain: Terrain, window: Window, target: complex, beyond: Raster | None = None) -> Wave:
    """A wave in a window, from a target and from what the costs `beyond` say along the window's edge."""
    tolls = walled(terrain.tolls[window])
    seeds, costs = _seeds(terrain, window, target)
    if beyond is not None:
        known = np.full(tolls.shape, np.inf, np.float32)
        across, up = (terrain.step * np.arange(side) for side in tolls.shape[::-1])
        for side in (1, -2):
            known[side] = _nearest(beyond, terrain.corner_of(window) + across + 1j * up[side])
            known[:, side] = _nearest(beyond, terrain.corner_of(window) + across[side] + 1j * up)
        known.ravel()[seeds] = costs
        seeds = np.flatnonzero(known + tolls < np.inf)
        costs = known.ravel()[seeds]
    return Wave(tolls, terrain.spacing, seeds, costs)


def finish(terrain: Terrain, window: Window, costs: Nodes) -> Field:
    """Make a field of a finished wave's costs."""
    spacing, needed = terrain.spacing, terrain.needed
    room = terrain.room[window].copy()
    room[[0, -1]] = room[:, [0, -1]] = 0
    levels = needed + spacing, needed, needed - 0.71 * spacing, 0.51 * spacing, 0.0  # a wall is beside a node
    ceiling = extend(costs, room, levels, COSTS.rise * spacing, math.ceil(TERRAIN.depth / spacing))
    return Field(Raster(costs, terrain.corner_of(window), terrain.step), ceiling)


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


def _nearest(costs: Raster, points: Points) -> Nodes:
    """The costs at the nearest nodes."""
    spots = (points - costs.corner) / costs.step + (0.5 + 0.5j)
    nodes = np.ravel_multi_index((spots.imag.astype(int), spots.real.astype(int)), costs.values.shape, "clip")
    return costs.values.take(nodes)


def _swath(terrain: Terrain, way: Points) -> NDArray[np.intp]:
    """Flat indices of the floor's cells that a body sweeps along a way; enough of them to notice a new wall."""
    floor, strides = terrain.floor, np.diff(way)
    across = 1j * terrain.clearance / terrain.spacing * np.linspace(-1, 1, 7)
    offsets = (across + np.array([[0.0], [0.5]])).ravel()
    spots = ((way[:-1, None] + strides[:, None] * offsets).ravel() - floor.corner) / floor.step
    return np.asarray(np.ravel_multi_index((spots.imag.astype(int), spots.real.astype(int)), floor.cells.shape, "clip"))

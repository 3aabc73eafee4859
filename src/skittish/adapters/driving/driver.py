"""The driver: checks what a robot senses, and answers with a velocity."""

import functools
import inspect
import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from skittish.adapters.driving.floor import Floor, Points, Scan
from skittish.adapters.driving.guide import NO_PATH, Guide, Plan
from skittish.adapters.driving.steering import aim, safest
from skittish.dynamics.chassis import STILL, Chassis, Pose, Velocity, approach, coast, pursue
from skittish.errors import SkittishError, check_number
from skittish.navigators.registry import NavigatorSpec, find_navigator, make_navigator
from skittish.world.fields import NOWHERE
from skittish.world.grid import Grid, Point


class Command(NamedTuple):
    """What to send to the base, in its own frame, and why."""

    forward: float  # m/s
    left: float  # m/s; 0 unless the base is holonomic
    turn: float  # rad/s, anticlockwise
    path: Points  # [n, 2] metres in the map's frame, smoothed
    danger: float  # 0 to 1
    mode: str  # the navigator's, `arrived` or `no-route`; or, with a stop, `stale`, `invalid`, `lost` or `stopping`


class Driver:
    """Drives a round base to a goal in metres: within its limits, clear of walls and away from opponents.

    Args:
        grid: The map, at its own resolution and not inflated. Unmapped space is a wall.
        goal: With None, the navigator does as it does without one.
        opponent_radius: Of an opponent's body, in metres.
        cell_size: Of the cells that the navigator plans over, in metres. Smaller ones find narrower doors. The default
            navigator evades well with the default, the chassis's radius and margin; others need larger ones.
        period: The seconds between calls of `step`.
        timeout: The age in seconds at which input is stale.
        tolerance: How near to the goal counts as there, in metres.
        navigator: It and its `settings` are as for `make_navigator`. If it takes `wheeled`, that is True by default.
    """

    def __init__(
        self,
        grid: Grid,
        goal: Point | None = None,
        chassis: Chassis = Chassis(),  # noqa: B008 (it is immutable)
        *,
        opponent_radius: float = 0.25,
        cell_size: float | None = None,
        period: float = 0.1,
        timeout: float = 0.5,
        tolerance: float = 0.1,
        navigator: NavigatorSpec = "skittish",
        seed: int = 0,
        **settings: Any,
    ) -> None:
        if not isinstance(chassis, Chassis):
            raise SkittishError(f"chassis must be a Chassis, such as Chassis(radius=0.2), not {chassis!r}")
        self.chassis = chassis = chassis.checked()
        self._opponent_radius = check_number("opponent_radius", opponent_radius)
        cell_size = chassis.radius + chassis.margin if cell_size is None else cell_size
        self._cell_size = check_number("cell_size", cell_size, above=True)
        self._period = check_number("period", period, 1e-3)
        self._timeout = check_number("timeout", timeout, self._period, above=True)
        self._tolerance = check_number("tolerance", tolerance, above=True)
        if "wheeled" in inspect.signature(find_navigator(navigator)).parameters:
            settings.setdefault("wheeled", True)
        self._new_navigator = functools.partial(make_navigator, navigator, seed=seed, **settings)
        self._velocity, self._stopping = STILL, False
        self._time: float | None = None
        self._goal = goal
        self.grid = grid

    @property
    def grid(self) -> Grid:
        """The map. Setting it keeps the goal and the base's motion, and forgets all else."""
        return self._grid

    @grid.setter
    def grid(self, grid: Grid) -> None:
        if not isinstance(grid, Grid):
            raise SkittishError(f"a driver needs a Grid, such as load_map returns, not {type(grid).__name__}")
        floor = Floor(grid, self.chassis.radius + self.chassis.margin, self._cell_size)
        self._guide = Guide(floor, self.chassis, self._opponent_radius, self._new_navigator, self._goal)
        self._grid, self._floor = grid, floor
        self._drop_plan()
        # Load the kernels now, so that no step waits for them.
        aim(floor.walls, self.chassis, 0.0, 0.0, np.zeros((1, 2)), 0, 0.0)
        safest(floor.walls, self.chassis, STILL, STILL, STILL, 0.0, self._period)

    @property
    def goal(self) -> Point | None:
        """In metres. It can be set at any time."""
        return self._goal

    @goal.setter
    def goal(self, point: Point | None) -> None:
        self._guide.head_for(point)
        self._goal = point
        self._drop_plan()

    def step(
        self,
        now: float,
        pose: Pose,
        opponents: ArrayLike = (),
        scan: Scan | None = None,
        *,
        pose_time: float | None = None,
        sensor_time: float | None = None,
    ) -> Command:
        """The velocity to hold until the next call. Stale or non-finite input gets a stop.

        Args:
            now: In seconds, on any clock.
            pose: `(x, y, heading)` in the map's frame.
            opponents: Their `(x, y)` in the map's frame.
            scan: The latest sweep of a lidar. What it hits is avoided until a later one sees through it.
            pose_time: When the pose was true, if not now. The driver allows for the way that it has come since.
            sensor_time: When the older of `opponents` and `scan` was true, if not now.
        """
        given = _numbers(pose, (3,), "pose must be (x, y, heading)")
        others = _numbers(opponents, (-1, 2), "opponents must be a list of (x, y)")
        stamps = [now if stamp is None else stamp for stamp in (now, pose_time, sensor_time)]
        now, *times = _numbers(stamps, (3,), "times must be seconds").tolist()
        if not all(map(math.isfinite, (now, *times, *given.tolist(), *others.ravel().tolist(), *_geometry(scan)))):
            return self.stop(now, "invalid")
        elapsed = self._period if self._time is None else now - self._time
        neglected = self._velocity != STILL and elapsed > self._timeout
        if elapsed < 0 or neglected or max(abs(now - time) for time in times) > self._timeout:
            return self.stop(now, "stale")
        if self._stopping:
            stop = self.stop(now)
            if self._velocity != STILL:
                return stop

        measured, others = self._floor.pose_from_world(given), self._floor.from_world(others)
        if scan is not None:
            self._guide.take_in(scan, coast(measured, self._velocity, times[1] - times[0]), others)
        moving = self._guide.wall_in_standing(now, others)
        pose = coast(measured, self._velocity, now - times[0])
        if (here := self._guide.foothold(pose[:2])) == NOWHERE:
            return self.stop(now, "lost")
        if self._guide.target is not None and math.dist(pose[:2], self._guide.target) <= self._tolerance:
            self._drop_plan("arrived")
        elif plan := self._guide.evade(now, pose, here, self._velocity, others, times[1]):
            self._adopt(plan)
        elif self._guide.is_due(now, pose[:2], slack=self._period / 2):
            self._adopt(self._guide.plan(now, here, moving))

        hold, seconds = min(max(elapsed, self._period), self._timeout), min(elapsed, self._period)
        wanted = self._follow(pose, hold) if len(self._plan.path) else STILL
        self._velocity = safest(self._floor.walls, self.chassis, pose, self._velocity, wanted, seconds, hold)
        self._time, self._stopping = now, False
        return Command(*self._velocity, self._shown, self._plan.danger, self._plan.mode)

    def stop(self, now: float, mode: str = "stopping") -> Command:
        """Command a stop at once. `step` keeps to it until the base has had time to come to rest."""
        if math.isfinite(now):
            elapsed = 0.0 if self._time is None else max(now - self._time, 0.0)
            self._time = now
            if self._stopping:
                self._velocity = approach(self.chassis, self._velocity, STILL, elapsed)
        self._stopping = True
        self._drop_plan(danger=self._plan.danger)
        return Command(*STILL, NO_PATH, self._plan.danger, mode)

    def _adopt(self, plan: Plan) -> None:
        self._plan, self._next, self._shown = plan, 0, self._floor.to_world(plan.path)

    def _drop_plan(self, mode: str = "wait", danger: float = 0.0) -> None:
        self._adopt(Plan(danger=danger, mode=mode))
        self._guide.recall()

    def _follow(self, pose: Pose, hold: float) -> Velocity:
        (x, y, heading), ahead = pose, self._plan.ahead
        self._next, to_x, to_y, left = aim(self._floor.walls, self.chassis, x, y, self._plan.path, self._next, ahead)
        bearing, distance = math.atan2(to_y - y, to_x - x) - heading, math.hypot(to_x - x, to_y - y)
        return pursue(self.chassis, bearing, distance, left if self._plan.halts else math.inf, hold)


def _numbers(given: Any, shape: tuple[int, ...], rule: str) -> NDArray[np.float64]:
    try:
        array = np.array(given, np.float64)
        if not array.size or array.shape[1:] == shape[1:]:
            return array.reshape(shape)
    except (TypeError, ValueError):
        pass
    raise SkittishError(f"{rule}, not {given!r}")


def _geometry(scan: Scan | None) -> list[float]:
    """The numbers of a scan that have to be finite."""
    if scan is None:
        return []
    if not isinstance(scan, Scan):
        raise SkittishError(f"scan must be a Scan(ranges, angle_min, angle_increment, ...), not {type(scan).__name__}")
    _numbers(scan.ranges, (-1,), "a scan's ranges must be a list of metres")
    mount = _numbers(scan.mount, (3,), "a scan's mount must be (x, y, heading)")
    return [*_numbers(scan[1:5], (4,), "a scan's angles and limits must be numbers").tolist(), *mount.tolist()]

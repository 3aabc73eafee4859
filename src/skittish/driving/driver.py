"""The driver: checks what a robot senses, and answers with a velocity or a stop."""

import math
import time
from collections.abc import Collection
from typing import Any

from skittish.drives.danger import Budget
from skittish.driving.checks import check_array
from skittish.driving.effort import allot
from skittish.driving.inputs import Inputs, Opponents, are_sound, read_pose, read_sightings, within_range
from skittish.driving.mapping import Floor
from skittish.driving.pipeline import Pipeline
from skittish.driving.records import NO_PATH, Command
from skittish.driving.routing import make_router
from skittish.driving.scan import Scan, checked, is_sound
from skittish.driving.settings import Options, Tuning
from skittish.driving.warm_up import load_kernels
from skittish.dynamics.chassis import STILL, Chassis, Pose, approach
from skittish.errors import SkittishError, check_count, check_number
from skittish.navigators.registry import NavigatorSpec
from skittish.world.grid import Grid, Point
from skittish.world.occupancy import FREE


class Driver:
    """Drives a round base to a goal in metres: within its limits, clear of walls, past people and away from hunters.

    Args:
        grid: The map, at its own resolution and not inflated. Unknown ground is a wall until a scan shows it free.
        goal: `(x, y)`, or `(x, y, heading)`. With None it searches and patrols.
        opponent_radius: In metres, of a mover whose size is neither given nor measured.
        period: The seconds between calls of `step`.
        timeout: The age in seconds at which input is stale, and for which each command is safe to hold: by default
            0.5, or two periods if that is more.
        tolerance, heading_tolerance: How near to the goal counts as there, in metres and radians.
        navigator: Any but the default supplies the route, on cells of `cell_size` metres. It is given `settings`;
            the default takes only `sight` and `patrol`.
        budget: The most steps of rollouts to spend in one call, or a function from danger to that.
        deadline: Seconds after which `step` searches no further.
        without: Parts to switch off, to see what they earn: `history`, `lookahead`, `danger`, `boredom`.
        tuning: A record of tuned numbers for each stage.
    """

    def __init__(
        self,
        grid: Grid,
        goal: Point | Pose | None = None,
        chassis: Chassis = Chassis(),  # noqa: B008 (it is immutable)
        *,
        opponent_radius: float = 0.25,
        period: float = 0.1,
        timeout: float | None = None,
        tolerance: float = 0.1,
        heading_tolerance: float = 0.1,
        navigator: NavigatorSpec = "skittish",
        cell_size: float | None = None,
        seed: int = 0,
        budget: int | Budget | None = None,
        deadline: float | None = None,
        without: Collection[str] = (),
        tuning: Tuning = Tuning(),  # noqa: B008
        **settings: Any,
    ) -> None:
        if not isinstance(chassis, Chassis):
            raise SkittishError(f"chassis must be a Chassis, such as Chassis(radius=0.2), not {chassis!r}")
        self._chassis = chassis = chassis.checked()
        period = check_number("period", period, 1e-3)
        self._options = options = Options(
            opponent_radius=check_number("opponent_radius", opponent_radius),
            period=period,
            timeout=check_number("timeout", max(0.5, 2 * period) if timeout is None else timeout, period, above=True),
            tolerance=check_number("tolerance", tolerance, above=True),
            heading_tolerance=check_number("heading_tolerance", heading_tolerance, above=True),
            deadline=math.inf if deadline is None else check_number("deadline", deadline),
            seed=check_count("seed", seed),
        )
        if not isinstance(tuning, Tuning):
            raise SkittishError(f"tuning must be a skittish.driving.settings.Tuning, not {type(tuning).__name__}")
        tuning, allowance = allot(tuning.checked(), budget, without)
        floor = Floor(grid, chassis.radius + chassis.margin + tuning.passers.elbow_room)
        router = make_router(floor, chassis, navigator, cell_size, seed, tuning.search, **settings)
        self._pipeline = Pipeline(router, chassis, options, tuning, allowance)
        self._time: float | None = None
        self._stopping = False
        self._danger = 0.0
        self.goal = goal
        load_kernels()

    @property
    def chassis(self) -> Chassis:
        return self._chassis

    @property
    def period(self) -> float:
        return self._options.period

    @property
    def timeout(self) -> float:
        return self._options.timeout

    @property
    def grid(self) -> Grid:
        """The map. A new one takes effect at once, and keeps the goal, the tracks, the plan and what was scanned."""
        return self._pipeline.floor.grid

    @grid.setter
    def grid(self, grid: Grid) -> None:
        self._pipeline.floor.replace(grid)

    @property
    def built_map(self) -> Grid:
        """The map, with what scans have added."""
        return self._pipeline.floor.built_map

    @property
    def goal(self) -> Point | Pose | None:
        """In metres. It can be set at any time."""
        return self._goal

    @goal.setter
    def goal(self, goal: Point | Pose | None) -> None:
        parts = [] if goal is None else check_array(goal, (-1,), "goal must be (x, y) or (x, y, heading)").tolist()
        if goal is not None and not (len(parts) in (2, 3) and all(map(math.isfinite, parts))):
            raise SkittishError(f"goal must be a finite (x, y) or (x, y, heading), not {goal!r}")
        self._pipeline.head_for((parts[0], parts[1]) if parts else None, parts[2] if len(parts) == 3 else None)
        self._goal: Point | Pose | None = tuple(parts) or None

    @property
    def distance_to_go(self) -> float:
        """The length in metres of the last command's path; inf if it had no target, or no route."""
        return self._pipeline.to_go

    def share(self, other: "Driver") -> None:
        """Make one team of two drivers in the same frame, and of any who share with either. Step them from one thread.

        They have `other`'s map from now on, with all that any has scanned or searched, and each knows where all are.
        """
        if not isinstance(other, Driver):
            raise SkittishError(f"a driver can share only with another Driver, not {type(other).__name__}")
        self._pipeline.router.share(other._pipeline.router)

    def step(
        self,
        now: float,
        pose: Pose,
        opponents: Opponents = (),
        scan: Scan | None = None,
        *,
        pose_time: float | None = None,
        sensor_time: float | None = None,
        opponents_time: float | None = None,
        scan_time: float | None = None,
        scan_pose: Pose | None = None,
        odometry: Pose | None = None,
    ) -> Command:
        """The velocity to hold until the next call. Stale or non-finite input gets a stop.

        Args:
            now: In seconds, on any clock.
            pose: `(x, y, heading)` in the map's frame.
            opponents: Movers that a tracker reports, in any order: each `(x, y)` in the map's frame, or a `Sighting`.
            scan: The latest sweep of a lidar.
            pose_time, opponents_time, scan_time: When each was true, if not now. No stamp is taken in twice.
            sensor_time: Stands for the last two, where they are not given.
            scan_pose: The robot's pose at `scan_time`, if that is known better than the driver can reckon it.
            odometry: The pose at `pose_time` in a frame that never jumps, by which to tell jumps from motion.
        """
        began = time.perf_counter()
        sensor_time = now if sensor_time is None else sensor_time
        stamps = (
            now,
            now if pose_time is None else pose_time,
            sensor_time if opponents_time is None else opponents_time,
            sensor_time if scan_time is None else scan_time,
        )
        times = check_array(stamps, (4,), "times must be seconds").tolist()
        sightings, names = read_sightings(opponents)
        inputs = Inputs(
            now=times[0],
            pose=read_pose(pose, "pose"),
            pose_time=times[1],
            odometry=None if odometry is None else read_pose(odometry, "odometry"),
            sightings=sightings,
            names=names,
            sightings_time=times[2],
            scan=None if scan is None else checked(scan),
            scan_time=times[3],
            scan_pose=None if scan_pose is None else read_pose(scan_pose, "scan_pose"),
        )
        now, pipeline = inputs.now, self._pipeline
        elapsed = self.period if self._time is None else now - self._time
        if fault := self._fault(inputs, times, elapsed):
            return self.stop(now, fault)
        pipeline.perceive(within_range(inputs))
        if self._ground(inputs.pose) != FREE:
            return self.stop(now, "lost")
        if self._stopping:
            stop = self.stop(now)
            if pipeline.odometry.velocity != STILL:
                return stop
        command = pipeline.decide(now, min(elapsed, self.timeout), began)
        self._time, self._stopping, self._danger = now, False, command.danger
        return command

    def stop(self, now: float, mode: str = "stopping") -> Command:
        """Command a stop at once. `step` keeps to it until the base has had time to come to rest."""
        [now] = check_array([now], (1,), "now must be seconds").tolist()
        if math.isfinite(now):
            odometry = self._pipeline.odometry
            braked = max(now - self._time, 0.0) if self._stopping and self._time is not None else 0.0
            odometry.command(now, approach(self.chassis, odometry.velocity, STILL, braked))
            self._time = now
        self._stopping = True
        return Command(*STILL, NO_PATH, self._danger, mode)

    def _fault(self, inputs: Inputs, times: list[float], elapsed: float) -> str | None:
        poses = *inputs.pose, *(inputs.odometry or ()), *(inputs.scan_pose or ())
        sound = are_sound(inputs.sightings) and (inputs.scan is None or is_sound(inputs.scan))
        if not (sound and all(map(math.isfinite, (*times, *poses)))):
            return "invalid"
        neglected = self._pipeline.odometry.velocity != STILL and elapsed > self.timeout
        if elapsed < 0 or neglected or max(abs(inputs.now - stamp) for stamp in times) > self.timeout:
            return "stale"
        return "lost" if any(self._ground(pose) is None for pose in (inputs.pose, inputs.scan_pose) if pose) else None

    def _ground(self, pose: Pose) -> int | None:
        """The cell that a pose is on; None off the map."""
        floor = self._pipeline.floor
        spot, (rows, columns) = (complex(*pose[:2]) - floor.corner) / floor.step, floor.cells.shape
        if 0 <= spot.imag < rows and 0 <= spot.real < columns:
            return int(floor.cells[int(spot.imag), int(spot.real)])
        return None

"""All that the node decides, apart from ROS: which messages can be trusted, when to drive, and when to give up."""

import math
from collections import deque
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from skittish.adapters.ros.frames import Fix, Frames, Keywords, Lookup, MissingError
from skittish.adapters.ros.gate import Gate
from skittish.adapters.ros.messages import read_frame, read_grid, read_time
from skittish.adapters.ros.settings import NodeSettings
from skittish.adapters.ros.tasks import Progress, Task
from skittish.driving.driver import Driver
from skittish.driving.perception.settings import LidarSettings
from skittish.driving.records import Command
from skittish.errors import SkittishError
from skittish.world.grid import Grid
from skittish.world.occupancy import UNKNOWN

_REASONS = {
    "stale": "the clock has jumped, or the driver has not been run for longer than the timeout",
    "invalid": "the pose, the opponents or the scan holds a number that is not finite",
    "no-route": "no way to the goal is wide enough for the radius and the margin",
    "lost": "the pose is off the map, in a wall or in unmapped space",
}
_BACKLOG = 10  # messages kept of each topic, since the newest may be ahead of TF
# The metres of unknown ground put round a map to explore. SLAM's ends where its echoes do, and grows only once the
# robot moves, so there must be ground that no scan can have seen.
_FRINGE = LidarSettings().reach + 1.0


class Report(NamedTuple):
    """What came of one period."""

    command: Command
    mode: str  # the command's, or `idle` with no task
    fault: str  # why the robot is held up, or would be; empty if it is not
    task: Task | None
    frame: str  # the map's

    @property
    def ready(self) -> bool:
        """Whether a client may send a goal."""
        return self.task is not None or not self.fault


class Bridge:
    """Keeps the latest messages of each topic, and drives the gate's task by them.

    One thread may `receive` and `expire` while another is in `drive`, to which the driver belongs.
    """

    def __init__(self, driver: Driver, gate: Gate, lookup: Lookup, settings: NodeSettings) -> None:
        self._driver, self._gate, self._settings = driver, gate, settings
        self._frames = Frames(lookup, settings)
        self._recent: dict[str, deque[Any]] = {topic: deque(maxlen=_BACKLOG) for topic in ("opponents", "scan")}
        self._recent |= {topic: deque([None], maxlen=1) for topic in ("map", "pose")}
        self._map: Any = None  # the message that the driver's map was read from
        self._fringed = False
        self._frame = ""
        self._sensed = math.inf  # the stamp of the oldest input to the command in force; inf for a stop

    def receive(self, topic: str, message: Any) -> None:
        """Take a `map`, `pose`, `opponents` or `scan`. It is not looked at yet."""
        self._recent[topic].append(message)

    def expire(self, now: float) -> None:
        """Stop the base if its command is based on input that is stale by `now`."""
        if now - self._sensed > self._driver.timeout:
            self._gate.interrupt("a step took so long that its input went stale; is the computer overloaded?")

    def drive(self, clock: Callable[[], float]) -> Report:
        """Play one period, and send its command through the gate. With no task, only check the inputs."""
        task, driver = self._gate.task, self._driver
        try:
            self._update_map(task)
            fix, inputs = self._sense(now := clock())  # read after the map, which can take a while
            command = driver.stop(now) if task is None else self._pursue(task, now, fix, inputs)
            fault = _REASONS.get(command.mode, "")
            sensed = min(now, *(stamp for name, stamp in inputs.items() if name.endswith("_time")))
        except SkittishError as error:
            command = driver.stop(now := clock(), "stale" if isinstance(error, MissingError) else "invalid")
            fault, sensed = str(error), now
        velocity = command.forward, command.left, command.turn
        self._sensed = sensed if any(velocity) else math.inf
        self.expire(clock())
        if veto := self._gate.send(velocity):
            command = driver.stop(now)
            fault = veto if task is not None and task.outcome is None else fault
        if task is None or task.outcome is not None:
            return Report(command, "idle", fault, None, self._frame)
        if (fault or command.mode != "stopping") and task.has_run_out(now, bool(fault), self._settings):
            self._gate.end(task, f"gave up after {self._settings.patience:g} s: {fault}")
        return Report(command, command.mode, fault, task, self._frame)

    def _update_map(self, task: Task | None) -> None:
        if (message := self._recent["map"][-1]) is None:
            raise MissingError("no map has come yet")
        if task is not None and task.goals and read_frame(message) != self._frame:
            self._gate.end(task, f"the map is no longer in the frame {self._frame!r}")
        fringed = task is not None and task.name == "explore"
        if message is not self._map or fringed != self._fringed:
            grid = read_grid(message, self._settings.free_threshold)
            self._driver.grid = _with_fringe(grid) if fringed else grid
            self._map, self._fringed, self._frame = message, fringed, read_frame(message)

    def _sense(self, now: float) -> tuple[Fix, Keywords]:
        """Where the robot is, and the keywords for `Driver.step`. Raises unless all is fresh."""
        fix = self._frames.fix(now, self._frame, self._recent["pose"][-1])
        self._check_age("pose", now - fix.time)
        inputs: Keywords = {"pose": fix.pose, "pose_time": fix.time, "odometry": fix.odometry}
        for topic, read in (("opponents", self._frames.opponents), ("scan", self._frames.scan)):
            if messages := tuple(self._recent[topic]):
                sensed, time = _newest(messages, read, fix)
                self._check_age(topic, now - time)
                inputs |= sensed | {f"{topic}_time": time}
        if self._settings.require_scan and "scan" not in inputs:
            raise MissingError("no scan has come yet")
        return fix, inputs

    def _check_age(self, topic: str, age: float) -> None:
        if abs(age) > self._driver.timeout:
            stamp = "older than the timeout" if age > 0 else "in the future"
            raise MissingError(f"the stamp of the {topic} is {stamp}; if it is still sent, do all nodes share a clock?")

    def _pursue(self, task: Task, now: float, fix: Fix, inputs: Keywords) -> Command:
        driver, gate, settings = self._driver, self._gate, self._settings
        if not self._aim(task, fix):
            return driver.stop(now)
        command = driver.step(now, **inputs)
        if task.name == "explore" and command.mode == "patrol":
            gate.end(task, "nothing is left to explore", succeeded=True)
        if task.goal is None:
            return command
        straight = math.dist(fix.pose[:2], task.goal[:2])
        distance = driver.distance_to_go if straight < driver.distance_to_go < math.inf else straight
        total = distance + task.beyond()
        task.progress = Progress(fix.frame, fix.pose, task.elapsed(now), total, total / driver.chassis.max_speed)
        at_rest = command.mode == "arrived" and not any((command.forward, command.left, command.turn))
        if at_rest or (task.passes and max(driver.distance_to_go, straight) < settings.waypoint_tolerance):
            task.visit += 1
            if not task.visits_left:
                gate.end(task, "arrived", succeeded=True)
        elif task.has_stalled(now, fix.pose, settings):
            gate.end(task, f"the robot has not moved {settings.progress_radius:g} m in {settings.progress_timeout:g} s")
        return command

    def _aim(self, task: Task, fix: Fix) -> bool:
        """Give the driver the task's next goal. If it cannot be placed or is refused, fail the task."""
        try:
            if task.name == "navigate" and not task.visits_left:
                raise SkittishError("the request leaves no pose to go to")
            task.goals = task.goals or [self._frames.goal(fix, pose) for pose in task.poses]
            if task.goal != self._driver.goal:
                self._driver.goal = task.goal
        except SkittishError as error:
            which = f"pose {task.index + 1} of {len(task.goals)}: " if len(task.goals) > 1 else ""
            self._gate.end(task, f"{which}{error}")
            return False
        return True


def _newest(messages: tuple[Any, ...], read: Callable[[Fix, Any], Keywords], fix: Fix) -> tuple[Keywords, float]:
    """The newest of some messages that TF can place yet, as read, and its time."""
    for message in reversed(messages):
        try:
            return read(fix, message), read_time(message)
        except MissingError as error:
            fault = error
    raise fault


def _with_fringe(grid: Grid) -> Grid:
    cells = math.ceil(_FRINGE / grid.resolution)
    (x, y, yaw), width = grid.origin, cells * grid.resolution
    origin = x - width * (math.cos(yaw) - math.sin(yaw)), y - width * (math.sin(yaw) + math.cos(yaw)), yaw
    return grid.replace(np.pad(grid.occupancy, cells, constant_values=UNKNOWN), origin=origin)

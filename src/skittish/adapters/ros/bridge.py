"""All that the node decides, apart from ROS: which messages can be trusted, and when to drive."""

from collections.abc import Callable
from typing import Any

from skittish.adapters.ros.messages import check_frame, read_grid, read_points, read_pose, read_scan, read_time
from skittish.driving.driver import Driver
from skittish.driving.records import Command
from skittish.dynamics.chassis import Pose
from skittish.errors import SkittishError, check_count
from skittish.world.grid import Grid

_REASONS = {
    "stale": "the pose, the opponents or the scan is older than the timeout; do all nodes use the same clock?",
    "invalid": "the pose, the opponents or the scan holds a number that is not finite",
    "no-route": "no way to the goal is wide enough; a smaller cell_size or margin finds narrower ones",
    "lost": "the pose is off the map, in a wall, in unmapped space, or in too tight a spot for the cell_size",
}


class Bridge:
    """Keeps the latest message of each topic, and turns them into a command.

    Args:
        warn: Is told why the robot does not move.
        settings: Those of `Driver`.

    Attributes:
        frame: The map's. The pose, the goal and the opponents must be in it too.
    """

    def __init__(
        self, warn: Callable[[str], None], scan_frame: str, scan_mount: Pose, free_threshold: int, **settings: Any
    ) -> None:
        self._warn, self._scan_frame, self._scan_mount = warn, scan_frame, scan_mount
        self._free_threshold = check_count("free_threshold", free_threshold, 0, 99)
        self._driver = Driver(Grid([[True]]), **settings)  # with no floor to drive on, until a map comes
        self._latest: dict[str, Any] = {}
        self._map: Any = None  # the message that the driver's map was read from
        self.frame = ""

    def receive(self, topic: str, message: Any) -> None:
        """Take a `map`, `goal`, `pose`, `opponents` or `scan`."""
        self._latest[topic] = message

    def command(self, now: float) -> Command | None:
        """What to send now. With no goal it is None, so that others may drive the base."""
        if "goal" not in self._latest:
            return None
        try:
            command = self._drive(now)
        except SkittishError as error:
            self._warn(f"Stopped: {error}")
            return self._driver.stop(now)
        if command.mode in _REASONS:
            self._warn(f"Stopped: {_REASONS[command.mode]}")
        if command.mode == "arrived" and not any((command.forward, command.left, command.turn)):
            del self._latest["goal"]
        return command

    def stop(self, now: float) -> Command:
        return self._driver.stop(now)

    def _drive(self, now: float) -> Command:
        driver, latest = self._driver, self._latest
        if missing := [topic for topic in ("map", "pose") if topic not in latest]:
            raise SkittishError(f"no {' or '.join(missing)} has come yet")
        if latest["map"] is not self._map:
            if (grid := read_grid(latest["map"], self._free_threshold)) != driver.grid:
                driver.goal = None
                driver.grid = grid
            self._map, self.frame = latest["map"], latest["map"].header.frame_id
        for topic, message in latest.items():
            check_frame(message, self._scan_frame if topic == "scan" else self.frame, f"the {topic} message")
        if (goal := read_pose(latest["goal"].pose)[:2]) != driver.goal:
            driver.goal = goal
        pose = latest["pose"].pose
        return driver.step(
            now,
            read_pose(getattr(pose, "pose", pose)),  # Odometry wraps it with a covariance
            read_points(latest["opponents"]) if "opponents" in latest else (),
            read_scan(latest["scan"], self._scan_mount) if "scan" in latest else None,
            pose_time=read_time(latest["pose"]),
            sensor_time=min((read_time(latest[t]) for t in ("opponents", "scan") if t in latest), default=None),
        )

"""ROS messages to our types and back. Anything with a message's fields will do, so none of this needs ROS."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from skittish.driving.records import Command
from skittish.driving.scan import Scan
from skittish.dynamics.chassis import Pose
from skittish.errors import SkittishError
from skittish.world.grid import Grid
from skittish.world.occupancy import FREE


def read_time(message: Any) -> float:
    """A stamped message's time, in seconds."""
    return float(message.header.stamp.sec + message.header.stamp.nanosec * 1e-9)


def check_frame(message: Any, frame: str, what: str) -> None:
    if message.header.frame_id.lstrip("/") != frame.lstrip("/"):
        raise SkittishError(f"{what} is in the frame {message.header.frame_id!r}, and must be in {frame!r}")


def read_pose(pose: Any) -> Pose:
    """A `geometry_msgs/Pose`, seen from above. A quaternion of zeros has no heading, and gives NaN."""
    x, y, z, w = (getattr(pose.orientation, axis) for axis in "xyzw")
    heading = math.atan2(2 * (w * z + x * y), w * w + x * x - y * y - z * z) if any((x, y, z, w)) else math.nan
    return pose.position.x, pose.position.y, heading


def read_points(array: Any) -> list[tuple[float, float]]:
    """The positions in a `geometry_msgs/PoseArray`."""
    return [(pose.position.x, pose.position.y) for pose in array.poses]


def read_grid(message: Any, free_threshold: int) -> Grid:
    """A `nav_msgs/OccupancyGrid`. Cells from 0 to `free_threshold` per cent occupied are free."""
    info, cells = message.info, np.array(message.data, np.int16)
    if cells.size != info.width * info.height:
        raise SkittishError(f"the map is {info.width}x{info.height}, but holds {cells.size} cells")
    cells[(cells > FREE) & (cells <= free_threshold)] = FREE
    rows = cells.reshape(info.height, info.width)[::-1]  # ROS starts at the bottom
    return Grid.from_occupancy(rows, resolution=info.resolution, origin=read_pose(info.origin))


def read_scan(message: Any, mount: Pose) -> Scan:
    """A `sensor_msgs/LaserScan`, from a lidar at `mount` in the robot's frame."""
    return Scan(message.ranges, message.angle_min, message.angle_increment, message.range_max, message.range_min, mount)


def write_twist(twist: Any, command: Command) -> None:
    """Fill in a `geometry_msgs/Twist`."""
    twist.linear.x, twist.linear.y, twist.angular.z = command.forward, command.left, command.turn


def write_path(path: Any, points: NDArray[np.float64], new_pose: Callable[[], Any]) -> None:
    """Fill in a `nav_msgs/Path` that has its header, with `PoseStamped`s that face along it."""
    legs = np.gradient(points, axis=0) if len(points) > 1 else np.zeros_like(points)
    path.poses = [new_pose() for _ in points]
    for stamped, (x, y), (dx, dy) in zip(path.poses, points.tolist(), legs.tolist(), strict=True):
        stamped.header, pose, half = path.header, stamped.pose, math.atan2(dy, dx) / 2
        pose.position.x, pose.position.y, pose.orientation.z, pose.orientation.w = x, y, math.sin(half), math.cos(half)

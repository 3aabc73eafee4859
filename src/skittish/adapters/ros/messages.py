"""ROS messages to our types and back. Anything with a message's fields will do, so none of this needs ROS."""

import math
from array import array
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.spatial.transform import Rotation

from skittish.driving.records import Mover
from skittish.driving.scan import Scan
from skittish.dynamics.chassis import Pose
from skittish.errors import SkittishError
from skittish.world.grid import Grid
from skittish.world.occupancy import FREE

Transform = NDArray[np.float64]  # [4, 4] homogeneous

IDENTITY: Transform = np.eye(4)

_BILLION = 10**9


def read_stamp(message: Any) -> int:
    """A stamped message's time, in nanoseconds: TF tells apart stamps that a float cannot."""
    return int(message.header.stamp.sec * _BILLION + message.header.stamp.nanosec)


def read_time(message: Any) -> float:
    """A stamped message's time, in seconds."""
    return read_stamp(message) / _BILLION


def read_frame(message: Any) -> str:
    """A stamped message's frame, without the slash that ROS 1 put before it."""
    return str(message.header.frame_id.lstrip("/"))


def read_transform(offset: Any, turn: Any) -> Transform:
    """A point and a quaternion of any length. One of zeros has no direction, and gives a rotation of NaN."""
    transform, quaternion = np.eye(4), (turn.x, turn.y, turn.z, turn.w)
    is_rotation = 0 < sum(part * part for part in quaternion) < math.inf
    transform[:3, :3] = Rotation.from_quat(quaternion).as_matrix() if is_rotation else math.nan
    transform[:3, 3] = offset.x, offset.y, offset.z
    return transform


def from_above(transform: Transform) -> Pose:
    """Where a frame's origin is, and the heading of its x axis."""
    return float(transform[0, 3]), float(transform[1, 3]), math.atan2(transform[1, 0], transform[0, 0])


def read_pose(pose: Any, to_map: Transform = IDENTITY) -> Pose:
    """A `geometry_msgs/Pose`, seen from above."""
    return from_above(to_map @ read_transform(pose.position, pose.orientation))


def read_points(message: Any, to_map: Transform) -> NDArray[np.float64]:
    """The positions in a `geometry_msgs/PoseArray`, seen from above, [n, 2]."""
    points = [(pose.position.x, pose.position.y, pose.position.z, 1.0) for pose in message.poses]
    return np.array(points, np.float64).reshape(-1, 4) @ to_map[:2].T


def read_grid(message: Any, free_threshold: int) -> Grid:
    """A `nav_msgs/OccupancyGrid`. Cells from 0 to `free_threshold` per cent occupied are free."""
    info, cells = message.info, np.array(message.data, np.int8)
    if cells.size != info.width * info.height:
        raise SkittishError(f"the map is {info.width}x{info.height}, but holds {cells.size} cells")
    cells[(cells > FREE) & (cells <= free_threshold)] = FREE
    rows = cells.reshape(info.height, info.width)[::-1]  # ROS starts at the bottom
    x, y, yaw = read_pose(info.origin)
    return Grid.from_occupancy(rows, resolution=info.resolution, origin=(x, y, 0.0 if math.isnan(yaw) else yaw))


def read_scan(message: Any, mount: Pose, upright: bool = True) -> Scan:
    """A `sensor_msgs/LaserScan`, from a lidar at `mount` in the robot's frame. Upside down, it sweeps the other way."""
    sense = 1 if upright else -1
    first, increment = sense * message.angle_min, sense * message.angle_increment
    return Scan(message.ranges, first, increment, message.range_max, message.range_min, mount)


def write_duration(duration: Any, seconds: float) -> None:
    """Fill in a `builtin_interfaces/Duration`."""
    duration.sec, duration.nanosec = divmod(round(seconds * _BILLION), _BILLION)


def write_pose(message: Any, pose: Pose) -> None:
    """Fill in a `geometry_msgs/Pose`."""
    message.position.x, message.position.y, heading = map(float, pose)
    message.orientation.z, message.orientation.w = math.sin(heading / 2), math.cos(heading / 2)


def write_path(path: Any, points: NDArray[np.float64], new_pose: Callable[[], Any]) -> None:
    """Fill in a `nav_msgs/Path` that has its header, with `PoseStamped`s that face along it."""
    legs = np.gradient(points, axis=0) if len(points) > 1 else np.zeros_like(points)
    path.poses = [new_pose() for _ in points]
    for stamped, (x, y), (dx, dy) in zip(path.poses, points.tolist(), legs.tolist(), strict=True):
        stamped.header = path.header
        write_pose(stamped.pose, (x, y, math.atan2(dy, dx)))


def write_grid(message: Any, grid: Grid) -> None:
    """Fill in a `nav_msgs/OccupancyGrid`."""
    message.info.width, message.info.height, message.info.resolution = grid.width, grid.height, grid.resolution
    write_pose(message.info.origin, grid.origin)
    message.data = array("b", grid.occupancy[::-1].tobytes())  # a list would be checked cell by cell


def mover_markers(movers: Sequence[Mover], header: Any, marker_type: Any, point_type: Any) -> list[Any]:
    """`visualization_msgs/Marker`s that replace the last: bodies, forecasts and hostility, from blue to red."""
    markers = [marker_type(header=header, action=marker_type.DELETEALL)]
    for number, mover in enumerate(movers):
        shapes = {
            "bodies": marker_type.CYLINDER,
            "hostility": marker_type.TEXT_VIEW_FACING,
            "forecasts": marker_type.LINE_STRIP,
        }
        drawn = [marker_type(header=header, ns=name, id=number, type=shape) for name, shape in shapes.items()]
        for marker in drawn:
            colour, hostility = marker.color, float(mover.hostility)
            colour.r, colour.g, colour.b, colour.a = hostility, 0.3, 1 - hostility, 0.8
        body, label, forecast = drawn
        write_pose(body.pose, (*mover.at, 0.0))
        body.scale.x = body.scale.y = 2.0 * mover.radius
        body.scale.z, body.pose.position.z = 0.3, 0.15
        write_pose(label.pose, (mover.at[0], mover.at[1] + mover.radius + 0.15, 0.0))
        label.text, label.scale.z, label.pose.position.z = f"{mover.hostility:.0%}", 0.25, 0.5
        forecast.points = [point_type(x=x, y=y) for x, y in np.vstack((mover.at, mover.forecast)).tolist()]
        forecast.scale.x = 0.03
        markers += drawn
    return markers

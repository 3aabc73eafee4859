"""The simulator in metres, speaking as a stock robot does. It fills in ROS's own messages, or look-alikes."""

import math
from array import array

import numpy as np

import skittish as sk
from skittish.simulation.metric.sensors import sweep
from tests.adapters.ros.tree import edge, fill, matrix, stamped

EPOCH = 1_800_000_000.0  # s
CHASSIS = sk.Chassis(radius=0.175, max_speed=0.6)
LIDAR = 0.1, -0.05, 2.0  # off centre and turned; it also hangs upside down
CAMERA = matrix(0.1, 0.0, -math.pi / 2, z=0.3, roll=-math.pi / 2)  # an optical frame: z ahead and x to the right


class Message:
    """Has whatever fields it is asked for."""

    def __init__(self, **fields):
        self.__dict__.update(fields)

    def __getattr__(self, name):
        if name.startswith("_") or (name == "pose" and "position" in vars(self)):  # a Pose wraps no other
            raise AttributeError(name)
        return self.__dict__.setdefault(name, Message())


def two_rooms():
    """6 x 4 m, with a door at the top of the wall between them, and a sealed cupboard at (5.4, 3.4)."""
    cells = np.ones((80, 120), bool)
    cells[2:-2, 2:-2] = False
    cells[28:, 58:62] = True
    cells[:24, 96:98] = cells[22:24, 96:] = True
    return sk.Grid(cells, resolution=0.05)


def grid_message(message, cells, resolution=0.05, origin=(0.0, 0.0, 0.0), frame="map"):
    """`cells` has its bottom row first."""
    (message.info.height, message.info.width), message.info.resolution = np.shape(cells), resolution
    fill(message.info.origin.position, message.info.origin.orientation, matrix(*origin))
    message.data = array("b", np.asarray(cells, np.int8).tobytes())
    return stamped(message, frame, 0.0)


def pose_message(message, *pose, frame="map", time=0.0):
    fill(message.pose.position, message.pose.orientation, matrix(*pose))
    return stamped(message, frame, time)


class StockRobot:
    """Its odometry drifts. Like AMCL, it finds itself anew only once it has moved, and dates that a second ahead.

    Its lidar sweeps five times a second. With `slam`, its map holds only what the lidar has seen, and grows.

    Attributes:
        silent: The topics, and the frames, of which it says nothing.
    """

    def __init__(self, new, publish, movers=(), start=(1.0, 1.0, 0.0), slam=False, camera=False, **rules):
        tracker = sk.Tracker(noise=0.0) if camera else None
        scenario = sk.DriveScenario(
            two_rooms(), start, None, movers, chassis=CHASSIS, tracker=tracker, limit=3600, **rules
        )
        self.world, self.silent = sk.DriveSimulator(scenario), set()
        self._new, self._publish, self._slam = new, publish, slam
        self._truth, self._odometry = matrix(*start), matrix(-7.0, 3.0, 1.0)
        self._known = np.full(scenario.grid.occupancy.shape, not slam)
        self.jump(np.eye(4))
        for parent, child, transform in (
            ("base_footprint", "base_link", matrix(z=0.01)),
            ("base_link", "laser", matrix(*LIDAR, z=0.2, roll=math.pi)),
            ("base_link", "camera", CAMERA),
        ):
            publish("tf_static", edge(new("TransformStamped"), parent, child, transform))
        self._tell()

    @property
    def now(self):
        return EPOCH + self.world.time

    @property
    def pose(self):
        return tuple(self.world.poses[0])

    def jump(self, error):
        """From the next scan on, be wrong about where it is by this transform."""
        self._error, self._localised = error, None

    def step(self, velocity):
        assert self.world.step(velocity) is None
        before, self._truth = self._truth, matrix(*self.pose)
        moved = np.linalg.inv(before) @ self._truth
        self._odometry = self._odometry @ matrix(1.03 * moved[0, 3], moved[1, 3], 0.98 * _yaw(moved))
        self._tell()

    def _tell(self):
        self._send_edge("odom", "base_footprint", self._odometry, self.now)
        if self.world.scenario.tracker is not None:
            self._send_sightings()
        if self.world.tick % 2 == 0:
            self._send_scan()
            self._localise()
        if self.world.tick == 0 or (self._slam and self.world.tick % 10 == 0):
            self._send_map()

    def _send(self, topic, message):
        if topic not in self.silent:
            self._publish(topic, message)

    def _send_edge(self, parent, child, transform, time):
        if child not in self.silent:
            self._send("tf", edge(self._new("TransformStamped"), parent, child, transform, time))

    def _localise(self):
        moved = None if self._localised is None else np.linalg.inv(self._localised) @ self._odometry
        if moved is None or math.hypot(*moved[:2, 3]) > 0.25 or abs(_yaw(moved)) > 0.2:
            self._localised = self._odometry
            self._correction = self._error @ self._truth @ np.linalg.inv(self._odometry)
        self._send_edge("map", "odom", self._correction, self.now + 1.0)

    def _send_sightings(self):
        message, to_camera = self._new("PoseArray"), np.linalg.inv(self._truth @ CAMERA)
        message.poses = [self._new("Pose") for _ in self.world.sense().opponents]
        for pose, sighting in zip(message.poses, self.world.sense().opponents, strict=True):
            fill(pose.position, pose.orientation, to_camera @ matrix(*sighting.at, z=0.8))
        self._send("opponents", stamped(message, "camera", self.now))

    def _send_scan(self):
        world, lidar, at = self.world, self.world.scenario.lidar, self._truth @ matrix(*LIDAR)
        holder, ranges = world.robots.copy(), np.empty(lidar.beams, np.float32)
        holder["at"], holder["heading"] = complex(*at[:2, 3]), _yaw(at)
        sweep(world.deployment.squares, lidar, holder, 0, 0.0, world.actors, world.stream, ranges)
        angles = np.linspace(-math.pi, math.pi, lidar.beams, endpoint=False)
        message = stamped(self._new("LaserScan"), "laser", self.now)
        message.angle_min, message.angle_increment = -angles[-1].item(), math.tau / lidar.beams
        message.range_min, message.range_max, message.ranges = 0.12, lidar.range, array("f", ranges[::-1].tobytes())
        self._send("scan", message)
        if self._slam:
            along = np.minimum(np.arange(0, lidar.range, 0.04)[:, None], ranges + 0.04)
            seen = (holder["at"] + along * np.exp(1j * (_yaw(at) + angles))) / 0.05
            self._known[seen.imag.astype(int).clip(0, 79), seen.real.astype(int).clip(0, 119)] = True

    def _send_map(self):
        cells = np.where(self._known, self.world.scenario.grid.occupancy[::-1], -1)
        (bottom, left), (top, right) = np.argwhere(self._known).min(0), np.argwhere(self._known).max(0) + 1
        part, origin = cells[bottom:top, left:right], (0.05 * left, 0.05 * bottom, 0.0)
        self._send("map", grid_message(self._new("OccupancyGrid"), part, origin=origin))


def _yaw(transform):
    return math.atan2(transform[1, 0], transform[0, 0])

import math
import subprocess
import sys
from importlib.util import find_spec
from types import SimpleNamespace as Message

import numpy as np
import pytest

import skittish as sk
from skittish.adapters.ros import messages
from skittish.adapters.ros.bridge import Bridge


def header(time=0.0, frame="map"):
    return Message(frame_id=frame, stamp=Message(sec=int(time), nanosec=round(time % 1 * 1e9)))


def pose(x=0.0, y=0.0, heading=0.0):
    turned = Message(x=0.0, y=0.0, z=math.sin(heading / 2), w=math.cos(heading / 2))
    return Message(position=Message(x=x, y=y), orientation=turned)


def stamped(x=0.0, y=0.0, **where):
    return Message(header=header(**where), pose=pose(x, y))


def grid_message(cells, resolution=0.1, origin=None):
    height, width = np.shape(cells)
    info = Message(width=width, height=height, resolution=resolution, origin=origin or pose())
    return Message(header=header(), info=info, data=np.ravel(cells).tolist())


def test_a_grid_starts_at_the_bottom_and_keeps_its_frame():
    grid = messages.read_grid(grid_message([[100, 0, 25], [-1, 26, 1]], 0.5, pose(1, 2, math.pi / 2)), 25)
    assert grid.occupancy.tolist() == [[-1, 26, 0], [100, 0, 0]]
    assert grid.to_world((0, 1)) == pytest.approx((0.75, 2.25))


def test_a_grid_of_the_wrong_length_is_refused():
    message = grid_message([[0, 0]])
    message.data.append(0)
    with pytest.raises(sk.SkittishError, match="2x1, but holds 3"):
        messages.read_grid(message, 25)


@pytest.mark.parametrize("scale", [1, -1, 3])
def test_a_heading_does_not_depend_on_the_quaternions_sign_or_length(scale):
    message = pose(1, 2, 2.5)
    message.orientation.z *= scale
    message.orientation.w *= scale
    assert messages.read_pose(message) == pytest.approx((1, 2, 2.5))


def test_a_path_faces_along_itself():
    path = Message(header=header())
    messages.write_path(path, np.array([[0.0, 0.0], [0.0, 1.0], [0.0, 2.0]]), stamped)
    assert [messages.read_pose(each.pose) for each in path.poses] == [
        pytest.approx((0, y, math.pi / 2)) for y in range(3)
    ]


def test_a_twist():
    twist = Message(linear=Message(), angular=Message())
    messages.write_twist(twist, sk.Command(0.1, 0.2, 0.3, np.empty((0, 2)), 0.0, "travel"))
    assert (twist.linear.x, twist.linear.y, twist.angular.z) == (0.1, 0.2, 0.3)


@pytest.fixture
def warnings():
    return []


@pytest.fixture
def bridge(warnings):
    bridge = Bridge(warnings.append, "laser", (0, 0, 0), 25, navigator="shortest")
    bridge.receive("goal", stamped(3.5, 1))  # the order must not matter
    bridge.receive("pose", stamped(1, 1, time=10))
    bridge.receive("map", grid_message(np.zeros((40, 40), int)))
    return bridge


def test_it_is_silent_without_a_goal_and_waits_for_a_map(warnings):
    bridge = Bridge(warnings.append, "laser", (0, 0, 0), 25, navigator="shortest")
    assert bridge.command(0.0) is None
    bridge.receive("goal", stamped(1, 1))
    assert bridge.command(0.0)[:3] == (0, 0, 0)
    assert warnings == ["Stopped: no map or pose has come yet"]


def test_it_drives_by_odometry_and_lets_go_on_arrival(bridge, warnings):
    bridge.receive("pose", Message(header=header(10, "/map"), pose=Message(pose=pose(1, 1))))
    assert bridge.command(10.0).forward > 0
    bridge.receive("pose", stamped(3.5, 1, time=10.1))
    commands = [bridge.command(now) for now in (10.15, 10.25, 10.35, 10.45)]
    assert [command[:3] for command in commands if command][-1] == (0, 0, 0)
    assert (commands[0].mode, commands[-1]) == ("arrived", None)
    assert not warnings


def scan(**where):
    return Message(header=header(**where), ranges=[1.0], angle_min=2, angle_increment=0, range_min=0, range_max=5)


@pytest.mark.parametrize(
    ("topic", "message", "complaint"),
    [
        ("pose", stamped(1, 1, time=10, frame="odom"), "pose message is in the frame 'odom', and must be in 'map'"),
        ("goal", stamped(3, 3, frame="base_link"), "goal message is in the frame 'base_link'"),
        ("opponents", Message(header=header(10, "camera"), poses=[]), "opponents message is in the frame 'camera'"),
        ("scan", scan(time=10), "must be in 'laser'"),
        ("scan", scan(time=9, frame="laser"), "older than the timeout"),
        ("opponents", Message(header=header(9), poses=[]), "older than the timeout"),
        ("pose", stamped(1, 1, time=9), "older than the timeout"),
        ("pose", stamped(math.nan, 1, time=10), "not finite"),
        ("pose", stamped(9, 1, time=10), "off the map"),
        ("goal", stamped(9, 1), "off the map"),
        ("map", grid_message(np.full((40, 40), -1)), "unmapped space"),
    ],
)
def test_what_cannot_be_trusted_stops_the_robot_and_says_why(bridge, warnings, topic, message, complaint):
    assert bridge.command(10.0).forward > 0
    bridge.receive(topic, message)
    commands = [bridge.command(now) for now in (10.1, 10.2, 10.3, 10.4)]
    assert [command[:3] for command in commands] == [(0, 0, 0)] * 4
    assert complaint in warnings[0]


def test_a_new_map_does_not_jolt_the_base(bridge):
    speeds = [bridge.command(now).forward for now in (10.0, 10.1)]
    bridge.receive("map", grid_message(np.zeros((50, 50), int)))
    assert [*speeds, bridge.command(10.2).forward] == pytest.approx([0.1, 0.2, 0.3])


@pytest.mark.skipif(find_spec("rclpy") is not None, reason="ROS is installed")
def test_without_ros_the_node_says_how_to_get_it():
    done = subprocess.run([sys.executable, "-m", "skittish.adapters.ros"], capture_output=True, text=True)
    assert done.returncode == 2
    assert done.stderr.startswith("Error: this needs ROS 2")

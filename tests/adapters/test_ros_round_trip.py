"""The node, started as a user would, against real ROS 2. It keeps to this machine and to a namespace of its own."""

import math
import os
import runpy
from pathlib import Path
from types import SimpleNamespace

import pytest

rclpy = pytest.importorskip("rclpy")


@pytest.fixture
def example(monkeypatch):
    example = SimpleNamespace(**runpy.run_path(Path(__file__).parents[2] / "examples" / "ros_round_trip.py"))
    private = dict(os.environ)
    example.keep_to_this_machine(private)
    for name in os.environ.keys() - private.keys():
        monkeypatch.delenv(name)
    for name, value in private.items() - os.environ.items():
        monkeypatch.setenv(name, value)
    rclpy.init()
    yield example
    rclpy.shutdown()


def test_the_node_drives_stops_when_the_pose_does_and_stops_as_it_exits(example):
    robot, node = example.PretendRobot(), example.start_node()  # the map is published first, so it must be latched
    try:
        example.spin_until(robot, lambda: robot.twist.linear.x > 0.3 and robot.plan.poses)
        points = [(stamped.pose.position.x, stamped.pose.position.y) for stamped in robot.plan.poses]
        assert robot.plan.header.frame_id == "map"
        assert math.dist(points[0], (robot.x, robot.y)) < 1
        assert 0 <= robot.danger <= 1

        publisher, robot.poses = robot.poses, SimpleNamespace(publish=lambda _: None)
        example.spin_until(robot, lambda: not robot.plan.poses and robot.twist.linear.x == 0, seconds=5)
        robot.poses = publisher

        example.spin_until(robot, lambda: robot.x > 2)
        assert robot.y > 1.5 + 0.2  # round the end of the wall
        example.spin_until(robot, lambda: robot.twist.linear.x > 0.3)
        node.terminate()
        example.spin_until(robot, lambda: robot.twist.linear.x == robot.twist.angular.z == 0, seconds=5)
        assert node.wait(10) == 0
    finally:
        node.kill()
        node.wait()
        robot.destroy_node()

"""Starts the ROS 2 node, and plays a robot for it to drive round a wall.

It keeps to this machine and to a namespace of its own, so no real robot hears it.
"""

import math
import os
import subprocess
import sys
import time

import numpy as np
import rclpy
from geometry_msgs.msg import Pose, PoseArray, PoseStamped, Twist
from nav_msgs.msg import OccupancyGrid, Path
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile
from std_msgs.msg import Float32

NAMESPACE = f"/skittish_example_{os.getpid()}"
GOAL, PERIOD = (3.2, 0.8), 0.05


class PretendRobot(Node):
    def __init__(self):
        super().__init__("pretend_robot", namespace=NAMESPACE)
        self.x, self.y, self.heading = 0.8, 0.8, 0.0
        self.twist, self.plan, self.danger = Twist(), Path(), None
        self.create_subscription(Twist, "cmd_vel", lambda twist: setattr(self, "twist", twist), 1)
        self.create_subscription(Path, "plan", lambda plan: setattr(self, "plan", plan), 1)
        self.create_subscription(Float32, "danger", lambda danger: setattr(self, "danger", danger.data), 1)
        self.poses = self.create_publisher(PoseStamped, "pose", 1)
        self.opponents = self.create_publisher(PoseArray, "opponents", 1)
        self.goals = self.create_publisher(PoseStamped, "goal_pose", 1)
        self.maps = self.create_publisher(
            OccupancyGrid, "map", QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
        )
        cells = np.zeros((80, 80), np.int8)  # 4 x 4 m, bottom row first
        cells[:30, 38:42] = 100
        grid = self.stamped(OccupancyGrid(data=cells.ravel().tolist()))
        grid.info.width, grid.info.height, grid.info.resolution = 80, 80, 0.05
        self.maps.publish(grid)
        self.create_timer(PERIOD, self.move)

    def stamped(self, message):
        message.header.stamp, message.header.frame_id = self.get_clock().now().to_msg(), "map"
        return message

    def move(self):
        self.x += self.twist.linear.x * PERIOD * math.cos(self.heading)
        self.y += self.twist.linear.x * PERIOD * math.sin(self.heading)
        self.heading += self.twist.angular.z * PERIOD
        self.poses.publish(self.stamped(PoseStamped(pose=pose_at(self.x, self.y, self.heading))))
        self.opponents.publish(self.stamped(PoseArray(poses=[pose_at(0.4, 3.6)])))
        if self.danger is None:  # until the node answers
            self.goals.publish(self.stamped(PoseStamped(pose=pose_at(*GOAL))))


def pose_at(x, y, heading=0.0):
    pose = Pose()
    pose.position.x, pose.position.y = x, y
    pose.orientation.z, pose.orientation.w = math.sin(heading / 2), math.cos(heading / 2)
    return pose


def keep_to_this_machine(environment):
    for name in ("ROS_DISCOVERY_SERVER", "ROS_STATIC_PEERS", "CYCLONEDDS_URI"):
        environment.pop(name, None)
    for name in ("FASTRTPS_DEFAULT_PROFILES_FILE", "FASTDDS_DEFAULT_PROFILES_FILE"):
        environment.pop(name, None)
    environment.update(ROS_AUTOMATIC_DISCOVERY_RANGE="LOCALHOST", ROS_LOCALHOST_ONLY="1", ROS_DOMAIN_ID="87")


def start_node():
    arguments = ["--ros-args", "-r", f"__ns:={NAMESPACE}", "-p", "max_speed:=1", "-p", "radius:=0.2"]
    return subprocess.Popen([sys.executable, "-m", "skittish.adapters.ros", *arguments])


def spin_until(robot, condition, seconds=90):
    deadline = time.monotonic() + seconds
    while not condition():
        if time.monotonic() > deadline:
            raise TimeoutError(f"the robot is still at ({robot.x:.2f}, {robot.y:.2f})")
        rclpy.spin_once(robot, timeout_sec=PERIOD)


if __name__ == "__main__":
    keep_to_this_machine(os.environ)
    rclpy.init()
    robot, node = PretendRobot(), start_node()
    try:
        spin_until(robot, lambda: robot.plan.poses)
        print(f"got a plan of {len(robot.plan.poses)} poses")
        spin_until(robot, lambda: math.dist((robot.x, robot.y), GOAL) < 0.15)
        print(f"arrived at ({robot.x:.2f}, {robot.y:.2f})")
    finally:
        node.terminate()
        node.wait()
        rclpy.shutdown()

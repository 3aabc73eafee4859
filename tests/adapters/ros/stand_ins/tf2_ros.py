"""The little of tf2_ros that the node and the tests use, with the same signatures, for a ROS 2 that lacks it.

Without tf2_msgs, each transform travels as a message of its own.
"""

from geometry_msgs.msg import TransformStamped
from rclpy.qos import DurabilityPolicy, QoSProfile

from tests.adapters.ros.tree import TransformException, Tree

__all__ = ["Buffer", "StaticTransformBroadcaster", "TransformBroadcaster", "TransformException", "TransformListener"]

STATIC = QoSProfile(depth=100, durability=DurabilityPolicy.TRANSIENT_LOCAL)


class Buffer:
    def __init__(self, cache_time=None, node=None):
        self.tree = Tree(TransformStamped)

    def lookup_transform(self, target_frame, source_frame, time):
        return self.tree.lookup(target_frame, source_frame, time.nanoseconds)


class TransformListener:
    def __init__(self, buffer, node):
        node.create_subscription(TransformStamped, "/tf", lambda edge: buffer.tree.add(edge), 100)
        node.create_subscription(TransformStamped, "/tf_static", lambda edge: buffer.tree.add(edge, True), STATIC)


class TransformBroadcaster:
    def __init__(self, node):
        self.sendTransform = node.create_publisher(TransformStamped, "/tf", 100).publish


class StaticTransformBroadcaster:
    def __init__(self, node):
        self.sendTransform = node.create_publisher(TransformStamped, "/tf_static", STATIC).publish

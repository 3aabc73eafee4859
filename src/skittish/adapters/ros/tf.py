"""TF, as a `Lookup`."""

from typing import Any

from rclpy.node import Node
from rclpy.time import Time
from tf2_ros import Buffer, TransformException, TransformListener

from skittish.adapters.ros.frames import MissingError


class Transforms:
    """Listens to `/tf` and `/tf_static`. A look-up never waits, and any thread may make one."""

    def __init__(self, node: Node) -> None:
        self._buffer = Buffer(node=node)  # by the node's clock it forgets all when a simulation is reset
        self._listener = TransformListener(self._buffer, node)

    def __call__(self, target: str, source: str, stamp: int) -> Any:
        try:
            return self._buffer.lookup_transform(target, source, Time(nanoseconds=stamp))
        except TransformException as error:
            raise MissingError(str(error)) from error

"""A tree of frames that answers as tf2's `BufferCore` does, for tests that have no tf2."""

import bisect
import functools
import threading
from collections import defaultdict

import numpy as np
from scipy.spatial.transform import Rotation

KEPT = 100  # transforms of each frame


class TransformException(Exception):  # noqa: N818 (tf2's name)
    pass


def matrix(x=0.0, y=0.0, yaw=0.0, z=0.0, roll=0.0, pitch=0.0):
    return _matrix((x, y, z), Rotation.from_euler("xyz", (roll, pitch, yaw)).as_quat())


def fill(offset, turn, transform):
    """Set a point and a quaternion."""
    offset.x, offset.y, offset.z = transform[:3, 3].tolist()
    turn.x, turn.y, turn.z, turn.w = Rotation.from_matrix(transform[:3, :3]).as_quat().tolist()


def stamped(message, frame, seconds):
    message.header.frame_id = frame
    message.header.stamp.sec, message.header.stamp.nanosec = divmod(round(seconds * 1000) * 10**6, 10**9)
    return message


def edge(message, parent, child, transform, seconds=0.0):
    """Fill in a `TransformStamped`."""
    message.child_frame_id = child
    fill(message.transform.translation, message.transform.rotation, transform)
    return stamped(message, parent, seconds)


class Tree:
    """It interpolates, and never extrapolates. Time 0 is the latest that the whole chain has, or 0 if all is static."""

    def __init__(self, new_message):
        self._new_message, self._lock = new_message, threading.Lock()
        self._parents, self._histories, self._static = {}, defaultdict(list), set()

    def add(self, message, static=False):
        frame, stamp = message.child_frame_id, message.header.stamp
        offset, turn = message.transform.translation, message.transform.rotation
        parts = np.array((offset.x, offset.y, offset.z, turn.x, turn.y, turn.z, turn.w))
        with self._lock:
            self._parents[frame] = message.header.frame_id
            self._histories[frame] = [*self._histories[frame][-KEPT:], (stamp.sec * 10**9 + stamp.nanosec, parts)]
            if static:
                self._static.add(frame)

    def lookup(self, target, source, stamp):
        with self._lock:
            up, down = self._ancestry(source), self._ancestry(target)
            if up[-1] != down[-1]:
                raise TransformException(f"{target!r} and {source!r} are not part of the same tree")
            up, down = [frame for frame in up if frame not in down], [frame for frame in down if frame not in up]
            stamp = stamp or min((self._histories[frame][-1][0] for frame in {*up, *down} - self._static), default=0)
            transform = np.linalg.inv(self._chain(down, stamp)) @ self._chain(up, stamp)
        return edge(self._new_message(), target, source, transform, stamp / 1e9)

    def _ancestry(self, frame):
        return [frame, *self._ancestry(self._parents[frame])] if frame in self._parents else [frame]

    def _chain(self, frames, stamp):
        return functools.reduce(np.matmul, (self._at(frame, stamp) for frame in reversed(frames)), np.eye(4))

    def _at(self, frame, stamp):
        stamps, values = zip(*self._histories[frame], strict=True)
        if frame in self._static or stamp == stamps[-1]:
            return _matrix(values[-1][:3], values[-1][3:])
        if not stamps[0] <= stamp <= stamps[-1]:
            raise TransformException("Lookup would require extrapolation")
        later = bisect.bisect(stamps, stamp)
        share, (one, other) = (stamp - stamps[later - 1]) / (stamps[later] - stamps[later - 1]), values[later - 1 :][:2]
        turn = (1 - share) * one[3:] + share * other[3:] * np.sign(one[3:] @ other[3:])
        return _matrix((1 - share) * one[:3] + share * other[:3], turn)


def _matrix(offset, quaternion):
    transform = np.eye(4)
    transform[:3, :3], transform[:3, 3] = Rotation.from_quat(quaternion).as_matrix(), offset
    return transform

"""Where the base is, and where it will be when the next command reaches it.

Commands are dead-reckoned. The base's lag is the delay at which that best matches how its pose has changed, and what
no delay explains is a jump in the pose, unless the base is merely going on as it was, as when a safety stop holds it.
"""

import cmath
import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from skittish._jit import inlined, kernel, subroutine
from skittish.driving.settings import OdometrySettings
from skittish.dynamics.chassis import STILL, Pose, Velocity, coast

History = NDArray[np.float64]  # [commands, 7], newest first: time, the reckoned pose then, and the velocity from then


class Jump(NamedTuple):
    """What was thought to be at `z` is now said to be at `z * turn + offset`."""

    turn: complex
    offset: complex


class Odometry:
    """`velocity` is the last that was commanded."""

    def __init__(self, period: float, timeout: float, settings: OdometrySettings) -> None:
        self.velocity = STILL
        self._settings, self._timeout = settings, timeout
        self._lags = np.arange(0, settings.longest_lag + 1e-9, settings.lag_step, dtype=np.float64)
        self._misfits = np.zeros(len(self._lags))  # m², the recent mean for each of those
        self._history: History = np.zeros((min(math.ceil(4 * (2 * timeout + settings.longest_lag) / period), 4096), 7))
        self._best = 0  # of the lags
        self._time, self._pose, self._smooth, self._has_odometry = -math.inf, STILL, STILL, False  # as last measured
        self._moved = STILL  # between the last two poses

    @property
    def lag(self) -> float:
        """The seconds by which the base obeys late."""
        return self._best * self._settings.lag_step

    def measure(self, time: float, pose: Pose, odometry: Pose | None) -> Jump | None:
        """Take in the pose at `time`, and the same in a frame that never jumps, if there is one."""
        smooth, jump = odometry or pose, None
        if 0 <= time - self._time <= self._timeout and self._has_odometry == (odometry is not None):
            moved = between(self._smooth, smooth)
            explained = self._fit_lag(time, moved)
            if odometry is not None:
                jump = self._jump(onto(self._pose, moved), pose)
            elif not explained:
                jump = self._jump(self.pose_at(time), pose)
        self._time, self._pose, self._smooth, self._has_odometry = time, pose, smooth, odometry is not None
        return jump

    def pose_at(self, time: float) -> Pose:
        """From the last measured pose and the commands that have been sent."""
        if time == self._time:
            return self._pose
        return _carry(self._history, self._pose, self._time - self.lag, time - self.lag)

    def motion_at(self, time: float) -> tuple[complex, complex]:
        """The place, and the velocity that was last commanded, in the map's frame."""
        x, y, heading = self.pose_at(time)
        return complex(x, y), cmath.rect(1, heading) * complex(*self.velocity[:2])

    def command(self, now: float, velocity: Velocity) -> None:
        self.velocity = velocity
        _append(self._history, now, velocity)

    def _fit_lag(self, time: float, moved: Pose) -> bool:
        """Returns whether any lag explains how the base has `moved` since the last pose, or how it moved before."""
        settings = self._settings
        usual = settings.least_jump + settings.jump_deviations * math.sqrt(self._misfits[self._best])
        misfit = _fit(self._history, self._time, time, moved, usual**2, settings, self._lags, self._misfits)
        self._best = int(self._misfits.argmin())
        change, self._moved = size(between(self._moved, moved), settings.lever), moved
        return misfit <= usual**2 or change <= usual

    def _jump(self, expected: Pose, pose: Pose) -> Jump | None:
        if size(between(expected, pose), self._settings.lever) < 1e-6:
            return None
        turn = cmath.rect(1, pose[2] - expected[2])
        return Jump(turn, complex(*pose[:2]) - turn * complex(*expected[:2]))


@inlined
def between(one: Pose, other: Pose) -> Pose:
    """The other pose in the frame of the one."""
    x, y, cos, sin = other[0] - one[0], other[1] - one[1], math.cos(one[2]), math.sin(one[2])
    return x * cos + y * sin, y * cos - x * sin, (other[2] - one[2] + math.pi) % math.tau - math.pi


@inlined
def onto(pose: Pose, local: Pose) -> Pose:
    """The inverse of `between`."""
    cos, sin = math.cos(pose[2]), math.sin(pose[2])
    return pose[0] + local[0] * cos - local[1] * sin, pose[1] + local[0] * sin + local[1] * cos, pose[2] + local[2]


@inlined
def size(change: Pose, lever: float) -> float:
    """Roughly how far it moves a point that is `lever` metres from the base."""
    return math.sqrt(change[0] * change[0] + change[1] * change[1] + lever * lever * change[2] * change[2])


@subroutine
def _reckon(history: History, time: float) -> Pose:
    row = 0
    while row < len(history) - 1 and history[row, 0] > time:
        row += 1
    entry = history[row]
    return coast((entry[1], entry[2], entry[3]), (entry[4], entry[5], entry[6]), time - entry[0])


@kernel
def _append(history: History, now: float, velocity: Velocity) -> None:
    if now < history[0, 0]:  # the clock has been set back
        history.fill(0)
    pose = _reckon(history, now)
    for row in range(len(history) - 1, 0, -1):
        for column in range(7):
            history[row, column] = history[row - 1, column]
    for column, value in enumerate((now, *pose, *velocity)):
        history[0, column] = value


@kernel
def _carry(history: History, pose: Pose, start: float, end: float) -> Pose:
    return onto(pose, between(_reckon(history, start), _reckon(history, end)))


@kernel
def _fit(
    history: History,
    start: float,
    end: float,
    moved: Pose,
    most: float,
    settings: OdometrySettings,
    lags: NDArray[np.float64],
    misfits: NDArray[np.float64],
) -> float:
    """Add each lag's misfit, up to the `most`, to its mean. Returns the least."""
    least, share = math.inf, 1 - math.exp((start - end) / settings.memory)
    for k in range(len(lags)):
        reckoned = between(_reckon(history, start - lags[k]), _reckon(history, end - lags[k]))
        misfit = size(between(reckoned, moved), settings.lever) ** 2
        least = min(least, misfit)
        misfits[k] += share * (min(misfit, most) + 1e-9 * lags[k] - misfits[k])  # of equals, the shortest
    return least

"""What a driver is told in one step, checked. Input of the wrong form raises; a value that is not finite is a fault."""

import math
from collections.abc import Hashable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from skittish.driving.checks import check_array
from skittish.driving.records import Sighting
from skittish.driving.scan import Scan
from skittish.driving.tracking.tracks import UNSAID, Sightings, sighted
from skittish.dynamics.chassis import Pose
from skittish.errors import SkittishError

Opponents = ArrayLike | Sequence[Sighting | Sequence[float]]

MOST_SIGHTINGS = 2_000  # in one step
FARTHEST = 1e4  # m from the robot, beyond which a sighting is ignored
_LARGEST = 100.0  # m of radius, and m/s


class Inputs(NamedTuple):
    """All times are on the caller's clock."""

    now: float
    pose: Pose
    pose_time: float
    odometry: Pose | None  # at `pose_time`
    sightings: Sightings
    names: Sequence[Hashable]  # the sightings' ids; empty if none has one
    sightings_time: float
    scan: Scan | None
    scan_time: float
    scan_pose: Pose | None


def read_pose(given: Any, what: str) -> Pose:
    x, y, heading = check_array(given, (3,), f"{what} must be (x, y, heading)").tolist()
    return x, y, heading


def read_sightings(opponents: Any) -> tuple[Sightings, list[Hashable]]:
    """From any mix of `(x, y)` and `Sighting`. The ids are empty if there are none."""
    if not (isinstance(opponents, list | tuple) and any(isinstance(each, Sighting) for each in opponents)):
        return sighted(_points(opponents, "opponents must be a list of (x, y) or of Sighting")), []
    told = (each if isinstance(each, Sighting) else Sighting(each) for each in opponents)
    places, radii, velocities, names, hostile = zip(*told, strict=True)
    sightings = sighted(_points(places, "a sighting's place must be (x, y)"))
    if given := _given(radii):
        sizes = check_array([*given.values()], (-1,), "a sighting's radius must be metres")
        sightings["radius"][list(given)] = sizes
        if ((sizes < 0) | (sizes > _LARGEST) & (sizes < math.inf)).any():
            raise SkittishError(f"a sighting's radius must be from 0 to {_LARGEST:g} m, not {[*given.values()]!r}")
    if given := _given(velocities):
        sightings["velocity"][list(given)] = _points([*given.values()], "a sighting's velocity must be (vx, vy)")
        sightings["has_velocity"][list(given)] = True
    if given := _given(hostile):
        if wrong := [flag for flag in given.values() if np.ndim(flag) or flag not in (True, False)]:
            raise SkittishError(f"a sighting's hostile must be True, False or None, not {wrong[0]!r}")
        sightings["hostile"] = [UNSAID if flag is None else flag for flag in hostile]
    return sightings, _checked_names(names)


def are_sound(sightings: Sightings) -> bool:
    """Whether all is finite, and no speed is absurd."""
    if not len(sightings):
        return True
    return bool(
        np.isfinite(sightings["at"] + sightings["radius"]).all() and abs(sightings["velocity"]).max() < _LARGEST
    )


def within_range(inputs: Inputs) -> Inputs:
    """Without the sightings that are too far away to compute with."""
    near = abs(inputs.sightings["at"] - complex(*inputs.pose[:2])) < FARTHEST
    if near.all():
        return inputs
    names = [name for name, kept in zip(inputs.names, near, strict=False) if kept]
    return inputs._replace(sightings=inputs.sightings[near], names=names)


def _points(given: Any, rule: str) -> NDArray[np.complex128]:
    points = check_array(given, (-1, 2), rule).view(np.complex128)[:, 0]
    if len(points) > MOST_SIGHTINGS:
        raise SkittishError(f"{len(points):,} opponents in one step is over the limit of {MOST_SIGHTINGS:,}")
    return points


def _given(values: Sequence[Any]) -> dict[int, Any]:
    return {row: value for row, value in enumerate(values) if value is not None}


def _checked_names(names: Sequence[Hashable]) -> list[Hashable]:
    given = _given(names).values()
    try:
        distinct = len(set(given))
    except TypeError:
        raise SkittishError(f"a sighting's id must be hashable, such as a number or a string: {names!r}") from None
    if distinct < len(given):
        raise SkittishError(f"two sightings in one step have the same id: {names!r}")
    return list(names) if given else []

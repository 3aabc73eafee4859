"""Sightings and tracks, as records that kernels change in place."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from skittish.world.raster import Points

UNSAID = -1.0  # in place of a radius or a hostility that was not given
CANDIDATE = -1  # in place of the number of a track that may not be a mover

# What a sighting shows of whether it is a mover's.
UNPROVEN = 0
ISOLATED = 1  # it stands clear of all else, so that if it seems to travel, it does
INTRUDING = 2  # it is where a recent scan saw nothing
REPORTED = 3  # by a tracker

SIGHTING = np.dtype(
    [
        ("at", "c16"),  # m
        ("noise", "f8"),  # m, the standard deviation of that along an axis, unless it is REPORTED
        ("radius", "f8"),  # m, or UNSAID
        ("sized", "?"),  # whether a lidar has measured that, rather than assumed it
        ("velocity", "c16"),  # m/s
        ("has_velocity", "?"),
        ("hostile", "f8"),  # 0, 1 or UNSAID
        ("proof", "i8"),
        ("footprint", "c16"),  # m, one of its echoes
    ],
    align=True,
)
TRACK = np.dtype(
    [
        ("number", "i8"),  # rises along the array, and is never used again; or CANDIDATE
        ("at", "c16"),  # m
        ("velocity", "c16"),  # m/s
        ("acceleration", "c16"),  # m/s², as far as noise lets it be told
        ("radius", "f8"),  # m
        ("hostile", "f8"),  # 0 or 1 if the user has said, or UNSAID
        ("variance", "f8"),  # m², of the position along an axis
        ("covariance", "f8"),  # m²/s
        ("velocity_variance", "f8"),  # m²/s²
        ("hits", "i8"),  # how often it has been sighted
        ("unseen", "f8"),  # s since the last time
        ("memory", "f8"),  # s unseen after which it is dropped
        ("missed", "f8"),  # s for which a lidar has since looked through its place
        ("echoed", "?"),  # whether a lidar has ever found it; one may look over a cat
        ("sizings", "f8"),  # how often its radius has been measured; infinite once it has been given
        ("credit", "f8"),  # toward showing that it is a mover, which takes 1
        ("footprint", "c16"),  # m, that of its first sighting
        ("left", "?"),  # whether a lidar has since looked through there
        ("anchor", "c16"),  # m, where it last was reported or had travelled to
        ("idle", "f8"),  # s for which it has been watched since
        ("doubted", "f8"),  # s of those in which every sighting was UNPROVEN
        ("trail", "c16", 2),  # m, the last sighting and the one before
        ("trail_times", "f8", 2),  # s
    ],
    align=True,
)
Sightings = NDArray[Any]  # [n] of SIGHTING
Tracks = NDArray[Any]  # [n] of TRACK


def sighted(places: Points) -> Sightings:
    """A tracker's sightings that tell nothing but where."""
    sightings = np.zeros(len(places), SIGHTING)
    sightings["at"], sightings["radius"], sightings["hostile"], sightings["proof"] = places, UNSAID, UNSAID, REPORTED
    return sightings

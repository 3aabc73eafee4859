"""Which track each sighting belongs to, whichever sensor it comes from: by the Hungarian method, within a gate."""

import math
from collections.abc import Hashable, Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import linear_sum_assignment

from skittish._jit import kernel
from skittish.driving.tracking.kalman import expected, variance_of
from skittish.driving.tracking.settings import TrackingSettings
from skittish.driving.tracking.tracks import CANDIDATE, REPORTED, Sightings, Tracks
from skittish.world.raster import squared

_NO_MATCH = 1e6


def associate(
    tracks: Tracks,
    known: dict[int, Hashable],
    sightings: Sightings,
    names: Sequence[Hashable],
    ahead: float,
    noise: NDArray[np.float64],
    settings: TrackingSettings,
) -> NDArray[np.int64]:
    """The index of each sighting's track, or -1.

    Args:
        known: The user's id for each track's number, where it has one.
        names: The sightings' ids, if any has one.
        ahead: Seconds from the time of the tracks to that of the sightings.
    """
    owners, misses = np.full(len(sightings), -1), np.empty((len(sightings), len(tracks)))
    _compare(tracks, sightings, ahead, noise, settings, misses)
    if names:
        _match_names(tracks, known, names, misses)
    rows, columns = linear_sum_assignment(misses)
    _assign(misses, rows, columns, owners)
    return owners


def _match_names(
    tracks: Tracks, known: dict[int, Hashable], names: Sequence[Hashable], misses: NDArray[np.float64]
) -> None:
    """A named sighting belongs to the track of that name, and to no other named one."""
    columns = {known[number]: column for column, number in enumerate(tracks["number"].tolist()) if number in known}
    named = [row for row, name in enumerate(names) if name is not None]
    misses[np.ix_(named, list(columns.values()))] = _NO_MATCH
    for row in named:
        if names[row] in columns:
            misses[row, columns[names[row]]] = -_NO_MATCH


@kernel
def _compare(
    tracks: Tracks,
    sightings: Sightings,
    ahead: float,
    noise: NDArray[np.float64],
    settings: TrackingSettings,
    misses: NDArray[np.float64],
) -> None:
    """How unlikely each sighting is to be each track's: twice the negative log-likelihood, or _NO_MATCH.

    A mover has the first right to a sighting, before any candidate.
    """
    usual = math.exp(2 * noise[0])
    misses.fill(_NO_MATCH)
    for column, track in enumerate(tracks):
        at, variance = expected(track, ahead)
        leap = settings.slack * min(max(track["unseen"] + ahead, 0.0), settings.slack_time)
        if track["echoed"] or sightings[0]["proof"] != REPORTED:  # legs are not where a camera puts the body
            leap = max(leap, track["radius"])
        variance += (leap / settings.gate) ** 2
        for row, sighting in enumerate(sightings):
            apart, total = squared(sighting["at"] - at), variance + variance_of(sighting, usual)
            if apart < settings.gate**2 * total:
                handicap = settings.gate**2 * (track["number"] == CANDIDATE)
                misses[row, column] = apart / total + 2 * math.log(total) + handicap


@kernel
def _assign(
    misses: NDArray[np.float64], rows: NDArray[np.int64], columns: NDArray[np.int64], owners: NDArray[np.int64]
) -> None:
    for i in range(len(rows)):
        if misses[rows[i], columns[i]] < _NO_MATCH:
            owners[rows[i]] = columns[i]

"""How tracks begin and end. What a lidar finds is only a *candidate* until it has been seen to move."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from skittish._jit import inlined, kernel, subroutine
from skittish.driving.tracking.settings import TrackingSettings
from skittish.driving.tracking.tracks import CANDIDATE, INTRUDING, REPORTED, UNPROVEN, UNSAID, Sightings, Tracks
from skittish.world.raster import length


@kernel
def admit(
    store: Tracks,
    count: int,
    sightings: Sightings,
    radius: float,
    settings: TrackingSettings,
    owners: NDArray[np.int64],
) -> int:
    """Make a candidate of each sighting that has no owner. Returns how many tracks there are then."""
    for i, sighting in enumerate(sightings):
        if owners[i] < 0:
            track, owners[i], count = store[count], count, count + 1
            track["number"], track["at"], track["anchor"] = CANDIDATE, sighting["at"], sighting["at"]
            track["radius"], track["hostile"], track["memory"] = radius, UNSAID, settings.probation
            track["variance"], track["covariance"], track["velocity_variance"] = 1.0, 0.0, settings.first_speed**2
            track["velocity"] = track["acceleration"] = 0j
            track["unseen"] = track["sizings"] = track["credit"] = track["idle"] = track["doubted"] = 0.0
            track["hits"], track["echoed"], track["left"], track["footprint"] = 0, False, False, sighting["footprint"]
            track["trail_times"].fill(-math.inf)
    return count


@inlined
def note_proof(track: Any, sighting: Any, seconds: float, settings: TrackingSettings) -> None:
    """A mover is reported, or is twice found where there was nothing, or far from where it has left."""
    proof, travelled = sighting["proof"], length(track["at"] - track["anchor"]) > settings.travel
    track["echoed"] |= proof != REPORTED
    track["credit"] += 1.0 if proof == REPORTED else 0.5 * (proof == INTRUDING or (track["left"] and travelled))
    track["idle"] += seconds
    track["doubted"] = track["doubted"] + seconds if proof == UNPROVEN else 0.0
    if proof == REPORTED or (track["number"] != CANDIDATE and travelled):
        track["anchor"], track["idle"], track["doubted"] = track["at"], 0.0, 0.0


@kernel
def confirm(
    tracks: Tracks,
    sightings: Sightings,
    owners: NDArray[np.int64],
    numbered: int,
    settings: TrackingSettings,
    moving: NDArray[np.bool_],
) -> int:
    """Number the candidates that have proved to be movers. Returns how many numbers have been given out in all."""
    for i, sighting in enumerate(sightings):
        track = tracks[owners[i]]
        if track["number"] == CANDIDATE and track["credit"] >= 1:
            stirred = length(track["at"] - track["anchor"]) > settings.stir
            if sighting["proof"] == REPORTED or (stirred and not _is_double(tracks, owners[i], settings)):
                track["number"], numbered = numbered, numbered + 1
        moving[i] = track["number"] != CANDIDATE or (sighting["proof"] == INTRUDING and track["hits"] == 1)
    return numbered


@subroutine
def _is_double(tracks: Tracks, i: int, settings: TrackingSettings) -> bool:
    """Whether a track lies on a mover that has been seen more often, and as lately."""
    track = tracks[i]
    for other in tracks:
        better = other["number"] != CANDIDATE and other["hits"] > track["hits"] and other["unseen"] <= track["unseen"]
        if better and length(other["at"] - track["at"]) < settings.overlap * (other["radius"] + track["radius"]):
            return True
    return False


@kernel
def sort(store: Tracks, count: int) -> int:
    """Put the movers first, in the order of their numbers. Returns how many there are."""
    movers = 0
    for i in range(count):
        if store[i]["number"] != CANDIDATE:
            spare, place = len(store) - 1, movers
            store[spare] = store[i]
            store[i] = store[movers]
            while place and store[place - 1]["number"] > store[spare]["number"]:
                store[place], place = store[place - 1], place - 1
            store[place], movers = store[spare], movers + 1
    return movers


@kernel
def forget(tracks: Tracks, settings: TrackingSettings) -> tuple[int, int]:
    """Close ranks, and return how many movers and how many tracks are left."""
    movers = count = 0
    for track in tracks:
        is_mover = track["number"] != CANDIDATE
        stay = is_mover * max(track["idle"] - settings.standing, 0.0)  # who has stood long will stay long
        lapsed = track["unseen"] > track["memory"] + stay
        gone = (
            track["missed"] > settings.absence or track["idle"] > settings.patience or track["doubted"] > settings.doubt
        )
        if not (lapsed or gone):
            tracks[count], movers, count = track, movers + is_mover, count + 1
    return movers, count

"""A constant-velocity Kalman filter for each track, and a measure of the noise in what a tracker reports."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from skittish._jit import inlined, kernel
from skittish.driving.tracking.lifecycle import note_proof
from skittish.driving.tracking.settings import TrackingSettings
from skittish.driving.tracking.tracks import REPORTED, UNSAID, Sightings, Tracks
from skittish.world.raster import capped, length, squared


@kernel
def predict(tracks: Tracks, seconds: float, settings: TrackingSettings) -> None:
    for i in range(len(tracks)):
        track, noise = tracks[i], settings.manoeuvring * seconds
        if track["idle"] > settings.standing and track["unseen"] > settings.probation:  # it is left where it stood
            track["velocity"], track["covariance"], track["unseen"] = 0j, 0.0, track["unseen"] + seconds
            continue
        track["at"] += track["velocity"] * seconds
        track["variance"] += seconds * (2 * track["covariance"] + seconds * (track["velocity_variance"] + noise / 3))
        track["covariance"] += seconds * (track["velocity_variance"] + noise / 2)
        track["velocity_variance"] += noise
        track["unseen"] += seconds


@kernel
def shift(tracks: Tracks, turn: complex, offset: complex) -> None:
    for track in tracks:
        moved = track["at"] * turn + offset
        track["variance"] += squared(moved - track["at"])
        track["at"], track["velocity"] = moved, track["velocity"] * turn
        track["anchor"], track["footprint"] = track["anchor"] * turn + offset, track["footprint"] * turn + offset
        for k in range(2):
            track["trail"][k] = track["trail"][k] * turn + offset


@inlined
def expected(track: Any, ahead: float) -> tuple[complex, float]:
    """Where a track is so many seconds ahead, or behind, and the variance of that."""
    variance = track["variance"] + ahead * (2 * track["covariance"] + ahead * track["velocity_variance"])
    return track["at"] + ahead * track["velocity"], variance


@inlined
def variance_of(sighting: Any, reported: float) -> float:
    return reported if sighting["proof"] == REPORTED else float(sighting["noise"] ** 2)


@kernel
def correct(
    tracks: Tracks,
    sightings: Sightings,
    owners: NDArray[np.int64],
    time: float,
    now: float,
    noise: NDArray[np.float64],
    settings: TrackingSettings,
) -> None:
    for i, sighting in enumerate(sightings):
        track = tracks[owners[i]]
        if sighting["proof"] == REPORTED:
            _measure_noise(track, sighting["at"], time, noise, settings)
        before, seconds = track["velocity"], max(track["unseen"] + time - now, 0.0)
        gain = _update(track, 1.0, time - now, sighting["at"], variance_of(sighting, math.exp(2 * noise[0])))
        if sighting["has_velocity"]:
            _update(track, 0.0, 1.0, sighting["velocity"], settings.told_noise**2)
        if track["hits"] >= 2 and seconds > 0:
            _note_acceleration(track, (track["velocity"] - before) * min(gain, 1 / seconds), seconds, settings)
        _note_size(track, sighting, settings)
        note_proof(track, sighting, seconds, settings)
        if sighting["hostile"] != UNSAID:
            track["hostile"] = sighting["hostile"]
        track["unseen"] = min(track["unseen"], now - time) if track["hits"] else now - time
        track["hits"] += seconds > 0 or track["hits"] == 0
        track["missed"] = 0.0


@inlined
def _update(track: Any, of_place: float, of_velocity: float, measured: complex, noise: float) -> float:
    """The Kalman update for a measurement of `of_place * at + of_velocity * velocity`. Returns the velocity's gain."""
    with_place = of_place * track["variance"] + of_velocity * track["covariance"]
    with_velocity = of_place * track["covariance"] + of_velocity * track["velocity_variance"]
    total = of_place * with_place + of_velocity * with_velocity + noise
    surprise = measured - of_place * track["at"] - of_velocity * track["velocity"]
    track["at"] += surprise * (with_place / total)
    track["velocity"] += surprise * (with_velocity / total)
    track["variance"] -= with_place * with_place / total
    track["covariance"] -= with_place * with_velocity / total
    track["velocity_variance"] -= with_velocity * with_velocity / total
    return with_velocity / total  # type: ignore[no-any-return]


@inlined
def _note_size(track: Any, sighting: Any, settings: TrackingSettings) -> None:
    if sighting["proof"] == REPORTED and sighting["radius"] != UNSAID:
        track["radius"], track["sizings"] = sighting["radius"], math.inf
    elif sighting["sized"]:
        track["sizings"] += 1
        share = 1 / min(track["sizings"], settings.sizings)
        if track["sizings"] < math.inf:
            track["radius"] += share * (sighting["radius"] - track["radius"])


@inlined
def _note_acceleration(track: Any, acceleration: complex, seconds: float, settings: TrackingSettings) -> None:
    share = 1 - math.exp(-seconds / settings.smoothing)
    track["acceleration"] += share * (capped(acceleration, settings.slack) - track["acceleration"])


@inlined
def _measure_noise(
    track: Any, at: complex, time: float, noise: NDArray[np.float64], settings: TrackingSettings
) -> None:
    """`noise` is the mean logarithm of how far a sighting lies off the line between its neighbours, and its weight."""
    trail, times = track["trail"], track["trail_times"]
    if time - 1 < times[1] < times[0] < time:
        share = (times[0] - times[1]) / (time - times[1])
        off = length(trail[0] - trail[1] - share * (at - trail[1])) / math.sqrt(1 + share**2 + (1 - share) ** 2)
        noise[1] = min(noise[1] + 1, settings.noise_memory)
        noise[0] += (math.log(max(off, settings.least_noise)) - noise[0]) / noise[1]
    trail[0], trail[1], times[0], times[1] = at, trail[0], time, times[0]

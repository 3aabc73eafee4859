"""Tracks: who is where, and how fast, from sightings that come in any order, with noise of unknown size.

Each track is a constant-velocity Kalman filter. Sightings are assigned to tracks by the Hungarian method.
"""

import itertools
import math
from collections.abc import Hashable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import linear_sum_assignment

from skittish._jit import inlined, kernel
from skittish.world.raster import Points, capped, length, squared

UNSAID = -1.0  # in place of a radius or a hostility that was not given

SIGHTING = np.dtype(
    [("at", "c16"), ("radius", "f8"), ("velocity", "c16"), ("has_velocity", "?"), ("hostile", "f8")], align=True
)
TRACK = np.dtype(
    [
        ("number", "i8"),  # rises along the array, and is never used again
        ("at", "c16"),  # m
        ("velocity", "c16"),  # m/s
        ("acceleration", "c16"),  # m/s², as far as noise lets it be told
        ("agitation", "f8"),  # m/s², the recent mean size of that
        ("radius", "f8"),  # m
        ("hostile", "f8"),  # 0 or 1 if the user has said, or UNSAID
        ("variance", "f8"),  # m², of the position along an axis
        ("covariance", "f8"),  # m²/s
        ("velocity_variance", "f8"),  # m²/s²
        ("hits", "i8"),  # how often it has been sighted
        ("unseen", "f8"),  # s since the last time
        ("memory", "f8"),  # s unseen after which it is dropped
        ("trail", "c16", 2),  # m, the last sighting and the one before
        ("trail_times", "f8", 2),  # s
    ],
    align=True,
)
Sightings = NDArray[Any]  # [n] of SIGHTING
Tracks = NDArray[Any]  # [n] of TRACK

_NO_MATCH = 1e6


class TrackingSettings(NamedTuple):
    manoeuvring: float = 0.4  # m²/s³, the spectral density of a mover's acceleration
    first_speed: float = 1.0  # m/s, the standard deviation of a newcomer's velocity
    first_noise: float = 0.03  # m, of the sensor, until it has been measured
    least_noise: float = 0.002  # m
    noise_memory: float = 100.0  # sightings over which the noise is averaged
    told_noise: float = 0.1  # m/s, of a velocity that is given
    gate: float = 4.0  # standard deviations within which a sighting may be a track's
    slack: float = 3.0  # m/s by which a mover's velocity may change at once, beyond that
    smoothing: float = 0.12  # s over which acceleration is averaged
    calming: float = 1.0  # s: the same for agitation
    probation: float = 0.25  # s unseen after which a track that was sighted only once is dropped


class Noise:
    """A sensor's noise, as the geometric mean of how far each sighting lies off the line between its neighbours."""

    def __init__(self, settings: TrackingSettings) -> None:
        self.estimate = np.array([math.log(settings.first_noise), 1.0])  # the mean logarithm, and its weight

    @property
    def metres(self) -> float:
        return math.exp(self.estimate[0])


class Tracker:
    """Attributes:
    tracks: Each mover, as it is believed to be at the time of the last `advance`.
    names: The user's id for each track's number, where one was given.
    """

    def __init__(self, radius: float, settings: TrackingSettings = TrackingSettings()) -> None:  # noqa: B008
        self.tracks: Tracks = np.zeros(0, TRACK)
        self.names: dict[int, Hashable] = {}
        self._radius, self._settings, self._numbers, self._now = radius, settings, itertools.count(), 0.0

    def advance(self, now: float) -> None:
        """Carry the tracks forward, and drop those that have been unseen for too long."""
        seconds, self._now = now - self._now, now
        if seconds < 0:
            self._keep(np.zeros(len(self.tracks), np.bool_))
        else:
            _predict(self.tracks, seconds, self._settings)

    def observe(self, time: float, sightings: Sightings, noise: Noise, names: Sequence[Hashable] = ()) -> None:
        """Take in what one sensor reported at `time`. `names` are the sightings' ids, if any has one."""
        misses = np.empty((len(sightings), len(self.tracks)))
        _compare(self.tracks, sightings, time - self._now, noise.metres, self._settings, misses)
        if names:
            self._insist(names, misses)
        rows, columns = linear_sum_assignment(misses)
        owners = np.full(len(sightings), -1)
        owners[rows] = np.where(misses[rows, columns] < _NO_MATCH, columns, -1)
        if len(newcomers := np.flatnonzero(owners < 0)):
            owners[newcomers] = len(self.tracks) + np.arange(len(newcomers))
            self.tracks = np.concatenate((self.tracks, self._born(sightings["at"][newcomers])))
        _correct(self.tracks, sightings, owners, time, self._now, noise.estimate, self._settings)
        if names:
            numbers = self.tracks["number"][owners].tolist()
            self.names |= {number: name for number, name in zip(numbers, names, strict=True) if name is not None}

    def forget(self) -> None:
        """Drop the tracks that have been unseen for too long."""
        if (lapsed := self.tracks["unseen"] > self.tracks["memory"]).any():
            self._keep(~lapsed)

    def shift(self, turn: complex, offset: complex) -> None:
        """Move every track as the robot's pose has jumped. One that did not jump with it is soon put back."""
        moved = self.tracks["at"] * turn + offset
        self.tracks["variance"] += abs(moved - self.tracks["at"]) ** 2
        self.tracks["at"], self.tracks["trail_times"] = moved, -math.inf
        self.tracks["velocity"] *= turn

    def _keep(self, kept: NDArray[np.bool_]) -> None:
        self.tracks = self.tracks[kept]
        if self.names:
            self.names = {
                number: self.names[number] for number in self.tracks["number"].tolist() if number in self.names
            }

    def _born(self, places: Points) -> Tracks:
        born = np.zeros(len(places), TRACK)
        born["number"] = list(itertools.islice(self._numbers, len(places)))
        born["at"], born["radius"], born["hostile"], born["trail_times"] = places, self._radius, UNSAID, -math.inf
        born["variance"], born["velocity_variance"] = 1.0, self._settings.first_speed**2
        born["memory"] = self._settings.probation
        return born

    def _insist(self, names: Sequence[Hashable], misses: NDArray[np.float64]) -> None:
        """A named sighting belongs to the track of that name, and to no other named one."""
        numbers = self.tracks["number"].tolist()
        columns = {self.names[number]: column for column, number in enumerate(numbers) if number in self.names}
        named = [row for row, name in enumerate(names) if name is not None]
        misses[np.ix_(named, list(columns.values()))] = _NO_MATCH
        for row in named:
            if names[row] in columns:
                misses[row, columns[names[row]]] = -_NO_MATCH


def sighted(places: Points) -> Sightings:
    """Sightings that tell nothing but where."""
    sightings = np.zeros(len(places), SIGHTING)
    sightings["at"], sightings["radius"], sightings["hostile"] = places, UNSAID, UNSAID
    return sightings


@kernel
def _predict(tracks: Tracks, seconds: float, settings: TrackingSettings) -> None:
    for i in range(len(tracks)):
        track, noise = tracks[i], settings.manoeuvring * seconds
        track["at"] += track["velocity"] * seconds
        track["variance"] += seconds * (2 * track["covariance"] + seconds * (track["velocity_variance"] + noise / 3))
        track["covariance"] += seconds * (track["velocity_variance"] + noise / 2)
        track["velocity_variance"] += noise
        track["unseen"] += seconds


@inlined
def _expected(track: Any, ahead: float) -> tuple[complex, float]:
    """Where a track is so many seconds ahead, or behind, and the variance of that."""
    variance = track["variance"] + ahead * (2 * track["covariance"] + ahead * track["velocity_variance"])
    return track["at"] + ahead * track["velocity"], variance


@kernel
def _compare(
    tracks: Tracks,
    sightings: Sightings,
    ahead: float,
    noise: float,
    settings: TrackingSettings,
    misses: NDArray[np.float64],
) -> None:
    """How unlikely each sighting is to be each track's: twice the negative log-likelihood, or _NO_MATCH."""
    for column in range(len(tracks)):
        at, variance = _expected(tracks[column], ahead)
        leap = settings.slack * min(max(tracks[column]["unseen"] + ahead, 0.0), 0.25)
        variance += noise * noise + (leap / settings.gate) ** 2
        vagueness = 2 * math.log(variance)
        for row in range(len(sightings)):
            miss = squared(sightings[row]["at"] - at) / variance
            misses[row, column] = miss + vagueness if miss < settings.gate**2 else _NO_MATCH


@kernel
def _correct(
    tracks: Tracks,
    sightings: Sightings,
    owners: NDArray[np.int64],
    time: float,
    now: float,
    noise: NDArray[np.float64],
    settings: TrackingSettings,
) -> None:
    for i in range(len(sightings)):
        track, sighting = tracks[owners[i]], sightings[i]
        _measure_noise(track, sighting["at"], time, noise, settings)
        before, seconds = track["velocity"], max(track["unseen"] + time - now, 1e-3)
        gain = _update(track, 1.0, time - now, sighting["at"], math.exp(2 * noise[0]))
        if sighting["has_velocity"]:
            _update(track, 0.0, 1.0, sighting["velocity"], settings.told_noise**2)
        if track["hits"] >= 2:
            _note_acceleration(track, (track["velocity"] - before) * min(gain, 1 / seconds), seconds, settings)
        if sighting["radius"] != UNSAID:
            track["radius"] = sighting["radius"]
        if sighting["hostile"] != UNSAID:
            track["hostile"] = sighting["hostile"]
        track["hits"] += 1
        track["unseen"] = min(track["unseen"], now - time) if track["hits"] > 1 else now - time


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
def _note_acceleration(track: Any, acceleration: complex, seconds: float, settings: TrackingSettings) -> None:
    share = 1 - math.exp(-seconds / settings.smoothing)
    track["acceleration"] += share * (capped(acceleration, settings.slack) - track["acceleration"])
    track["agitation"] += (1 - math.exp(-seconds / settings.calming)) * (
        length(track["acceleration"]) - track["agitation"]
    )


@inlined
def _measure_noise(
    track: Any, at: complex, time: float, noise: NDArray[np.float64], settings: TrackingSettings
) -> None:
    trail, times = track["trail"], track["trail_times"]
    if time - 1 < times[1] < times[0] < time:
        share = (times[0] - times[1]) / (time - times[1])
        off = length(trail[0] - trail[1] - share * (at - trail[1])) / math.sqrt(1 + share**2 + (1 - share) ** 2)
        noise[1] = min(noise[1] + 1, settings.noise_memory)
        noise[0] += (math.log(max(off, settings.least_noise)) - noise[0]) / noise[1]
    trail[0], trail[1], times[0], times[1] = at, trail[0], time, times[0]

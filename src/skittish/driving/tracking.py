"""Tracks: who is where, and how fast, from sightings that come in any order, with noise of unknown size.

Each track is a constant-velocity Kalman filter. Sightings are assigned to tracks by the Hungarian method, whichever
sensor they come from. What a lidar finds is only a *candidate* until it has been seen to move.
"""

import math
from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import linear_sum_assignment

from skittish._jit import inlined, kernel, subroutine
from skittish.driving.perception.settings import TrackingSettings
from skittish.world.raster import Points, capped, length, squared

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

_NO_MATCH = 1e6


class Tracker:
    """Follows movers that have `radius` unless a sensor says otherwise.

    Attributes:
        tracks: Each mover, as it is believed to be at `now`.
        names: The user's id for each track's number, where one was given.
        now: The time of the last `advance`.
    """

    def __init__(self, radius: float, settings: TrackingSettings = TrackingSettings()) -> None:  # noqa: B008
        self.names: dict[int, Hashable] = {}
        self.now, self._radius, self._settings = 0.0, radius, settings
        self._store: Tracks = np.zeros(64, TRACK)  # the movers, then the candidates, then room for more
        self._movers = self._count = self._numbered = 0
        self._noise = np.array([math.log(settings.first_noise), 1.0])  # see `_measure_noise`
        self.shift(1 + 0j, 0j)  # loads the kernel, which a step may not need for hours

    @property
    def tracks(self) -> Tracks:
        return self._store[: self._movers]

    @property
    def with_candidates(self) -> Tracks:
        return self._store[: self._count]

    def advance(self, now: float) -> None:
        """Carry the tracks forward. If the clock has gone back, they are dropped."""
        seconds, self.now = now - self.now, now
        if seconds < 0:
            self._movers, self._count, self.names = 0, 0, {}
        _predict(self.with_candidates, seconds, self._settings)

    def observe(self, time: float, sightings: Sightings, names: Sequence[Hashable] = ()) -> NDArray[np.bool_]:
        """Take in what one sensor found at `time`, and say which of it is moving. `names` are ids, if any has one."""
        owners, moving = np.full(len(sightings), -1), np.empty(len(sightings), np.bool_)
        if not len(sightings):
            return moving
        misses = np.empty((len(sightings), self._count))
        _compare(self.with_candidates, sightings, time - self.now, self._noise, self._settings, misses)
        if names:
            self._insist(names, misses)
        rows, columns = linear_sum_assignment(misses)
        _assign(misses, rows, columns, owners)
        if self._count + len(sightings) >= len(self._store):  # `_sort` needs one to spare
            self._store = np.concatenate((self._store, np.zeros(self._count + len(sightings), TRACK)))
        self._count = _admit(self._store, self._count, sightings, self._radius, self._settings, owners)
        tracks = self.with_candidates
        _correct(tracks, sightings, owners, time, self.now, self._noise, self._settings)
        self._numbered = _confirm(tracks, sightings, owners, self._numbered, self._settings, moving)
        if names:
            numbers = tracks["number"][owners].tolist()
            self.names |= {number: name for number, name in zip(numbers, names, strict=True) if name is not None}
        self._movers = _sort(self._store, self._count)
        return moving

    def forget(self) -> None:
        """Drop the tracks that have been unseen for too long, or seen not to be there."""
        before = self._count
        self._movers, self._count = _forget(self._store[:before], self._settings)
        if self.names and self._count < before:
            self.names = {n: self.names[n] for n in self.tracks["number"].tolist() if n in self.names}

    def shift(self, turn: complex, offset: complex) -> None:
        """Move every track as the robot's pose has jumped. One that did not jump with it is soon put back."""
        _shift(self.with_candidates, turn, offset)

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
    """A tracker's sightings that tell nothing but where."""
    sightings = np.zeros(len(places), SIGHTING)
    sightings["at"], sightings["radius"], sightings["hostile"], sightings["proof"] = places, UNSAID, UNSAID, REPORTED
    return sightings


@kernel
def _predict(tracks: Tracks, seconds: float, settings: TrackingSettings) -> None:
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
def _shift(tracks: Tracks, turn: complex, offset: complex) -> None:
    for track in tracks:
        moved = track["at"] * turn + offset
        track["variance"] += squared(moved - track["at"])
        track["at"], track["velocity"] = moved, track["velocity"] * turn
        track["anchor"], track["footprint"] = track["anchor"] * turn + offset, track["footprint"] * turn + offset
        for k in range(2):
            track["trail"][k] = track["trail"][k] * turn + offset


@inlined
def _expected(track: Any, ahead: float) -> tuple[complex, float]:
    """Where a track is so many seconds ahead, or behind, and the variance of that."""
    variance = track["variance"] + ahead * (2 * track["covariance"] + ahead * track["velocity_variance"])
    return track["at"] + ahead * track["velocity"], variance


@inlined
def _variance_of(sighting: Any, reported: float) -> float:
    return reported if sighting["proof"] == REPORTED else float(sighting["noise"] ** 2)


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
        at, variance = _expected(track, ahead)
        leap = settings.slack * min(max(track["unseen"] + ahead, 0.0), 0.25)
        if track["echoed"] or sightings[0]["proof"] != REPORTED:  # legs are not where a camera puts the body
            leap = max(leap, track["radius"])
        variance += (leap / settings.gate) ** 2
        for row, sighting in enumerate(sightings):
            apart, total = squared(sighting["at"] - at), variance + _variance_of(sighting, usual)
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


@kernel
def _admit(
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
    for i, sighting in enumerate(sightings):
        track = tracks[owners[i]]
        if sighting["proof"] == REPORTED:
            _measure_noise(track, sighting["at"], time, noise, settings)
        before, seconds = track["velocity"], max(track["unseen"] + time - now, 0.0)
        gain = _update(track, 1.0, time - now, sighting["at"], _variance_of(sighting, math.exp(2 * noise[0])))
        if sighting["has_velocity"]:
            _update(track, 0.0, 1.0, sighting["velocity"], settings.told_noise**2)
        if track["hits"] >= 2 and seconds > 0:
            _note_acceleration(track, (track["velocity"] - before) * min(gain, 1 / seconds), seconds, settings)
        _note_size(track, sighting, settings)
        _note_proof(track, sighting, seconds, settings)
        if sighting["hostile"] != UNSAID:
            track["hostile"] = sighting["hostile"]
        track["unseen"] = min(track["unseen"], now - time) if track["hits"] else now - time
        track["hits"] += seconds > 0 or track["hits"] == 0
        track["missed"] = 0.0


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
def _note_proof(track: Any, sighting: Any, seconds: float, settings: TrackingSettings) -> None:
    """A mover is reported, or is twice found where there was nothing, or far from where it has left."""
    proof, travelled = sighting["proof"], length(track["at"] - track["anchor"]) > settings.travel
    track["echoed"] |= proof != REPORTED
    track["credit"] += 1.0 if proof == REPORTED else 0.5 * (proof == INTRUDING or (track["left"] and travelled))
    track["idle"] += seconds
    track["doubted"] = track["doubted"] + seconds if proof == UNPROVEN else 0.0
    if proof == REPORTED or (track["number"] != CANDIDATE and travelled):
        track["anchor"], track["idle"], track["doubted"] = track["at"], 0.0, 0.0


@kernel
def _confirm(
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
def _sort(store: Tracks, count: int) -> int:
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
def _forget(tracks: Tracks, settings: TrackingSettings) -> tuple[int, int]:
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

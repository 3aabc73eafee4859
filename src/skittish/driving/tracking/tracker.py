"""Keeps the tracks: carries them forward, and takes in sightings."""

import math
from collections.abc import Hashable, Sequence

import numpy as np
from numpy.typing import NDArray

from skittish.driving.tracking import kalman, lifecycle
from skittish.driving.tracking.association import associate
from skittish.driving.tracking.settings import TrackingSettings
from skittish.driving.tracking.tracks import TRACK, Sightings, Tracks


class MoverTracker:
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
        self._noise = np.array([math.log(settings.first_noise), 1.0])  # see `kalman._measure_noise`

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
        kalman.predict(self.with_candidates, seconds, self._settings)

    def observe(self, time: float, sightings: Sightings, names: Sequence[Hashable] = ()) -> NDArray[np.bool_]:
        """Take in what one sensor found at `time`, and say which of it is moving. `names` are ids, if any has one."""
        moving = np.empty(len(sightings), np.bool_)
        if not len(sightings):
            return moving
        ahead = time - self.now
        owners = associate(self.with_candidates, self.names, sightings, names, ahead, self._noise, self._settings)
        if self._count + len(sightings) >= len(self._store):  # `sort` needs one to spare
            self._store = np.concatenate((self._store, np.zeros(self._count + len(sightings), TRACK)))
        self._count = lifecycle.admit(self._store, self._count, sightings, self._radius, self._settings, owners)
        tracks = self.with_candidates
        kalman.correct(tracks, sightings, owners, time, self.now, self._noise, self._settings)
        self._numbered = lifecycle.confirm(tracks, sightings, owners, self._numbered, self._settings, moving)
        if names:
            numbers = tracks["number"][owners].tolist()
            self.names |= {number: name for number, name in zip(numbers, names, strict=True) if name is not None}
        self._movers = lifecycle.sort(self._store, self._count)
        return moving

    def forget(self) -> None:
        """Drop the tracks that have been unseen for too long, or seen not to be there."""
        before = self._count
        self._movers, self._count = lifecycle.forget(self._store[:before], self._settings)
        if self.names and self._count < before:
            self.names = {n: self.names[n] for n in self.tracks["number"].tolist() if n in self.names}

    def shift(self, turn: complex, offset: complex) -> None:
        """Move every track as the robot's pose has jumped. One that did not jump with it is soon put back."""
        kalman.shift(self.with_candidates, turn, offset)

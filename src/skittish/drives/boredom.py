"""Boredom: places grow dull as they are seen, and interesting again with time."""

import functools

import numpy as np
from numpy.typing import NDArray

from skittish._random import Purpose, seed_sequence
from skittish.drives.chua import chua
from skittish.errors import unknown_name
from skittish.world.chart import Indices

NEVER = 0  # in place of the time at which a cell was last seen
PATROLS = ("steady", "random", "chua")

_LEAST_SHARE, _MOST_SHARE = 0.02, 0.6  # of the map, that one round of a patrol takes in
_TEAM_SHARE = 0.3  # the least for a team, whose robots would all make for a few cells
_PATROL_STREAM = 100  # keeps its draws apart from the rest of a navigator's
_SIGNAL_ROUNDS = 2500  # after which a signal repeats
_CHUA_STRIDE = 25  # neighbouring samples are all but equal


class Boredom:
    """When each cell was last seen, and how long ago that must be for it to be worth another look.

    A patrol goes in rounds, each of which takes in the cells unseen for longest. A `steady` one takes few at a time,
    and so settles into a habit. The others let a signal set the size of each round, which keeps changing the route.

    Attributes:
        last_seen: A time for each flat index.
        now: The time, which counts sightings.
        stale: Cells last seen at this time or before it are interesting. While it is NEVER, only unseen ones are.
        discovered: The last time at which an interesting cell was seen.
    """

    def __init__(self, cells: int, patrol: str, seed: int) -> None:
        self.last_seen = np.zeros(cells, np.int32)
        self.now, self.stale, self.discovered = NEVER + 1, NEVER, NEVER
        self._signal, self._rounds = _signal(patrol, seed), 0

    def dull(self, cells: Indices) -> None:
        """Note that these cells have just been seen."""
        self.now += 1
        if self.interesting(cells).any():
            self.discovered = self.now
        self.last_seen[cells] = self.now

    def interesting(self, cells: Indices | NDArray[np.int32]) -> NDArray[np.bool_]:
        return self.last_seen[cells] <= self.stale

    def renew(self, cells: Indices, in_team: bool = False) -> None:
        """Begin a round of patrol over these cells. What has only just been seen stays dull."""
        self._rounds += 1
        least = _TEAM_SHARE if in_team else _LEAST_SHARE
        share = least + (_MOST_SHARE - least) * self._signal[self._rounds % len(self._signal)]
        rank = int(share * (len(cells) - 1))
        self.stale = min(int(np.partition(self.last_seen[cells], rank)[rank]), self.now - 1)


def _signal(patrol: str, seed: int) -> NDArray[np.float64]:
    """A number from 0 to 1 for each round, to be used again once all have been."""
    if patrol not in PATROLS:
        raise unknown_name("patrol", patrol, PATROLS)
    if patrol == "steady":
        return np.zeros(1)
    rng = np.random.default_rng(seed_sequence(seed, Purpose.NAVIGATOR, _PATROL_STREAM))
    return rng.random(_SIGNAL_ROUNDS) if patrol == "random" else np.roll(_chua_signal(), rng.integers(_SIGNAL_ROUNDS))


@functools.cache
def _chua_signal() -> NDArray[np.float64]:
    """The oscillator's z, which Loyola et al. use as a reward; here at its chaotic preset, thinned and rescaled."""
    z = chua(_SIGNAL_ROUNDS * _CHUA_STRIDE, "chaotic")[::_CHUA_STRIDE, 2]
    return np.asarray((z - z.min()) / np.ptp(z))

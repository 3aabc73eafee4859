"""Boredom: places grow dull as they are seen, and interesting again with time."""

import functools
from collections.abc import Iterator
from itertools import count

import numpy as np
from numpy.typing import NDArray

from skittish._random import Purpose, seed_sequence
from skittish.drives.chua import chua
from skittish.errors import unknown_name
from skittish.world.chart import Indices

Whim = NDArray[np.float64]  # [8, 8]: how much the robot fancies each district of a pattern that tiles the map

NEVER = 0  # in place of the time at which a cell was last seen
PATROLS = ("steady", "random", "chua")
NO_WHIM: Whim = np.ones((8, 8))

_RENEWED = 0.5  # the share of the map that each round of a patrol covers
_CAPRICE = 3.0  # a whim multiplies or divides interest by up to this
_CHUA_SAMPLES, _CHUA_STRIDE = 2**17 - 1, 25


class Boredom:
    """When each cell was last seen, and how long ago that must be for it to be worth another look.

    Attributes:
        last_seen: A time for each flat index.
        now: The time, which counts sightings.
        stale: Cells last seen at this time or before it are interesting. While it is NEVER, only unseen ones are.
        discovered: The last time at which an interesting cell was seen.
    """

    def __init__(self, cells: int) -> None:
        self.last_seen = np.zeros(cells, np.int32)
        self.now, self.stale, self.discovered = NEVER + 1, NEVER, NEVER

    def dull(self, cells: Indices) -> None:
        """Note that these cells have just been seen."""
        self.now += 1
        if self.interesting(cells).any():
            self.discovered = self.now
        self.last_seen[cells] = self.now

    def interesting(self, cells: Indices) -> NDArray[np.bool_]:
        return self.last_seen[cells] <= self.stale

    def renew(self, cells: Indices) -> None:
        """Begin a round of patrol: of these cells, the ones unseen for longest become interesting again."""
        rank = int(_RENEWED * (len(cells) - 1))
        self.stale = min(int(np.partition(self.last_seen[cells], rank)[rank]), self.now - 1)


def whims(patrol: str, seed: int) -> Iterator[Whim]:
    """Endless changes of taste, from the source that `patrol` names, which keep a patrol from settling into a habit."""
    if patrol not in PATROLS:
        raise unknown_name("patrol", patrol, PATROLS)
    rng = np.random.default_rng(seed_sequence(seed, Purpose.NAVIGATOR, len(PATROLS)))
    if patrol == "steady":
        return (NO_WHIM for _ in count())
    if patrol == "random":
        return (_CAPRICE ** rng.uniform(-1, 1, NO_WHIM.shape) for _ in count())
    signal, district = _chua_signal(), np.arange(NO_WHIM.size).reshape(NO_WHIM.shape)
    starts = count(int(rng.integers(len(signal))), NO_WHIM.size)
    return (_CAPRICE ** signal.take(start + district, mode="wrap") for start in starts)


@functools.cache
def _chua_signal() -> NDArray[np.float64]:
    """The chaotic oscillator's z, which the boredom paper uses as its reward, thinned and scaled to [-1, 1]."""
    z = chua(_CHUA_SAMPLES, "chaotic")[::_CHUA_STRIDE, 2]
    return np.asarray(z / np.abs(z).max())

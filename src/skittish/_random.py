"""Random numbers inside kernels: SplitMix64, a fraction of the cost of passing a numpy Generator in."""

from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

from skittish._jit import inlined, signed
from skittish.errors import check_count

Stream = NDArray[np.uint64]  # [1], the generator's state

GOLDEN = np.uint64(0x9E3779B97F4A7C15)


class Purpose(IntEnum):
    """Keeps the streams of one seed apart, so that a navigator cannot foresee the world's dice."""

    WORLD = 0
    NAVIGATOR = 1
    LEARNER = 2
    MAP = 3


def seed_sequence(seed: int, purpose: Purpose, *keys: int) -> np.random.SeedSequence:
    return np.random.SeedSequence(check_count("seed", seed), spawn_key=(purpose, *keys))


def new_stream(seed: int, purpose: Purpose, *keys: int) -> Stream:
    return seed_sequence(seed, purpose, *keys).generate_state(1, np.uint64).view(np.uint64)


@inlined
def scramble(state: np.uint64) -> np.uint64:
    """64 random bits from a counter that advances by `GOLDEN`."""
    state = (state ^ (state >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    state = (state ^ (state >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return state ^ (state >> np.uint64(31))


@inlined
def fraction(bits: np.uint64) -> float:
    """Random bits as a number in [0, 1)."""
    return float(np.int64(bits >> np.uint64(11))) * 2.0**-53


@inlined
def pick(bits: np.uint64, count: int) -> int:
    """0 to `count - 1`, from the low half of `bits`: all but independent of their `fraction`."""
    return signed(bits & np.uint64(0xFFFFFFFF)) * count >> 32


@inlined
def uniform(stream: Stream) -> float:
    """A draw from [0, 1)."""
    stream[0] += GOLDEN
    return fraction(scramble(stream[0]))


@inlined
def below(stream: Stream, count: int) -> int:
    """A draw from 0 to `count - 1`."""
    return int(uniform(stream) * count)

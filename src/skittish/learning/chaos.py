"""The boredom paper's Algorithm 1: where nothing pays, rewards come from the Chua oscillator."""

import functools

import numpy as np
from numpy.typing import NDArray

from skittish.drives.chua import MAX_SAMPLES, chua
from skittish.errors import SkittishError


def chaotic_rewards(states: int, actions: int, bored: float) -> NDArray[np.float64]:
    """A table [states, actions] of the oscillator's z: Loyola et al. eq. 5.

    If `bored` is above 0.5 it fills the whole table, and otherwise the first half of the states.
    """
    if states * actions > MAX_SAMPLES:
        raise SkittishError(f"chaotic rewards cover at most {MAX_SAMPLES // actions:,} cells, not {states:,}")
    rewards = _z(states * actions).reshape(states, actions).copy()
    if bored <= 0.5:
        rewards[states // 2 :] = 0
    return rewards


@functools.lru_cache(maxsize=1)
def _z(samples: int) -> NDArray[np.float64]:
    return chua(samples)[:, 2].copy()

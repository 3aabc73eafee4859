"""Says which of several sightings belongs to which of the things that are being followed."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from skittish.world.fields import NOWHERE


def pair_nearest(misses: NDArray[np.float64], limits: ArrayLike) -> NDArray[np.int64]:
    """For each row of `misses`, a column of its own within that column's limit, or NOWHERE. The nearest pair first."""
    pairs = np.argwhere(misses <= np.asarray(limits))
    owners, taken = np.full(len(misses), NOWHERE, np.int64), set()
    for row, column in pairs[misses[*pairs.T].argsort(kind="stable")].tolist():
        if owners[row] == NOWHERE and column not in taken:
            owners[row] = column
            taken.add(column)
    return owners

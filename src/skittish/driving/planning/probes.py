"""Reading a lattice at every sample's place at once.

A loop that looks values up cannot be vectorised. So `gather` has one that does nothing else, between the loop that
finds the nodes and the caller's, which blends them.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import DTypeLike, NDArray

from skittish._jit import vectorised
from skittish.world.raster import Points, blend, locate


class Probe(NamedTuple):
    """Each sample's place among the nodes, as from `locate`, and the values round it. All are [samples]."""

    row: NDArray[np.uintp]
    column: NDArray[np.uintp]
    right: NDArray[np.float64]
    up: NDArray[np.float64]
    corners: NDArray[Any]  # [4, samples], in the order that `blend` takes


def new_probe(samples: int, dtype: DTypeLike) -> Probe:
    row, column = np.zeros((2, samples), np.uintp)
    return Probe(row, column, np.zeros(samples), np.zeros(samples), np.zeros((4, samples), dtype))


@vectorised
def gather(values: NDArray[Any], corner: complex, step: complex, places: Points, samples: int, probe: Probe) -> None:
    for i in range(samples):
        probe.row[i], probe.column[i], probe.right[i], probe.up[i] = locate(values.shape, corner, step, places[i])
    for i in range(samples):
        fetch(values, probe, i)


@vectorised
def fetch(values: NDArray[Any], probe: Probe, i: int) -> None:
    low, west = probe.row[i], probe.column[i]
    high, east = low + np.uintp(1), west + np.uintp(1)
    probe.corners[0, i], probe.corners[1, i] = values[low, west], values[low, east]
    probe.corners[2, i], probe.corners[3, i] = values[high, west], values[high, east]


@vectorised
def reading(probe: Probe, i: int) -> tuple[Any, Any, Any]:
    """A sample's value, and its slopes from node to node."""
    corners = probe.corners
    return blend(corners[0, i], corners[1, i], corners[2, i], corners[3, i], probe.right[i], probe.up[i])

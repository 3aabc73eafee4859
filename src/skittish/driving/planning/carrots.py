"""Pure pursuit (Coulter 1992) of the route, from anywhere: head for a *carrot* that lies some way down the cost to go.

Following the slope itself weaves in a corridor and meets a door at an angle. Carrots are found for the nodes of a
lattice when a rollout first comes by, and are kept for as long as the cost to go is.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from skittish._jit import inlined, subroutine
from skittish.driving.planning.probes import Probe, fetch, gather
from skittish.dynamics.chassis import Chassis
from skittish.world.raster import Points, Raster, interpolate, length, unit

_STRIDES = 8  # down the slope to a carrot


class Carrots(NamedTuple):
    cost_to_go: Raster  # m
    target: complex  # m, where that is 0
    lookahead: float  # m
    step: complex  # m between nodes, from the corner of the cost to go
    offsets: NDArray[np.complex64]  # [rows, columns] m from each node to its carrot; 0 until it is needed


def carrots_for(cost_to_go: Raster, target: complex, chassis: Chassis, seconds: float) -> Carrots:
    """With a lookahead of so many seconds at top speed, within reason for the body's size."""
    every = max(round(0.7 * chassis.radius / abs(cost_to_go.step)), 1)
    lookahead = min(max(seconds * chassis.max_speed, 2 * chassis.radius), 6 * chassis.radius)
    offsets = np.zeros([math.ceil(side / every) + 1 for side in cost_to_go.values.shape], np.complex64)
    return Carrots(cost_to_go, target, lookahead, every * cost_to_go.step, offsets)


@inlined
def gather_carrots(
    carrots: Carrots, clearance: Raster, least: float, places: Points, wanted: NDArray[np.bool_], probe: Probe
) -> None:
    """After this, the probe reads the offset to the carrot for each sample that `wanted` one."""
    gather(carrots.offsets, carrots.cost_to_go.corner, carrots.step, places, len(wanted), probe)
    for i in range(len(wanted)):
        corners = probe.corners
        if wanted[i] & (corners[0, i].real * corners[1, i].real * corners[2, i].real * corners[3, i].real == 0):
            _find_round(carrots, clearance, least, int(probe.row[i]), int(probe.column[i]))
            fetch(carrots.offsets, probe, i)


@subroutine
def _find_round(carrots: Carrots, clearance: Raster, least: float, bottom: int, left: int) -> None:
    for row in range(bottom, bottom + 2):
        for column in range(left, left + 2):
            if carrots.offsets[row, column] == 0:
                node = carrots.cost_to_go.corner + carrots.step * complex(column, row)
                carrots.offsets[row, column] = _find(carrots, clearance, least, node) - node + 1e-6


@inlined
def _find(carrots: Carrots, clearance: Raster, least: float, start: complex) -> complex:
    """It stops short where the straight line to it would cut a corner."""
    at, stride = start, carrots.lookahead / _STRIDES
    for done in range(_STRIDES):
        if length(carrots.target - at) < max(2 * stride, length(carrots.step)):
            return carrots.target
        onward = at - stride * unit(interpolate(carrots.cost_to_go, at)[1])
        if done >= _STRIDES // 3 and interpolate(clearance, (start + onward) / 2)[0] < least:
            break
        at = onward
    return at

"""From a row of features to a chance, through two layers of rectified units."""

import functools
import math
from importlib.resources import files
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from skittish._jit import inlined, subroutine
from skittish.lookahead.intuition.features import FEATURES, Row

Matrix = NDArray[np.float32]  # [inputs + 1, outputs]; the last row is the bias

WIDTHS = FEATURES, 128, 32, 1
WEIGHTS = files("skittish.lookahead.intuition") / "weights.npz"


class Network(NamedTuple):
    first: Matrix
    second: Matrix
    third: Matrix
    units: NDArray[np.float32]  # [layers, widest]: room for each layer's values, the features first


def new_network(layers: tuple[Matrix, Matrix, Matrix]) -> Network:
    return Network(*layers, np.zeros((len(WIDTHS), max(WIDTHS)), np.float32))


@functools.cache
def trained_layers() -> tuple[Matrix, Matrix, Matrix]:
    with WEIGHTS.open("rb") as file, np.load(file) as stored:
        first, second, third = (stored[name].astype(np.float32) for name in Network._fields[:3])
    return first, second, third


@subroutine
def appraise(network: Network, row: Row) -> float:
    """The chance of arriving from the position that `row` describes, less a little for each tick that it takes."""
    units = network.units
    _feed(row, network.first, units[1], np.float32(0))
    _feed(units[1], network.second, units[2], np.float32(0))
    _feed(units[2], network.third, units[3], np.float32(-np.inf))
    return 1 / (1 + math.exp(-units[3, 0]))


@inlined
def _feed(inputs: Row, weights: Matrix, outputs: Row, floor: np.float32) -> None:
    """Eight inputs at a time, so that the outputs are seldom stored. Each sum keeps its order on any machine."""
    count, width = weights.shape[0] - 1, weights.shape[1]
    for j in range(width):
        outputs[j] = weights[count, j]
    for i in range(0, count, 8):
        x, w = inputs[i:], weights[i:]
        a, b, c, d, e, f, g, h = x[0], x[1], x[2], x[3], x[4], x[5], x[6], x[7]
        for j in range(width):
            low = (a * w[0, j] + b * w[1, j]) + (c * w[2, j] + d * w[3, j])
            outputs[j] += low + ((e * w[4, j] + f * w[5, j]) + (g * w[6, j] + h * w[7, j]))
    for j in range(width):
        outputs[j] = max(outputs[j], floor)

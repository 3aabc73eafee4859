"""What intuition makes of the positions that a plan leads to."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from skittish._jit import kernel, signed
from skittish.dynamics.atlas import Atlas
from skittish.dynamics.opponents import Opponents
from skittish.lookahead.intuition.features import describe
from skittish.lookahead.intuition.ground import Ground
from skittish.lookahead.intuition.network import Network, appraise
from skittish.world.fields import NOWHERE

WORK = 150  # what one position costs


class Intuition(NamedTuple):
    """What it takes to judge positions on one stage, against one cast."""

    ground: Ground
    network: Network
    traits: NDArray[np.float32]  # [opponents, TRAITS]


@kernel
def mean_chance(atlas: Atlas, intuition: Intuition, robots: NDArray[np.int32], opponents: Opponents) -> float:
    """Of arriving, over some positions: a cell of `robots`, or NOWHERE if it has won, and a row of `opponents`."""
    ground, network, traits = intuition
    total, row = 0.0, network.units[0]
    for i in range(len(robots)):
        if robots[i] == NOWHERE:
            total += 1
        else:
            describe(atlas, ground, signed(robots[i]), opponents[i], traits, row)
            total += appraise(network, row)
    return total / len(robots)

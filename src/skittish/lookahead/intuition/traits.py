"""What an opponent has been like, as running averages that rest on no model of it. Each starts at 0."""

import numpy as np
from numpy.typing import NDArray

from skittish._jit import inlined, subroutine
from skittish.dynamics.atlas import Atlas, move_toward, ticks_between
from skittish.world.moves import offset

Traits = NDArray[np.float32]  # [TRAITS]

TRAITS = 8
_ACQUAINTANCE, _KEEN_NEAR, _KEEN_FAR, _KEEN_NOW, _DIRECT, _STILL, _HOMING, _RELUCTANT = range(TRAITS)
_NEAR = 6  # moves


@subroutine
def note_move(atlas: Atlas, traits: Traits, before: int, after: int, robot: int, due: float) -> None:
    """Take in a tick on which it went from `before` to `after`. `due` is the chance that it had a move to make."""
    gap, chase = ticks_between(atlas, before, robot), before + offset(move_toward(atlas, before, robot), atlas.width)
    closed = float(min(max(gap - ticks_between(atlas, after, robot), -1), 1))
    rate = due * (0.3 - 0.24 * traits[_ACQUAINTANCE])
    _blend(traits, _KEEN_NEAR if gap <= _NEAR else _KEEN_FAR, closed, 0.15 * due)
    _blend(traits, _KEEN_NOW, closed, 0.5 * due)
    _blend(traits, _DIRECT, 1.0 if after == chase else 0.0, rate)
    _blend(traits, _STILL, 1.0 if after == before else 0.0, rate)
    _blend(traits, _HOMING, 8 / (4 + atlas.to_goal[after]), 0.04 * due)
    if atlas.to_goal[chase] > atlas.to_goal[before]:  # to chase would be to leave the goal
        _blend(traits, _RELUCTANT, 1.0 if atlas.to_goal[after] <= atlas.to_goal[before] else -1.0, 0.1 * due)
    _blend(traits, _ACQUAINTANCE, 1.0, 0.08 * due)


@inlined
def _blend(traits: Traits, trait: int, value: float, rate: float) -> None:
    traits[trait] += rate * (value - traits[trait])

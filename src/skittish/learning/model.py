"""A model of a world, whether known or learned."""

from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from skittish._jit import inlined, subroutine

# Outcomes form linked lists, which end at outcome 0.
PAIR = np.dtype([("weight", "f8"), ("paid", "f8"), ("first", "u4")], align=True)
OUTCOME = np.dtype([("weight", "f8"), ("target", "u4"), ("sibling", "u4"), ("source", "u4"), ("cousin", "u4")])


class Model(NamedTuple):
    """Where each action has led from each state, and what it has paid. Weights are counts or probabilities."""

    pairs: NDArray[np.void]  # [states, actions]: the sums of its outcomes' weights and rewards, and the first of them
    outcomes: NDArray[np.void]  # each links to a sibling of the same pair, and to a cousin with the same target
    inbound: NDArray[np.uint32]  # [states + 1]: the first outcome that leads to each state; the last state is the end
    used: NDArray[np.int64]  # [1]: how many outcomes there are

    @classmethod
    def blank(cls, states: int, actions: int, outcomes: int) -> Self:
        pairs = np.zeros((states, actions), PAIR)
        return cls(pairs, np.zeros(outcomes + 1, OUTCOME), np.zeros(states + 1, np.uint32), np.zeros(1, np.int64))


@subroutine
def record(model: Model, state: int, action: int, reward: float, reached: int, ended: bool, weight: float) -> None:
    """Add `weight` to an outcome."""
    pair, target = model.pairs[state, action], len(model.pairs) if ended else reached
    at = np.int64(pair["first"])
    while at and model.outcomes[at]["target"] != target:
        at = np.int64(model.outcomes[at]["sibling"])
    if not at:
        model.used[0] = at = model.used[0] + 1
        new = model.outcomes[at]
        new["source"], new["target"] = state, target
        new["sibling"], new["cousin"] = pair["first"], model.inbound[target]
        pair["first"] = model.inbound[target] = at
    model.outcomes[at]["weight"] += weight
    pair["weight"] += weight
    pair["paid"] += weight * reward


@inlined
def expect(model: Model, values: NDArray[np.float64], gamma: float, state: int, action: int) -> tuple[float, float]:
    """R(s, a) + gamma sum P(s, a, s') V(s'), Loyola et al. eq. 2, as `onward + loop * V(s)`. Returns both terms.

    Solving for V(s) at once spares the many rounds that an action which may go nowhere would take to settle.
    """
    pair = model.pairs[np.uintp(state), np.uintp(action)]
    onward, loop, at = 0.0, 0.0, pair["first"]
    while at:
        outcome = model.outcomes[at]
        stays = outcome["target"] == state
        loop += outcome["weight"] if stays else 0.0
        onward += 0.0 if stays else outcome["weight"] * values[outcome["target"]]
        at = outcome["sibling"]
    share = 1 / pair["weight"]
    return (pair["paid"] + gamma * onward) * share, gamma * loop * share

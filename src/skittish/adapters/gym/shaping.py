"""Potential-based shaping, which guides a learner and leaves the best policy as it was."""

from typing import NamedTuple, Self

from skittish._jit import inlined
from skittish.errors import check_number

GAMMA = 0.99  # most learners' discount


class Shaping(NamedTuple):
    """Adds F = gamma Phi(s') - Phi(s) to each reward: Ng, Harada and Russell (1999), eq. 2.

    The potential Phi is -`weight` times the share of the trip that is left, and 0 once the episode has terminated.
    """

    weight: float
    gamma: float

    @classmethod
    def checked(cls, weight: float, gamma: float) -> Self:
        """`True` is a weight of 1."""
        weight = float(weight) if isinstance(weight, bool) else weight
        return cls(check_number("shaping", weight), check_number("gamma", gamma, 0, 1))


@inlined
def bonus(shaping: Shaping, trip: float, before: float, after: float, terminated: bool) -> float:
    """For one step, given the distances to the goal at the start, before the step and after it."""
    return shaping.weight * (before - (0 if terminated else shaping.gamma * after)) / trip if trip > 0 else 0.0

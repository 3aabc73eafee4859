"""Value iteration: the exact answer for a model."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from skittish._jit import kernel
from skittish.learning.agenda import Agenda, propagate, waiting
from skittish.learning.model import Model, expect

_PRECISION = 1e-11


class Bellman(NamedTuple):
    """V(s) = the most that any action of the model is expected to give: Loyola et al. eqs 1-2."""

    model: Model
    values: NDArray[np.float64]  # [states + 1]
    gamma: float

    def back_up(self, state: int) -> bool:
        best = old = self.values[state]  # values start too low, and only rise
        for action in range(self.model.pairs.shape[1]):
            if self.model.pairs[state, action]["weight"]:
                onward, loop = expect(self.model, self.values, self.gamma, state, action)
                best = max(best, onward / (1 - loop))
        self.values[state] = best
        return bool(best - old > _PRECISION * abs(best))


def value_iteration(model: Model, gamma: float) -> NDArray[np.float64]:
    """The exact Q table of a model. An untried action is worth the least that any could be; an untried state, 0."""
    states, weights = len(model.pairs), model.pairs["weight"]
    known = np.flatnonzero(weights.any(axis=1))
    tried = weights[known] > 0
    floor = np.min(model.pairs["paid"][known][tried] / weights[known][tried], initial=0) / (1 - gamma)
    bellman, agenda = Bellman(model, np.append(np.full(states, floor), 0), gamma), Agenda.blank(states)
    agenda.ring[: len(known)], agenda.listed[known], agenda.ends[1] = known, True, len(known)
    q = np.zeros(weights.shape)
    q[known] = floor
    while not _iterate(bellman, agenda, q):
        pass  # Python gets its chance to see Ctrl-C
    return q


@kernel
def _iterate(bellman: Bellman, agenda: Agenda, q: NDArray[np.float64]) -> bool:
    """Work for some milliseconds. Once the values have settled, fill in `q` and return True."""
    model, values, gamma = bellman
    propagate(bellman, model, agenda, 1 << 19)
    if waiting(agenda):
        return False
    for state in range(q.shape[0]):
        for action in range(q.shape[1]):
            if model.pairs[state, action]["weight"]:
                onward, loop = expect(model, values, gamma, state, action)
                q[state, action] = onward + loop * values[state]
    return True

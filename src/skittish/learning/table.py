"""Q-learning and SARSA on a table."""

from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from skittish._jit import inlined, signed
from skittish._random import pick, scramble
from skittish.learning.settings import Settings

MAX_ACTIONS = 2**16 - 1


class Table(NamedTuple):
    """A value for each state and action.

    Each state's best actions are kept beside the values, as few updates change them and finding them costs more than
    all the rest of a step.
    """

    q: NDArray[np.float64]  # [states, actions]
    best: NDArray[np.float64]  # [states]: the best value
    rival: NDArray[np.float64]  # [states]: no other action's value is above this; infinite in a tie
    leaders: NDArray[np.uint16]  # [states, actions]: the actions that have the best value, unless all do
    ties: NDArray[np.uint16]  # [states]: how many do
    greedy: NDArray[np.uint16]  # [states]: the one of them to take at the next visit
    alpha: float
    gamma: float
    on_policy: bool

    @classmethod
    def blank(cls, states: int, actions: int, settings: Settings) -> Self:
        values = np.zeros((states, actions)), np.zeros(states), np.full(states, np.inf)
        leaders, ties = np.zeros((states, actions), np.uint16), np.full(states, actions, np.uint16)
        rule = settings.alpha, settings.gamma, settings.method != "q-learning"
        return cls(*values, leaders, ties, np.zeros(states, np.uint16), *rule)

    def begin(self, state: int, epsilon: float, bits: np.uint64) -> int:
        return _choose(self, state, epsilon, bits)

    def advance(
        self, state: int, action: int, reward: float, reached: int, ended: bool, epsilon: float, bits: np.uint64
    ) -> int:
        """Q(s, a) += alpha (r + gamma Q' - Q(s, a)): Araiza-Illan & Dodd eq. 1, Loyola et al. eqs 3-4.

        Q' is the best value of the state reached in Q-learning, that of the next action in SARSA, and 0 at the end.
        """
        discount = 0.0 if ended else self.gamma
        if self.on_policy:
            following = _choose(self, reached, epsilon, bits)
            _update(self, state, action, reward + discount * self.q[np.uintp(reached), np.uintp(following)], bits)
            return following
        _update(self, state, action, reward + discount * self.best[np.uintp(reached)], bits)
        return _choose(self, reached, epsilon, bits)

    def action_values(self) -> NDArray[np.float64]:
        return self.q

    @property
    def turns_at_once(self) -> int:
        return 1 << 22


@inlined
def _choose(table: Table, state: int, epsilon: float, bits: np.uint64) -> int:
    """Epsilon-greedy, with ties broken at random."""
    row, actions = np.uintp(state), table.q.shape[1]
    greedy = signed(table.greedy[row])
    if table.ties[row] > 1 or not table.on_policy:  # Q-learning's values tie too often for this to be predicted
        if table.ties[row] == actions:
            return pick(bits, actions)
        _draw_leader(table, row, bits << np.uint64(16))
    explores = signed(bits >> np.uint64(11)) < signed(epsilon * 2.0**53)  # `fraction(bits) < epsilon`, but 6% quicker
    return greedy + ((pick(bits, actions) - greedy) & -int(explores))  # no branch could be predicted


@inlined
def _draw_leader(table: Table, row: np.uintp, bits: np.uint64) -> None:
    """Break the tie for the next visit now, so that no step has to wait for it."""
    table.greedy[row] = table.leaders[row, np.uintp(pick(bits, table.ties[row]))]


@inlined
def _update(table: Table, state: int, action: int, target: float, bits: np.uint64) -> None:
    row, column = np.uintp(state), np.uintp(action)
    old, best, rival = table.q[row, column], table.best[row], table.rival[row]
    table.q[row, column] = new = old + table.alpha * (target - old)
    if abs(old) + abs(target) == 0:  # as on most of a large map, until rewards have spread that far
        return
    leads = old == best
    best, challenger = (new if leads else best), (rival if leads else new)
    table.best[row], table.rival[row] = best, max(rival, challenger)
    # Whether `challenger >= best and new != old`, as one test: that seldom holds, but either half alone often does.
    if min(challenger - best + 1e-300, abs(new - old)) > 0:
        _rank(table, row)
        _draw_leader(table, row, scramble(bits))


@inlined
def _rank(table: Table, row: np.uintp) -> None:
    """Find a state's leaders afresh."""
    best = rival = -np.inf
    for action in range(table.q.shape[1]):
        value = table.q[row, action]
        best, rival = max(best, value), max(rival, min(best, value))
    count = 0
    for action in range(table.q.shape[1]):
        table.leaders[row, np.uintp(count)] = action
        count += table.q[row, action] == best
    table.ties[row] = count
    table.best[row], table.rival[row] = best, rival if count == 1 else np.inf

"""Q-learning and SARSA on a table."""

from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from skittish._jit import inlined
from skittish._random import fraction, pick
from skittish.learning.settings import Settings

MAX_ACTIONS = 2**16 - 1


class Table(NamedTuple):
    """A value for each state and action.

    Each state's best actions are kept beside the values, as few updates change them and finding them costs more than
    all the rest of a step.
    """

    q: NDArray[np.float64]  # [states, actions]
    podium: NDArray[np.float64]  # [states, 2]: the best value, and a bound on all others that is infinite in a tie
    leader: NDArray[np.int32]  # [states]: the best action; or, if several are, minus how many
    tied: NDArray[np.uint16]  # [states, actions]: the best actions, unless all are
    alpha: float
    gamma: float
    on_policy: bool

    @classmethod
    def blank(cls, states: int, actions: int, settings: Settings) -> Self:
        q, tied = np.zeros((states, actions)), np.zeros((states, actions), np.uint16)
        podium, leader = np.zeros((states, 2)), np.full(states, -actions, np.int32)
        podium[:, 1] = np.inf
        return cls(q, podium, leader, tied, settings.alpha, settings.gamma, settings.method != "q-learning")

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
            _update(self, state, action, reward + discount * self.q[np.uintp(reached), np.uintp(following)])
            return following
        _update(self, state, action, reward + discount * self.podium[np.uintp(reached), 0])
        return _choose(self, reached, epsilon, bits)

    def action_values(self) -> NDArray[np.float64]:
        return self.q

    @property
    def pace(self) -> int:
        return 1 << 22


@inlined
def _choose(table: Table, state: int, epsilon: float, bits: np.uint64) -> int:
    """Epsilon-greedy, with ties broken at random."""
    row, actions = np.uintp(state), table.q.shape[1]
    greedy = int(np.int64(table.leader[row]))
    if greedy < 0:
        if -greedy == actions:
            return pick(bits, actions)
        greedy = int(np.int64(table.tied[row, np.uintp(pick(bits, -greedy))]))
    return greedy + ((pick(bits, actions) - greedy) & -int(fraction(bits) < epsilon))  # no branch could be predicted


@inlined
def _update(table: Table, state: int, action: int, target: float) -> None:
    row, column = np.uintp(state), np.uintp(action)
    old, best, rival = table.q[row, column], table.podium[row, 0], table.podium[row, 1]
    table.q[row, column] = new = old + table.alpha * (target - old)
    if new == old:
        return
    leads = old == best
    best, rival = (new if leads else best), (rival if leads else max(rival, new))
    table.podium[row, 0], table.podium[row, 1] = best, rival
    if best <= rival:
        _rank(table, row)


@inlined
def _rank(table: Table, row: np.uintp) -> None:
    """Find a state's leaders afresh."""
    best = rival = -np.inf
    for action in range(table.q.shape[1]):
        value = table.q[row, action]
        best, rival = max(best, value), max(rival, min(best, value))
    count = 0
    for action in range(table.q.shape[1]):
        table.tied[row, np.uintp(count)] = action
        count += table.q[row, action] == best
    table.leader[row] = np.int64(table.tied[row, 0]) if count == 1 else -count
    table.podium[row, 0], table.podium[row, 1] = best, rival if count == 1 else np.inf

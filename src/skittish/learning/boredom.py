"""The boredom learner: it tries what has not yet bored it, and plans its way there through the model it has learned.

An action's *interest* starts at 1 and fades with each try. Its worth to the learner is

    interest * hope + (1 - interest) * what the model expects of it

where *hope* is what it would be worth if it went where it is aimed, and if any state not yet seen paid the best reward
met so far; it counts only where it is above what is expected. So the intrinsic reward never outweighs the real one. It
leaves no trace in the final policy, which is value iteration on the model's real rewards alone.
"""

from collections.abc import Callable
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from skittish._jit import inlined, signed, subroutine
from skittish.errors import SkittishError
from skittish.learning.agenda import Agenda, propagate, put, put_sources, take, waiting
from skittish.learning.model import Model, expect, record
from skittish.learning.planning import value_iteration

Intrinsic = Callable[[Any, int, int], float]  # a state, an action and its tries so far, to the interest that is left

FADE = 0.95  # on slippery ground: the share of its interest that a move keeps at each try
PLANNING = 2048  # the most states that are backed up after a step
STRAIGHT = 4  # on a map, the first moves: only a wall in the very cell that they aim at can stop them


def check_intrinsic(intrinsic: Intrinsic | None, method: str) -> Intrinsic | None:
    if intrinsic is not None and not (callable(intrinsic) and method == "boredom"):
        raise SkittishError("intrinsic must be a function of (state, action, tries), and the method must be 'boredom'")
    return intrinsic


class Boredom(NamedTuple):
    """A learned model, with hopeful values over it."""

    model: Model
    agenda: Agenda
    values: NDArray[np.float64]  # [states + 2]: after the states come the end, and a state that is never seen
    boredom: NDArray[np.float64]  # [states, actions]: 1 - interest
    aims: NDArray[np.uint32]  # [states, actions]: the state that each action is meant to reach
    order: NDArray[np.int64]  # [actions]: of equal actions the earlier is taken, so it sweeps rather than wanders
    prize: NDArray[np.float64]  # [1]: the best reward met so far, as if paid for ever where it can be; or 0
    gamma: float
    fade: float  # 0 where one try tells all; 1 if the caller sets `boredom`

    @classmethod
    def blank(
        cls, model: Model, gamma: float, fade: float, rng: np.random.Generator, aims: NDArray[np.uint32] | None = None
    ) -> Self:
        """`aims` are those of a map's moves. Without them, any action may lead to a state never seen."""
        states, actions = model.pairs.shape
        order = rng.permutation(actions)
        if aims is None:
            aims = np.full((states, actions), states + 1, np.uint32)
        else:
            order = np.concatenate((order[order < STRAIGHT], order[order >= STRAIGHT]))
        values = np.full(states + 2, 1 / gamma)  # until it meets a reward, it hopes for 1
        values[states] = 0
        return cls(model, Agenda.blank(states), values, np.zeros(aims.shape), aims, order, np.zeros(1), gamma, fade)

    def begin(self, state: int, epsilon: float, bits: np.uint64) -> int:
        return _decide(self, state)

    def advance(
        self, state: int, action: int, reward: float, reached: int, ended: bool, epsilon: float, bits: np.uint64
    ) -> int:
        _remember(self, state, action, reward, reached, ended)
        return _decide(self, state if ended else reached)

    def back_up(self, state: int) -> bool:
        old = self.values[state]
        self.values[state] = new = _best(self, state)[1]
        return bool(abs(new - old) > 0.1 * (1 - self.gamma) * abs(old))  # a tenth of what one step's delay costs

    def action_values(self) -> NDArray[np.float64]:
        return value_iteration(self.model, self.gamma)

    @property
    def turns_at_once(self) -> int:
        return 1 << 12


@inlined
def _remember(learner: Boredom, state: int, action: int, reward: float, reached: int, ended: bool) -> None:
    model, aim = learner.model, signed(learner.aims[state, action])
    record(model, state, action, reward, reached, ended, 1.0)
    learner.boredom[state, action] = 1 - (1 - learner.boredom[state, action]) * learner.fade
    put(learner.agenda, state)
    prize = reward if ended else reward / (1 - learner.gamma)
    if prize > learner.prize[0]:
        if prize != (learner.prize[0] or 1.0):  # every hope was on another scale
            for other in range(len(learner.values)):
                learner.values[other] = 0.0 if other == len(model.pairs) else prize / learner.gamma
        learner.prize[0] = prize
    if learner.fade == 0 and reached == state != aim and action < STRAIGHT and aim < len(model.pairs):
        learner.values[aim] = 0  # a wall, so there is no need to bump it from its other sides
        put_sources(learner.agenda, model, aim)


@subroutine
def _decide(learner: Boredom, state: int) -> int:
    model, agenda = learner.model, learner.agenda
    if not model.pairs[state, 0]["first"]:
        for action in range(len(learner.order)):
            aim = signed(learner.aims[state, action])
            if aim < len(model.pairs):  # an outcome of no weight, along which hope propagates
                record(model, state, action, 0.0, aim, False, 0.0)
    put(agenda, state)
    propagate(learner, model, agenda, PLANNING)
    while waiting(agenda):  # what is left errs toward hope, and is put right when the learner gets there
        take(agenda)
    return _best(learner, state)[0]


@inlined
def _best(learner: Boredom, state: int) -> tuple[int, float]:
    """The action of most worth, and that worth."""
    row, chosen, most = np.uintp(state), 0, -np.inf
    for i in range(len(learner.order)):
        action = learner.order[i]
        aim, interest = learner.aims[row, np.uintp(action)], 1 - learner.boredom[row, np.uintp(action)]
        hope = 0.0 if aim == state else learner.gamma * learner.values[aim]
        if learner.model.pairs[row, np.uintp(action)]["weight"]:
            onward, loop = expect(learner.model, learner.values, learner.gamma, state, action)
            worth = max(onward / (1 - loop), (interest * hope + (1 - interest) * onward) / (1 - (1 - interest) * loop))
        else:
            worth = interest * hope
        if worth > most:
            chosen, most = action, worth
    return chosen, most

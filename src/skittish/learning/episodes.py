"""The one episode loop, shared by every learner and every world."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from skittish._jit import dispatched, kernel
from skittish._random import GOLDEN, Stream, scramble
from skittish.errors import check_number
from skittish.learning.boredom import Boredom, Intrinsic
from skittish.learning.network import Network
from skittish.learning.result import Curve
from skittish.learning.table import Table
from skittish.learning.task import CountedTask, Task

# Besides `begin` and `advance`, each has `action_values()`, and `turns_at_once`: some tens of milliseconds' worth.
Learner = Table | Network | Boredom

BETWEEN = -1  # in place of an action: the next episode has not begun
CURSOR = np.dtype([("episode", "i8"), ("state", "i8"), ("action", "i8")])


class Relay(NamedTuple):
    """A world that Python steps. It passes on one outcome at a time."""

    outcome: NDArray[np.float64]  # [4]: the state reached, the reward, whether that ends the episode, or cuts it short

    def reset(self) -> int:
        return int(self.outcome[0])

    def step(self, state: int, action: int, bits: np.uint64) -> tuple[int, float, bool, int]:
        return int(self.outcome[0]), self.outcome[1], self.outcome[2] != 0, 0 if self.outcome[3] else 1 << 62


World = Task | CountedTask | Relay


@dispatched
def reset(world: World) -> int:
    """The state in which an episode begins."""
    return world.reset()


@dispatched
def step(world: World, state: int, action: int, bits: np.uint64) -> tuple[int, float, bool, int]:
    """The state reached, the reward, whether that ends the episode, and how many steps the episode may last."""
    return world.step(state, action, bits)


@dispatched
def begin(learner: Learner, state: int, epsilon: float, bits: np.uint64) -> int:
    """Choose an episode's first action, given 64 random bits."""
    return learner.begin(state, epsilon, bits)


@dispatched
def advance(
    learner: Learner, state: int, action: int, reward: float, reached: int, ended: bool, epsilon: float, bits: np.uint64
) -> int:
    """Learn from one step, and choose the next action."""
    return learner.advance(state, action, reward, reached, ended, epsilon, bits)


class Run(NamedTuple):
    """How far training has come. It can be taken up again after any step, with the same result."""

    cursor: NDArray[np.void]  # [1]: the episode, and the state and action of the next step
    stream: Stream
    visits: NDArray[np.int64]  # [states]
    curve: Curve

    @classmethod
    def blank(cls, states: int, episodes: int, stream: Stream) -> "Run":
        curve = Curve(np.zeros(episodes, np.int64), np.zeros(episodes), np.zeros(episodes, np.bool_))
        return cls(np.array([(0, 0, BETWEEN)], CURSOR), stream, np.zeros(states, np.int64), curve)

    @property
    def action(self) -> int:
        """The one that the next step takes."""
        return int(self.cursor["action"][0])


@kernel
def play(learner: Learner, world: World, run: Run, epsilon: float, fall: float, budget: int) -> int:
    """Take up to `budget` turns, each a step or the beginning of an episode. Returns how many episodes are over.

    Episode k explores with a chance of `epsilon - k * fall`. One that is cut short still bootstraps.
    """
    cursor, curve, counter = run.cursor[0], run.curve, run.stream[0]
    episode, state, action = cursor["episode"], cursor["state"], cursor["action"]
    while budget and episode < len(curve.steps):
        exploring, steps, earned = epsilon - episode * fall, curve.steps[episode], curve.returns[episode]
        if action == BETWEEN:
            counter += GOLDEN
            budget -= 1
            state = reset(world)
            action = begin(learner, state, exploring, scramble(counter))
        ended = over = False
        while budget and not over:
            counter += GOLDEN
            bits = scramble(counter)
            reached, reward, ended, cap = step(world, state, action, bits)
            action = advance(learner, state, action, reward, reached, ended, exploring, bits)
            run.visits[np.uintp(state)] += 1
            state, steps, earned, budget = reached, steps + 1, earned + reward, budget - 1
            over = ended | (steps >= cap)
        curve.steps[episode], curve.returns[episode], curve.arrived[episode] = steps, earned, ended
        if over:
            episode, action = episode + 1, BETWEEN
    cursor["episode"], cursor["state"], cursor["action"], run.stream[0] = episode, state, action, counter
    return int(episode)


def play_turn(
    learner: Learner, world: World, run: Run, epsilon: float, intrinsic: Intrinsic | None, name: Callable[[int], Any]
) -> int:
    """One turn of `play`, for when Python has a say in each. `intrinsic` is given the `name` of the state."""
    _, state, action = run.cursor[0].item()
    if intrinsic and isinstance(learner, Boredom) and action != BETWEEN:
        tries = int(learner.model.pairs["weight"][state, action]) + 1
        interest = check_number("an intrinsic reward", intrinsic(name(state), action, tries), 0, 1)
        learner.boredom[state, action] = 1 - interest
    return play(learner, world, run, epsilon, 0.0, 1)

"""Our learners on any Gymnasium environment with discrete observations and actions."""

import math
import operator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from skittish._random import Purpose, new_stream, seed_sequence
from skittish.errors import SkittishError, check_count, check_number, require_extra, unknown_name
from skittish.learning.boredom import Boredom, Intrinsic, check_intrinsic
from skittish.learning.episodes import BETWEEN, Learner, Relay, Run, play_turn
from skittish.learning.model import Model
from skittish.learning.result import Curve
from skittish.learning.settings import MAX_EPISODES, MAX_REWARD, Settings, check_settings
from skittish.learning.table import MAX_ACTIONS, Table

METHODS = ("boredom", "q-learning", "sarsa")
MAX_PAIRS = 2**26
SLOWEST_FADE = 0.98


class Numbering(NamedTuple):
    """Numbers the elements of a discrete space from 0."""

    space: Any
    what: str
    sizes: tuple[int, ...]
    starts: tuple[int, ...]

    @classmethod
    def of(cls, space: Any, what: str) -> Self:
        from gymnasium import spaces

        parts: Any = space.spaces if isinstance(space, spaces.Tuple) else [space]
        if isinstance(space, spaces.MultiDiscrete):
            return cls(space, what, tuple(space.nvec.ravel().tolist()), tuple(space.start.ravel().tolist()))
        if all(isinstance(part, spaces.Discrete) for part in parts):
            return cls(space, what, tuple(int(part.n) for part in parts), tuple(int(part.start) for part in parts))
        raise SkittishError(f"{what}s must be Discrete, MultiDiscrete or a Tuple of Discrete, not {space}")

    @property
    def size(self) -> int:
        return math.prod(self.sizes)

    def number(self, element: Any) -> int:
        try:
            if self.space.shape == () and 0 <= (at := operator.index(element) - self.starts[0]) < self.size:
                return at  # what follows gives the same, far more slowly
            return int(np.ravel_multi_index(tuple(np.ravel(element) - self.starts), self.sizes))
        except (TypeError, ValueError):
            raise SkittishError(f"{self.what} {element!r} is not in {self.space}") from None

    def element(self, number: int) -> Any:
        if self.space.shape == ():
            return number + self.starts[0]
        parts = np.add(np.unravel_index(number, self.sizes), self.starts)
        if self.space.shape is None:  # a Tuple
            return tuple(parts.tolist())
        return parts.reshape(self.space.shape).astype(self.space.dtype)


@dataclass(frozen=True, eq=False, repr=False)
class LearnedEnv:
    """The outcome of `learn_env`. Call it with an observation to get the greedy action.

    Attributes:
        settings: Those that were used, whether given or picked.
        q: [observation, action], each numbered from 0: the discounted reward expected.
        visits: The steps taken from each observation during training.
        curve: The `steps`, `returns` and `arrived` (terminated) of each episode. The last may be unfinished.
    """

    settings: Settings
    q: NDArray[np.float64]
    visits: NDArray[np.int64]
    curve: Curve
    _observations: Numbering
    _actions: Numbering

    @cached_property
    def policy(self) -> NDArray[np.intp]:
        """The number of the best action for each observation."""
        return np.asarray(self.q.argmax(axis=1))

    def __call__(self, observation: Any) -> Any:
        return self._actions.element(int(self.policy[self._observations.number(observation)]))

    def __repr__(self) -> str:
        return f"<Learned by {self.settings.method} in {self.visits.sum():,} steps>"


def learn_env(
    env: Any,
    method: str = "boredom",
    *,
    steps: int = 100_000,
    alpha: float | None = None,
    gamma: float | None = None,
    epsilon: float | None = None,
    seed: int = 0,
    intrinsic: Intrinsic | None = None,
) -> LearnedEnv:
    """Train on a Gymnasium environment, or the id of one, through the same update code as `learn`.

    A truncated episode bootstraps from its last observation, and a terminated one does not.

    Args:
        env: Its observations and actions must be `Discrete`, `MultiDiscrete` or a `Tuple` of `Discrete`.
        method: `boredom`, `q-learning` or `sarsa`.
        steps: How many times `env.step` is called.
        alpha: The learning rate; 0.1 by default.
        gamma: The discount; by default 0.99, or 0.998 for `boredom`, to which a far horizon costs no samples.
        epsilon: The chance of a random action at first; 1 by default. It falls linearly toward 0.
        seed: Seeds the learner and the environment.
        intrinsic: For `boredom`: your own `intrinsic(observation, action, tries)`, from 0 (dull) to 1. It is given the
            action's number.
    """
    require_extra("gymnasium", "gym")
    import gymnasium

    if isinstance(env, str):
        try:
            made = gymnasium.make(env)
        except gymnasium.error.Error as error:
            raise SkittishError(f"cannot make {env!r}: {error}") from None
        with made:
            rates = {"alpha": alpha, "gamma": gamma, "epsilon": epsilon}
            return learn_env(made, method, steps=steps, seed=seed, intrinsic=intrinsic, **rates)
    if not isinstance(env, gymnasium.Env):
        raise SkittishError(f"env must be a Gymnasium environment or the id of one, not {type(env).__name__}")
    if method not in METHODS:
        raise unknown_name("method", method, METHODS)
    given = {"alpha": alpha, "gamma": gamma, "epsilon": epsilon}
    defaults = {"alpha": 0.1, "gamma": 0.998 if method == "boredom" else 0.99, "epsilon": 1.0}
    settings = check_settings(method, given, defaults)
    steps = check_count("steps", steps, 1, MAX_EPISODES)
    intrinsic = check_intrinsic(intrinsic, method)
    observations, actions = Numbering.of(env.observation_space, "observation"), Numbering.of(env.action_space, "action")
    rng = np.random.default_rng(seed_sequence(seed, Purpose.LEARNER, 1))
    learner = _learner(observations.size, actions.size, settings, steps, rng, own=intrinsic is not None)

    relay = Relay(np.zeros(4))
    run = Run.blank(observations.size, steps, new_stream(seed, Purpose.LEARNER))
    for step in range(steps):
        exploring = settings.epsilon * (1 - step / steps)
        if run.action == BETWEEN:
            relay.outcome[0] = observations.number(env.reset(seed=None if step else int(seed))[0])
            play_turn(learner, relay, run, exploring, intrinsic, observations.element)
        observation, reward, terminated, truncated, _ = env.step(actions.element(run.action))
        paid = check_number("the environment's reward", float(reward), -MAX_REWARD, MAX_REWARD)
        relay.outcome[:] = observations.number(observation), paid, terminated, truncated
        play_turn(learner, relay, run, exploring, intrinsic, observations.element)
    curve = Curve._make(column[run.curve.steps > 0] for column in run.curve)
    return LearnedEnv(settings, learner.action_values(), run.visits, curve, observations, actions)


def _learner(states: int, actions: int, settings: Settings, steps: int, rng: np.random.Generator, own: bool) -> Learner:
    if states * actions > MAX_PAIRS or actions > MAX_ACTIONS:
        limit = f"{MAX_PAIRS:,} pairs or {MAX_ACTIONS:,} actions"
        raise SkittishError(f"a table of {states:,} observations by {actions:,} actions is over the limit of {limit}")
    if settings.method == "boredom":
        # Interest falls to a thousandth over the tries that half of the steps allow each action.
        fade = 1.0 if own else min(1e-3 ** (2 * states * actions / steps), SLOWEST_FADE)
        return Boredom.blank(Model.blank(states, actions, steps), settings.gamma, fade, rng)
    return Table.blank(states, actions, settings)

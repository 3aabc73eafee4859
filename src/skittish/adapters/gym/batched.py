"""What the vector environments share: restarts, time limits and rewards."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from gymnasium.vector import SyncVectorEnv, VectorEnv
from gymnasium.vector.utils import batch_space
from gymnasium.wrappers import TimeLimit

from skittish.adapters.gym.play import ENDINGS, Frame
from skittish.adapters.gym.settings import asked_level
from skittish.errors import SkittishError, check_count

_NO_LIMIT = 2**62  # steps


def make_batched(
    single: Callable[..., Any],
    batched: Callable[..., "BatchedEnv"],
    num_envs: int,
    max_episode_steps: int | None = None,
    **settings: Any,
) -> VectorEnv[Any, Any, Any]:
    """Games that need Python at each step are stepped one by one."""
    check_count("num_envs", num_envs, 1)
    most = _NO_LIMIT if max_episode_steps in (None, -1) else check_count("max_episode_steps", max_episode_steps, 1)
    if (one := single(**settings)).levels.compiled:
        return batched(one, num_envs, most)
    return SyncVectorEnv([lambda: TimeLimit(single(**settings), most)] * num_envs)


class BatchedEnv(VectorEnv[Any, Any, Any], ABC):
    """`num_envs` like `one`. A game that has ended starts again at the next step, which ignores its action.

    Args:
        outcomes: For each status of a game, from 0, which is playing, to the last, which is out of time.
    """

    _games: Any  # with the arrays `status`, `ticks` and `bonuses`

    def __init__(self, one: Any, num_envs: int, most_steps: int, outcomes: Mapping[int, str | None]) -> None:
        self.num_envs, self.render_mode, self.format = num_envs, one.render_mode, one.format
        self._one, self._most_steps = one, most_steps
        self._out_of_time = max(outcomes)
        self._started = False
        endings = [ENDINGS[outcomes[status]] for status in sorted(outcomes)]
        self._endings = [np.array(column) for column in zip(*endings, strict=True)]
        self.single_action_space, self.single_observation_space = one.action_space, one.observation_space
        self.action_space = batch_space(self.single_action_space, num_envs)
        self.observation_space = batch_space(self.single_observation_space, num_envs)

    @property
    def scenario(self) -> Any:
        """The game of the first environment's present episode."""
        return self.scenario_of(0) if self._started else self._one.scenario

    def get_attr(self, name: str) -> tuple[Any, ...]:
        """An attribute of each environment, as Gymnasium's own vectors give it."""
        if one_by_one := {"scenario": self.scenario_of, "sensed": self.sensed_by}.get(name):
            self._check_started()
            return tuple(map(one_by_one, range(self.num_envs)))
        return (getattr(self._one, name),) * self.num_envs

    @abstractmethod
    def scenario_of(self, game: int) -> Any:
        """One environment's `scenario`."""

    @abstractmethod
    def sensed_by(self, game: int) -> Any:
        """One environment's `sensed`."""

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Any, dict[str, Any]]:
        if options and "reset_mask" in options:
            raise SkittishError("these games reset themselves; for reset_mask, pass vectorization_mode='sync'")
        super().reset(seed=None if seed is None else check_count("seed", seed))
        observations = self._start(asked_level(self._one.levels.numbers, options))
        self._started = True
        return observations, {}

    def step(self, actions: Any) -> tuple[Any, Any, Any, Any, dict[str, Any]]:
        self._check_started()
        observations, games = self._play(actions), self._games
        rewards, terminated, truncated = (column.take(games.status) for column in self._endings)
        if self._most_steps < _NO_LIMIT:
            truncated |= games.ticks >= self._most_steps
            games.status[truncated] = self._out_of_time
        info = {"is_success": rewards > 0, "_is_success": terminated | truncated} if self._one.tells_success else {}
        if self._one.shaping.weight:
            rewards += games.bonuses
        return observations, rewards, terminated, truncated, info

    def render(self) -> Any:
        self._check_started()
        return tuple(self.render_mode and self._frame(self.render_mode, game) for game in range(self.num_envs))

    @abstractmethod
    def _start(self, first: int) -> Any:
        """Start each game on a level of its own, counting from the `first`, or on ANY. Returns the observations."""

    @abstractmethod
    def _play(self, actions: Any) -> Any: ...

    @abstractmethod
    def _frame(self, mode: str, game: int) -> Frame: ...

    def _check_started(self) -> None:
        if not self._started:
            raise SkittishError("call reset() first")

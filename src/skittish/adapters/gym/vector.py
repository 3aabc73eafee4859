"""Many games as one Gymnasium vector environment, stepped in one kernel."""

from typing import Any

import numpy as np
from gymnasium import spaces
from gymnasium.vector import AutoresetMode, SyncVectorEnv, VectorEnv
from gymnasium.vector.utils import batch_space
from gymnasium.wrappers import TimeLimit
from numpy.typing import NDArray

from skittish.adapters.gym.batch import OUT_OF_TIME, advance, new_games, stack_levels
from skittish.adapters.gym.levels import make_levels
from skittish.adapters.gym.play import ENDINGS, METADATA, check_actions, check_render_mode, draw
from skittish.adapters.gym.senses import Observation, Senses
from skittish.adapters.gym.single import GameEnv
from skittish.dynamics.rules import CAUGHT, PLAYING, WON
from skittish.errors import SkittishError, check_count
from skittish.simulation.scenario import Scenario
from skittish.simulation.simulator import Simulator, at_the_limit
from skittish.world.moves import MOVES

NO_LIMIT = 2**62  # steps


def make_vector(
    num_envs: int,
    task: str = "evade",
    render_mode: str | None = None,
    max_episode_steps: int | None = None,
    **settings: Any,
) -> VectorEnv[Any, Any, Any]:
    """What `gymnasium.make_vec` builds. Games that need Python at each tick are stepped one by one."""
    check_count("num_envs", num_envs, 1)
    most = NO_LIMIT if max_episode_steps in (None, -1) else check_count("max_episode_steps", max_episode_steps, 1)
    levels = make_levels(task, **settings)
    game = levels[0].scenario
    if game.collapses or game.teammates or any(callable(opponent.kind) for opponent in game.opponents):
        return SyncVectorEnv([lambda: TimeLimit(GameEnv(task, render_mode, **settings), most)] * num_envs)
    return VectorGameEnv(num_envs, levels, render_mode, most)


class VectorGameEnv(VectorEnv[Observation, Any, Any]):
    """`num_envs` of `GameEnv`. A game that has ended starts again at the next step, which ignores its action."""

    metadata = METADATA | {"autoreset_mode": AutoresetMode.NEXT_STEP}

    def __init__(self, num_envs: int, levels: list[Simulator], render_mode: str | None, most_steps: int) -> None:
        self.num_envs, self.render_mode = num_envs, check_render_mode(render_mode)
        self._worlds, self._levels, self._senses = levels, stack_levels(levels), Senses(levels[0].scenario)
        self._games = new_games(num_envs, self._levels)
        outcomes = {PLAYING: None, WON: "won", CAUGHT: "caught", OUT_OF_TIME: at_the_limit(self.scenario)}
        endings = [ENDINGS[outcomes[status]] for status in sorted(outcomes)]
        self._endings = [np.array(column) for column in zip(*endings, strict=True)]
        self._most_steps, self._dealt = most_steps, False
        self.single_action_space = spaces.Discrete(len(MOVES))
        self.single_observation_space = self._senses.space(max(level.limit for level in levels))
        self.action_space = batch_space(self.single_action_space, num_envs)
        self.observation_space = batch_space(self.single_observation_space, num_envs)

    @property
    def scenario(self) -> Scenario:
        """The game of the first environment's present episode."""
        return self._worlds[int(self._games.facts["level"][0])].scenario

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        if options and "reset_mask" in options:
            raise SkittishError("these games reset themselves; for reset_mask, pass vectorization_mode='sync'")
        super().reset(seed=None if seed is None else check_count("seed", seed))
        self._games.streams[:, 0] = self.np_random.bit_generator.random_raw(self.num_envs)
        self._games.status[:], self._dealt = OUT_OF_TIME, True
        return self._advance(np.zeros(self.num_envs, np.int64)), {}

    def step(self, actions: Any) -> tuple[Observation, Any, Any, Any, dict[str, Any]]:
        self._check_dealt()
        observations = self._advance(check_actions(actions, (self.num_envs,)))
        rewards, terminated, truncated = (column.take(self._games.status) for column in self._endings)
        if self._most_steps < NO_LIMIT:
            truncated |= self._games.facts["tick"] >= self._most_steps
            self._games.status[truncated] = OUT_OF_TIME
        return observations, rewards, terminated, truncated, {}

    def render(self) -> Any:
        self._check_dealt()
        games = zip(self._games.facts["level"].tolist(), self._games.robots, self._games.hazards, strict=True)
        return tuple(draw(self.render_mode, self._worlds[level], robots, hazards) for level, robots, hazards in games)

    def _check_dealt(self) -> None:
        if not self._dealt:
            raise SkittishError("call reset() first")

    def _advance(self, moves: NDArray[np.int64]) -> Observation:
        senses, atlas = self._senses, self._worlds[0].atlas
        views = np.empty((self.num_envs, 1, *senses.view_shape), np.int8)
        places = np.empty((self.num_envs, *senses.places_shape), np.int32)
        advance(atlas, self._levels, self._games, moves, senses.terrain, senses.sight, senses.hidden, views, places)
        return senses.name(views[:, 0], places)

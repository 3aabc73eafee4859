"""One game as a Gymnasium environment."""

from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces

from skittish.adapters.gym.levels import make_levels
from skittish.adapters.gym.play import ENDINGS, METADATA, check_actions, check_render_mode, draw, keep_apart
from skittish.adapters.gym.senses import Observation, Senses
from skittish.simulation.scenario import Scenario
from skittish.world.moves import MOVES

_PREPARED = {move: np.array([move], np.int64) for move in range(len(MOVES))}


class GameEnv(gymnasium.Env[Any, Any]):
    """`skittish/Evade-v0` and `skittish/Search-v0`. The settings are those of `make_levels`.

    Actions: an index into `MOVES`, or one for each robot of a team. A move into a wall or a teammate stays put.

    Observations: `view`, the `Mark`s round the robot; the cells `robot`, `goal` and `hazards`; and `tick`.

    Rewards: 1 for winning and -1 for being caught, which both terminate. Running out of time truncates.
    """

    metadata = METADATA

    def __init__(self, task: str = "evade", render_mode: str | None = None, **settings: Any) -> None:
        self.render_mode = check_render_mode(render_mode)
        self._levels = make_levels(task, **settings)
        self._world = self._levels[0]
        self._senses, self._team = Senses(self.scenario), len(self.scenario.starts)
        self.observation_space = self._senses.space(max(level.limit for level in self._levels), self._team)
        self.action_space = (
            spaces.Discrete(len(MOVES)) if self._team == 1 else spaces.MultiDiscrete([len(MOVES)] * self._team)
        )

    @property
    def scenario(self) -> Scenario:
        """The game of the present episode."""
        return self._world.scenario

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        super().reset(seed=seed)
        dice, level = divmod(self.np_random.bit_generator.random_raw(), len(self._levels))
        world = self._world = self._levels[level]
        world.reset(dice)
        return self._senses.observe(world, world.robot_cells, world.robot_cells), {}

    def step(self, action: Any) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        world = self._world
        if self._team > 1:
            moves = keep_apart(world, check_actions(action, (self._team,)))
        elif isinstance(action, int | np.integer) and action in _PREPARED:
            moves = _PREPARED[int(action)]
        else:
            moves = check_actions(action, ())
        outcome = world.play(moves)
        observation = self._senses.observe(world, world.robot_cells, world.robot_cells)
        return observation, *ENDINGS[outcome], {} if outcome is None else {"outcome": outcome}

    def render(self) -> Any:
        return draw(self.render_mode, self._world, self._world.robot_cells, self._world.hazards)

"""One game as a Gymnasium environment."""

from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from skittish.adapters.gym.absolute import FIRST_ROBOT
from skittish.adapters.gym.batch import Batch
from skittish.adapters.gym.levels import Levels, make_levels
from skittish.adapters.gym.play import (
    ENDINGS,
    METADATA,
    Frame,
    check_actions,
    check_render_mode,
    draw_world,
    final_info,
    keep_apart,
    ticks_left,
)
from skittish.adapters.gym.senses import Format, Observation, Senses
from skittish.adapters.gym.settings import asked_level, draw_level
from skittish.adapters.gym.shaping import GAMMA, Shaping, bonus
from skittish.errors import SkittishError
from skittish.simulation.scenario import Scenario
from skittish.simulation.simulator import Outcome
from skittish.world.moves import MOVES

_PREPARED = {move: np.array([move], np.int64) for move in range(len(MOVES))}


class GameEnv(gymnasium.Env[Any, Any]):
    """`skittish/Evade` and `skittish/Search`. The other `settings` choose the levels: see `make_levels`.

    Actions: an index into `MOVES`, or one for each robot of a team. A move into a wall or a teammate stays put.

    Observations: `relative`, one vector for a network; or `absolute`, which has `view`, the `Mark`s round the robot,
    the cells `robot`, `goal` and `hazards`, and `tick`.

    Rewards: 1 for winning and -1 for being caught, which both terminate. Running out of time truncates. `shaping` and
    `gamma` are those of `Shaping`.
    """

    metadata = METADATA

    def __init__(
        self,
        task: str = "evade",
        render_mode: str | None = None,
        *,
        version: int = 0,
        observation: str | None = None,
        shaping: float = 0.0,
        gamma: float = GAMMA,
        **settings: Any,
    ) -> None:
        self.render_mode = check_render_mode(render_mode)
        self.shaping = Shaping.checked(shaping, gamma)
        self.levels, self.tells_success = make_levels(task, version, **settings), version > 0
        self.format = Format.of(self.levels, version, observation)
        self._game: _Simulated | _Dealt | None = None
        self._team, self._playing = self.format.robots, False
        self.observation_space = self.format.space(self.levels, self._team)
        self.action_space = (
            spaces.Discrete(len(MOVES)) if self._team == 1 else spaces.MultiDiscrete([len(MOVES)] * self._team)
        )

    @property
    def scenario(self) -> Scenario:
        """The game of the present episode."""
        return self._game.scenario if self._game else self.levels.sample.scenario

    @property
    def sensed(self) -> Observation:
        """The latest observation, in its absolute form."""
        return self._begun().sensed

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Any, dict[str, Any]]:
        super().reset(seed=seed)
        if self._game is None:
            self._game = (_Dealt if self.levels.dealer else _Simulated)(self.levels, self.format, self.shaping)
        observation, self._playing = self._game.start(self.np_random, options), True
        return observation, {}

    def step(self, action: Any) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        if self._team == 1 and isinstance(action, int | np.integer) and action in _PREPARED:
            moves = _PREPARED[int(action)]
        else:
            moves = check_actions(action, (self._team,) if self._team > 1 else ())
        if not self._playing:
            raise SkittishError("no game is in progress; call reset()")
        observation, outcome, shaped = self._begun().play(moves)
        (reward, terminated, truncated), self._playing = ENDINGS[outcome], outcome is None
        return observation, reward + shaped, terminated, truncated, final_info(outcome, self.tells_success)

    def render(self) -> Any:
        return self.render_mode and self._begun().frame(self.render_mode)

    def _begun(self) -> "_Simulated | _Dealt":
        if self._game is None:
            raise SkittishError("call reset() first")
        return self._game


class _Simulated:
    """Plays any game, in a `Simulator`."""

    def __init__(self, levels: Levels, format: Format, shaping: Shaping) -> None:
        self._levels, self._format, self._shaping, self._world = levels, format, shaping, levels.sample
        self._senses = Senses(format, levels.outline.width * levels.outline.height, format.robots)

    @property
    def scenario(self) -> Scenario:
        return self._world.scenario

    @property
    def sensed(self) -> Observation:
        return self._format.name(self._seen)

    def start(self, rng: np.random.Generator, options: dict[str, Any] | None) -> Any:
        number, seed = draw_level(self._levels.numbers, rng, options)
        self._world = self._levels.world(number)
        self._world.reset(seed)
        self._trip = self._left = ticks_left(self._world)
        return self._observe()

    def play(self, moves: NDArray[np.int64]) -> tuple[Any, Outcome | None, float]:
        """The observation, the outcome and the bonus from shaping."""
        world, shaped = self._world, 0.0
        outcome = world.play(keep_apart(world, moves) if len(moves) > 1 else moves)
        if self._shaping.weight:
            before, self._left = self._left, ticks_left(world)
            shaped = bonus(self._shaping, self._trip, before, self._left, ENDINGS[outcome][1])
        return self._observe(), outcome, shaped

    def frame(self, mode: str) -> Frame:
        return draw_world(mode, self._world)

    def _observe(self) -> Any:
        world, cache, robots = self._world, self._world.cache, self._world.robot_cells
        self._seen = self._senses.look(world.grid, world.tick, cache.goal, robots, world.hazards, robots)
        if not self._format.relative:
            return self._format.name(self._seen)
        rows = range(FIRST_ROBOT, FIRST_ROBOT + len(robots))
        vectors = self._senses.describe(self._seen, rows, cache.exits, cache.to_goal)
        return vectors[0] if len(robots) == 1 else vectors


class _Dealt:
    """Plays training levels as a batch of one, since setting up a `Simulator` takes longer than most episodes."""

    def __init__(self, levels: Levels, format: Format, shaping: Shaping) -> None:
        self._numbers, self._relative = levels.numbers, format.relative
        self._batch = Batch(1, levels, format, shaping)

    @property
    def scenario(self) -> Scenario:
        return self._batch.scenario(0)

    @property
    def sensed(self) -> Observation:
        return self._batch.sensed(0)

    def start(self, rng: np.random.Generator, options: dict[str, Any] | None) -> Any:
        observations = self._batch.start(rng, asked_level(self._numbers, options))
        return observations[0] if self._relative else self.sensed

    def play(self, moves: NDArray[np.int64]) -> tuple[Any, Outcome | None, float]:
        observations, games = self._batch.advance(moves), self._batch.games
        outcome = self._batch.outcomes[games.status.item()]
        return observations[0] if self._relative else self.sensed, outcome, games.bonuses.item()

    def frame(self, mode: str) -> Frame:
        return self._batch.frame(mode, 0)

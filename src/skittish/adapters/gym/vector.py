"""Many games in cells as one Gymnasium vector environment."""

from typing import Any

from gymnasium.vector import AutoresetMode, VectorEnv

from skittish.adapters.gym.batch import Batch
from skittish.adapters.gym.batched import BatchedEnv, make_batched
from skittish.adapters.gym.play import METADATA, Frame, check_actions
from skittish.adapters.gym.senses import Observation
from skittish.adapters.gym.single import GameEnv
from skittish.simulation.scenario import Scenario


def make_vector(num_envs: int, **settings: Any) -> VectorEnv[Any, Any, Any]:
    """What `gymnasium.make_vec` builds."""
    return make_batched(GameEnv, VectorGameEnv, num_envs, **settings)


class VectorGameEnv(BatchedEnv):
    """`num_envs` of `GameEnv`."""

    metadata = METADATA | {"autoreset_mode": AutoresetMode.NEXT_STEP}

    def __init__(self, one: GameEnv, num_envs: int, most_steps: int) -> None:
        self._batch = Batch(num_envs, one.levels, one.format, one.shaping)
        self._games = self._batch.games
        super().__init__(one, num_envs, most_steps, self._batch.outcomes)

    def scenario_of(self, game: int) -> Scenario:
        return self._batch.scenario(game)

    def sensed_by(self, game: int) -> Observation:
        return self._batch.sensed(game)

    def _start(self, first: int) -> Any:
        return self._batch.start(self.np_random, first)

    def _play(self, actions: Any) -> Any:
        moves = check_actions(actions, (self.num_envs,))
        self._batch.deal()
        return self._batch.advance(moves)

    def _frame(self, mode: str, game: int) -> Frame:
        return self._batch.frame(mode, game)

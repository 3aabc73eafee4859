"""A navigator or a controller as a policy."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from gymnasium.vector import VectorEnv
from gymnasium.vector.utils import iterate
from numpy.typing import NDArray

from skittish.adapters.gym.absolute import ABSENT, Mark
from skittish.adapters.gym.batched import BatchedEnv
from skittish.adapters.gym.metric.senses import DriveFormat
from skittish.adapters.gym.play import action_between
from skittish.adapters.gym.players import format_of
from skittish.adapters.gym.senses import Format, Observation
from skittish.driving.controllers import find_controller
from skittish.navigators.registry import NavigatorSpec, find_navigator
from skittish.simulation.metric.runner import ask, make_team
from skittish.simulation.metric.scenario import DriveScenario
from skittish.simulation.metric.simulator import Reading
from skittish.simulation.pilot import Pilot
from skittish.simulation.scenario import Scenario
from skittish.simulation.simulator import Percept
from skittish.world.moves import STAY, Cell

_NOTHING = np.empty((0, 2), np.int32)


class NavigatorPolicy:
    """Call it with an observation to get a navigator's or controller's action: an expert to compare with, or imitate.

    It knows the map if the scenario gives it, and otherwise only what the robot has sensed. It starts afresh with each
    episode, and must be called at every step of one. For a vector environment it takes and returns batches.

    Args:
        env: One of ours. An observation that is one vector has less than a planner needs, so it asks `env` instead.
        navigator: It and its `settings` are as for `run`.
    """

    def __init__(self, env: Any, navigator: NavigatorSpec = "skittish", *, seed: int = 0, **settings: Any) -> None:
        format, self._env = format_of(env), env.unwrapped
        self._absolute = isinstance(format, Format) and not format.relative
        (find_navigator if isinstance(format, Format) else find_controller)(navigator)
        player: Any = _Navigating if isinstance(format, Format) else partial(_Driving, format)
        self._players = [player(navigator, seed + i, settings) for i in range(getattr(self._env, "num_envs", 1))]

    def __call__(self, observation: Any) -> Any:
        env = self._env
        if not isinstance(env, VectorEnv):
            return self._players[0].act(observation if self._absolute else env.sensed, lambda: env.scenario)
        sensed = iterate(env.observation_space, observation) if self._absolute else self._env.get_attr("sensed")
        games = enumerate(zip(self._players, sensed, strict=True))
        return np.array([player.act(each, partial(self._scenario_of, i)) for i, (player, each) in games])

    def _scenario_of(self, game: int) -> Any:
        env = self._env
        return env.scenario_of(game) if isinstance(env, BatchedEnv) else env.get_attr("scenario")[game]


class _Driving:
    """Passes one environment's readings to a controller."""

    def __init__(self, format: DriveFormat, controller: NavigatorSpec, seed: int, settings: dict[str, Any]) -> None:
        self._format, self._arguments = format, (controller, seed, settings)
        self._scenario: DriveScenario | None = None

    def act(self, reading: Reading, scenario: Callable[[], DriveScenario]) -> Any:
        if self._scenario is None or reading.now == 0:
            self._scenario = scenario()
            (self._controller,) = make_team(self._scenario, *self._arguments)
        return self._format.action(ask(self._controller, reading, self._scenario))


class _Navigating:
    """Turns one environment's absolute observations back into percepts."""

    def __init__(self, navigator: NavigatorSpec, seed: int, settings: dict[str, Any]) -> None:
        self._navigator, self._seed, self._settings = navigator, seed, settings
        self._pilot: Pilot | None = None
        self._goal: Cell | None = None

    def act(self, observation: Observation, scenario: Callable[[], Scenario]) -> Any:
        robots = _cells(observation["robot"])
        if self._pilot is None or observation["tick"][0] == 0:
            self._scenario = scenario()
            self._pilot = Pilot(self._scenario, self._navigator, self._seed, **self._settings)
            self._goal = None
        views = observation["view"].reshape(len(robots), *observation["view"].shape[-2:])
        goal, hazards = _cells(observation["goal"]), observation.get("hazards", _NOTHING)
        self._goal = goal[0] if goal else self._goal
        reach = views.shape[1] // 2
        if Mark.WALL in views[:, reach, reach].tolist():  # buried: a vector environment still asks for an action
            moves = [STAY] * len(robots)
        else:
            (free, blocked), count = self._seen(views, robots), len(self._scenario.opponents)
            percept = Percept(free, blocked, _cells(hazards[:count]), _cells(hazards[count:]), self._goal)
            self._pilot.observe(percept)
            decisions = self._pilot.decide(robots, percept)
            moves = [action_between(here, decision.cell) for here, decision in zip(robots, decisions, strict=True)]
        return moves[0] if len(moves) == 1 else np.array(moves)

    def _seen(self, views: NDArray[np.int8], robots: list[Cell]) -> tuple[NDArray[np.int32], NDArray[np.int32]]:
        """The free and the blocked cells in view, if they can be news."""
        if self._scenario.sight is None and not self._scenario.collapses:
            return _NOTHING, _NOTHING
        grid = self._scenario.grid
        viewer, row, column = np.nonzero(views != Mark.UNSEEN)
        cells = (np.array(robots)[viewer] + np.column_stack((column, row)) - views.shape[1] // 2).astype(np.int32)
        on_map = ((cells >= 0) & (cells < (grid.width, grid.height))).all(axis=1)
        wall = views[viewer, row, column] == Mark.WALL
        return cells[on_map & ~wall], cells[on_map & wall]


def _cells(places: NDArray[np.int32]) -> list[Cell]:
    return [(x, y) for x, y in places.reshape(-1, 2).tolist() if x != ABSENT]

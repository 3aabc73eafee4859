"""A navigator as a policy."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from skittish.adapters.gym.play import action_between
from skittish.adapters.gym.senses import ABSENT, Mark, Observation
from skittish.errors import SkittishError
from skittish.navigators.registry import NavigatorSpec, find_navigator
from skittish.simulation.pilot import Pilot
from skittish.simulation.scenario import Scenario
from skittish.simulation.simulator import Percept
from skittish.world.moves import STAY, Cell

_NOTHING = np.empty((0, 2), np.int32)


class NavigatorPolicy:
    """Call it with an observation to get a navigator's action: an expert to compare with, or to imitate.

    It knows the map if the scenario gives it, and otherwise only what the observations show. It starts afresh at
    tick 0, and must be shown every observation from there on. For a vector environment it takes and returns batches.

    Args:
        env: `skittish/Evade-v0` or `skittish/Search-v0`, with no wrapper that changes observations.
        navigator: It and its `settings` are as for `make_navigator`.
    """

    def __init__(self, env: Any, navigator: NavigatorSpec = "skittish", *, seed: int = 0, **settings: Any) -> None:
        inner = env.unwrapped
        scenario = inner.get_attr("scenario")[0] if hasattr(inner, "get_attr") else getattr(inner, "scenario", None)
        if not isinstance(scenario, Scenario):
            raise SkittishError(f"a navigator can play skittish/Evade-v0 and skittish/Search-v0, not {env}")
        find_navigator(navigator)
        self._batched = hasattr(inner, "num_envs")
        self._players = [_Player(scenario, navigator, seed + i, settings) for i in range(getattr(inner, "num_envs", 1))]

    def __call__(self, observation: Observation) -> Any:
        if not self._batched:
            return self._players[0].act(observation)
        players = enumerate(self._players)
        return np.array([player.act({key: part[i] for key, part in observation.items()}) for i, player in players])


class _Player:
    """Turns one environment's observations back into percepts."""

    def __init__(self, scenario: Scenario, navigator: NavigatorSpec, seed: int, settings: dict[str, Any]) -> None:
        self._scenario, self._navigator, self._seed, self._settings = scenario, navigator, seed, settings
        self._pilot: Pilot | None = None
        self._goal: Cell | None = None

    def act(self, observation: Observation) -> Any:
        scenario, robots = self._scenario, _cells(observation["robot"])
        if self._pilot is None or observation["tick"][0] == 0:
            self._pilot, self._goal = Pilot(scenario, self._navigator, self._seed, **self._settings), None
        views = observation["view"].reshape(len(robots), *observation["view"].shape[-2:])
        goal, hazards = _cells(observation["goal"]), observation.get("hazards", _NOTHING)
        self._goal = goal[0] if goal else self._goal
        reach = views.shape[1] // 2
        if Mark.WALL in views[:, reach, reach].tolist():  # buried: a vector environment still asks for an action
            moves = [STAY] * len(robots)
        else:
            (free, blocked), count = self._seen(views, robots), len(scenario.opponents)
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

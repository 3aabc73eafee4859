"""A game as a PettingZoo environment, in which you play the pursuers, the robots or both."""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from skittish.errors import SkittishError, require_extra, unknown_name

require_extra("pettingzoo", "pettingzoo")

# ruff: noqa: E402
from gymnasium import spaces
from pettingzoo import ParallelEnv

from skittish.adapters.gym.levels import make_levels
from skittish.adapters.gym.play import (
    ENDINGS,
    METADATA,
    Frame,
    action_between,
    check_actions,
    check_render_mode,
    destinations,
    draw,
    keep_apart,
)
from skittish.adapters.gym.senses import ABSENT, Observation, Senses
from skittish.navigators.registry import NavigatorSpec, find_navigator
from skittish.simulation.pilot import Pilot
from skittish.simulation.scenario import Opponent, OpponentView, Scenario
from skittish.simulation.simulator import Simulator
from skittish.world.fields import NOWHERE
from skittish.world.moves import MOVES, STAY, Cell

CONTROLS = ("pursuers", "robots", "both")


class _Puppet:
    """An opponent that repeats its agent's action for as many moves as its speed pays for."""

    move = STAY

    def __call__(self, view: OpponentView) -> Cell:
        (x, y), (dx, dy) = view.position, MOVES[self.move]
        return (x + dx, y + dy) if (x + dx, y + dy) in view.options else view.position


class PursuitEnv(ParallelEnv):  # type: ignore[misc]
    """A parallel environment with the agents `robot_0`, ... and `pursuer_0`, ...

    Actions, observations and the robots' rewards are those of `skittish/Evade-v0`. Each agent has its own `view`, and
    its own cell as `self`. Pursuers see everything, and their reward is the robots' with the sign changed.

    Args:
        control: `pursuers`, against the navigator, whose move they see before they choose theirs; `robots`, against
            the scenario's opponents; or `both`, who then choose at the same time.
        navigator: What steers the robots when you do not, as for `make_navigator`.
        settings: Those of `make_levels`.
    """

    metadata = METADATA | {"name": "skittish_pursuit_v0"}

    def __init__(
        self,
        control: str = "pursuers",
        navigator: NavigatorSpec = "skittish",
        *,
        task: str = "evade",
        render_mode: str | None = None,
        **settings: Any,
    ) -> None:
        if control not in CONTROLS:
            raise unknown_name("control", control, CONTROLS)
        find_navigator(navigator)
        self.render_mode, self._navigator = check_render_mode(render_mode), navigator
        levels = make_levels(task, **settings)
        game = levels[0].scenario
        self._robots = [] if control == "pursuers" else [f"robot_{i}" for i in range(len(game.starts))]
        self._puppets = {} if control == "robots" else {f"pursuer_{i}": _Puppet() for i in range(len(game.opponents))}
        if not self._robots and not self._puppets:
            raise SkittishError("there are no opponents to control; add some, or pass control='robots'")
        if self._puppets:
            levels = [Simulator(self._with_puppets(level.scenario), sharing=level) for level in levels]
        self._levels, self._world, self._rng = levels, levels[0], np.random.default_rng()
        self._robot_senses, self._full_senses = Senses(game), Senses(game, all_seeing=True)
        self.possible_agents = [*self._robots, *self._puppets]
        self.agents: list[str] = []
        limit = max(level.limit for level in levels)
        self.observation_spaces = {agent: self._space(agent, limit) for agent in self.possible_agents}
        self.action_spaces = {agent: spaces.Discrete(len(MOVES)) for agent in self.possible_agents}
        corner = max(game.grid.width, game.grid.height) - 1
        self.state_space = spaces.Box(ABSENT, corner, self.state().shape, np.int32)

    @property
    def scenario(self) -> Scenario:
        """The game of the present episode."""
        return self._world.scenario

    def observation_space(self, agent: str) -> spaces.Dict:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Space[Any]:
        return self.action_spaces[agent]

    def reset(
        self, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[dict[str, Observation], dict[str, Any]]:
        if seed is not None:
            self._rng = np.random.default_rng(seed)
        dice, level = divmod(self._rng.bit_generator.random_raw(), len(self._levels))
        self._world, self.agents = self._levels[level], self.possible_agents.copy()
        self._world.reset(dice)
        self._pilot = None if self._robots else Pilot(self.scenario, self._navigator, dice)
        return self._observe(), {agent: {} for agent in self.agents}

    def step(self, actions: dict[str, Any]) -> tuple[dict[str, Any], ...]:
        agents, world = self.agents, self._world
        if not agents:
            raise SkittishError("no game is in progress; call reset()")
        if missing := [agent for agent in agents if agent not in actions]:
            raise SkittishError(f"no action was given for {', '.join(missing)}")
        moves = check_actions([actions[agent] for agent in agents], (len(agents),))
        for puppet, move in zip(self._puppets.values(), moves[len(self._robots) :].tolist(), strict=True):
            puppet.move = move
        outcome = world.play(keep_apart(world, moves[: len(self._robots)]) if self._robots else self._planned)
        reward, terminated, truncated = ENDINGS[outcome]
        if outcome is not None:
            self.agents = []
        return (
            self._observe(),
            {agent: 0 - reward if agent in self._puppets else reward for agent in agents},
            dict.fromkeys(agents, terminated),
            dict.fromkeys(agents, truncated),
            {agent: {} if outcome is None else {"outcome": outcome} for agent in agents},
        )

    def state(self) -> NDArray[np.int32]:
        """The cells of the goal, the robots and the hazards, flattened: for a centralised critic."""
        world = self._world
        cells = np.concatenate(([world.atlas.goal], world.robot_cells, world.hazards["cell"]))
        return np.where(cells[:, None] == NOWHERE, np.int32(ABSENT), world.grid.cells_at(cells)).ravel()

    def render(self) -> Frame | None:
        return draw(self.render_mode, self._world, self._world.robot_cells, self._world.hazards)

    def _with_puppets(self, game: Scenario) -> Scenario:
        cast = zip(self._puppets.values(), game.opponents, strict=True)
        return replace(game, opponents=[Opponent(puppet, role.at, role.speed) for puppet, role in cast])

    def _space(self, agent: str, limit: int) -> spaces.Dict:
        boxes = (self._full_senses if agent in self._puppets else self._robot_senses).space(limit).spaces
        return spaces.Dict(boxes | {"self": boxes["goal"]})

    def _observe(self) -> dict[str, Observation]:
        world, robots = self._world, self._world.robot_cells
        observations: dict[str, Observation] = {}
        if self._robots:
            observations |= _share(self._robot_senses.observe(world, robots, robots), self._robots, world.robots)
        elif world.outcome is None:
            self._planned = self._plan()
            robots = np.array(destinations(world, self._planned.tolist()))
        if self._puppets:
            cells = world.hazards["cell"][: len(self._puppets)].astype(np.int64)
            viewers = np.where(cells == NOWHERE, robots[0], cells)  # a buried pursuer watches the robot
            seen = self._full_senses.observe(world, viewers, robots)
            observations |= _share(seen, list(self._puppets), seen["hazards"].tolist())
        return observations

    def _plan(self) -> NDArray[np.int64]:
        """The navigator's moves for the coming tick."""
        assert self._pilot is not None
        percept, robots = self._world.sense(), self._world.robots
        self._pilot.observe(percept)
        decisions = self._pilot.decide(robots, percept)
        moves = [action_between(here, decision.cell) for here, decision in zip(robots, decisions, strict=True)]
        return np.array(moves, np.int64)


def _share(seen: Observation, agents: list[str], cells: list[Any]) -> dict[str, Observation]:
    """Give each agent its own view and cell, and a copy of the rest."""
    views = seen.pop("view")
    return {
        agent: {key: part.copy() for key, part in seen.items()} | {"view": view, "self": np.array(cell, np.int32)}
        for agent, view, cell in zip(agents, views if len(agents) > 1 else [views], cells, strict=False)
    }

"""A game as a PettingZoo environment, in which you play the pursuers, the robots or both."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from skittish.errors import SkittishError, check_count, require_extra, unknown_name

require_extra("pettingzoo", "pettingzoo")

# ruff: noqa: E402
from gymnasium import spaces
from pettingzoo import ParallelEnv

from skittish.adapters.gym.absolute import ABSENT, FIRST_ROBOT, NEARBY, UNLIMITED
from skittish.adapters.gym.levels import make_levels
from skittish.adapters.gym.play import (
    ENDINGS,
    METADATA,
    Frame,
    action_between,
    check_actions,
    check_render_mode,
    destinations,
    draw_world,
    keep_apart,
    ticks_left,
)
from skittish.adapters.gym.senses import Format, Seen, Senses
from skittish.adapters.gym.settings import draw_level
from skittish.adapters.gym.shaping import GAMMA, Shaping, bonus
from skittish.navigators.registry import NavigatorSpec, find_navigator
from skittish.simulation.dealing import listing
from skittish.simulation.pilot import Pilot
from skittish.simulation.scenario import Opponent, OpponentView, Scenario
from skittish.simulation.simulator import Simulator
from skittish.world.fields import NOWHERE, Ticks, tick_field
from skittish.world.grid import Grid
from skittish.world.moves import MOVES, STAY, Cell

CONTROLS = ("pursuers", "robots", "both")


class _Pursuer:
    """An opponent that repeats its agent's action for as many moves as its speed pays for."""

    move = STAY

    def __call__(self, view: OpponentView) -> Cell:
        (x, y), (dx, dy) = view.position, MOVES[self.move]
        return (x + dx, y + dy) if (x + dx, y + dy) in view.options else view.position


class PursuitEnv(ParallelEnv):  # type: ignore[misc]
    """A parallel environment with the agents `robot_0`, ... and `pursuer_0`, ...

    Actions, observations and the robots' rewards are those of `GameEnv`. A relative observation is from the agent's own
    cell, and a pursuer's route leads to the robot; an absolute one has the agent's `view`, and its cell as `self`.
    Pursuers see everything, and their reward is the robots' with the sign changed.

    Args:
        control: `pursuers`, against the navigator, whose move they see before they choose theirs; `robots`, against
            the scenario's opponents; or `both`, who then choose at the same time.
        navigator: What steers the robots when you do not, as for `make_navigator`.
        settings: These and the other keywords are those of `GameEnv`.
    """

    metadata = METADATA | {"name": "skittish_pursuit_v0"}

    def __init__(
        self,
        control: str = "pursuers",
        navigator: NavigatorSpec = "skittish",
        *,
        task: str = "evade",
        render_mode: str | None = None,
        version: int = 0,
        observation: str | None = None,
        shaping: float = 0.0,
        gamma: float = GAMMA,
        **settings: Any,
    ) -> None:
        if control not in CONTROLS:
            raise unknown_name("control", control, CONTROLS)
        find_navigator(navigator)
        self.render_mode, self._navigator = check_render_mode(render_mode), navigator
        self._levels = make_levels(task, version, **settings)
        self._shaping = Shaping.checked(shaping, gamma)
        self._world, outline, game = self._levels.sample, self._levels.outline, self._levels.sample.scenario
        self._robots = [] if control == "pursuers" else [f"robot_{i}" for i in range(len(game.starts))]
        self._pursuers = {} if control == "robots" else {f"pursuer_{i}": _Pursuer() for i in range(len(game.opponents))}
        if not self._robots and not self._pursuers:
            raise SkittishError("there are no opponents to control; add some, or pass control='robots'")
        if version and control != "robots" and len(set(listing(settings.get("opponents")))) > 1:
            raise SkittishError("each pursuer is an agent, so `opponents` must be one number")
        self.format = Format.of(self._levels, version, observation)
        cells = outline.width * outline.height
        all_seeing = self.format._replace(sight=UNLIMITED, reach=NEARBY, hidden=False, searching=False)
        self._robot_senses = Senses(self.format, cells, len(self._robots))
        self._full_senses = Senses(all_seeing, cells, len(self._pursuers))
        self._rng: np.random.Generator | None = None  # made at the first reset, so that copies differ
        self._worlds: dict[int, Simulator] = {}
        self.possible_agents = [*self._robots, *self._pursuers]
        self.agents: list[str] = []
        self.observation_spaces = {agent: self._space(agent) for agent in self.possible_agents}
        self.action_spaces = {agent: spaces.Discrete(len(MOVES)) for agent in self.possible_agents}
        corner = max(outline.width, outline.height) - 1
        self.state_space = spaces.Box(ABSENT, corner, self.state().shape, np.int32)

    @property
    def scenario(self) -> Scenario:
        """The game of the present episode."""
        return self._world.scenario

    def observation_space(self, agent: str) -> spaces.Space[Any]:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Space[Any]:
        return self.action_spaces[agent]

    def reset(
        self, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[dict[str, Any], dict[str, Any]]:
        if seed is not None or self._rng is None:
            self._rng = np.random.default_rng(None if seed is None else check_count("seed", seed))
        number, dice = draw_level(self._levels.numbers, self._rng, options)
        self._world, self.agents = self._set_up(number), self.possible_agents.copy()
        self._world.reset(dice)
        self._trip = self._left = ticks_left(self._world)
        self._pilot = None if self._robots else Pilot(self.scenario, self._navigator, dice)
        return self._observe(), {agent: {} for agent in self.agents}

    def step(self, actions: dict[str, Any]) -> tuple[dict[str, Any], ...]:
        agents, world = self.agents, self._world
        if not agents:
            raise SkittishError("no game is in progress; call reset()")
        if missing := [agent for agent in agents if agent not in actions]:
            raise SkittishError(f"no action was given for {', '.join(missing)}")
        moves = check_actions([actions[agent] for agent in agents], (len(agents),))
        for pursuer, move in zip(self._pursuers.values(), moves[len(self._robots) :].tolist(), strict=True):
            pursuer.move = move
        outcome = world.play(keep_apart(world, moves[: len(self._robots)]) if self._robots else self._planned)
        reward, terminated, truncated = ENDINGS[outcome]
        if self._shaping.weight:
            before, self._left = self._left, ticks_left(world)
            reward += bonus(self._shaping, self._trip, before, self._left, terminated)
        if outcome is not None:
            self.agents = []
        return (
            self._observe(),
            {agent: 0 - reward if agent in self._pursuers else reward for agent in agents},
            dict.fromkeys(agents, terminated),
            dict.fromkeys(agents, truncated),
            {agent: {} if outcome is None else {"outcome": outcome} for agent in agents},
        )

    def state(self) -> NDArray[np.int32]:
        """The cells of the goal, the robots and the hazards, flattened: for a centralised critic."""
        world = self._world
        absent = np.full(self.format.hazards - len(world.hazards), NOWHERE)
        cells = np.concatenate(([world.cache.goal], world.robot_cells, world.hazards["cell"], absent))
        return np.where(cells[:, None] == NOWHERE, np.int32(ABSENT), world.grid.cells_at(cells)).ravel()

    def render(self) -> Frame | None:
        return draw_world(self.render_mode, self._world) if self.render_mode else None

    def _set_up(self, number: int) -> Simulator:
        """A level whose opponents are the agents."""
        if not self._pursuers:
            return self._levels.world(number)
        if (world := self._worlds.get(number)) is None:
            game = self._levels.game(number)
            pairs = zip(self._pursuers.values(), game.opponents, strict=True)
            game = replace(game, opponents=[Opponent(pursuer, role.at, role.speed) for pursuer, role in pairs])
            world = Simulator(game, sharing=self._levels.sample)
            if self._levels.keeps:
                self._worlds[number] = world
        return world

    def _space(self, agent: str) -> spaces.Space[Any]:
        space: Any = (self._full_senses if agent in self._pursuers else self._robot_senses).format.space(self._levels)
        return space if self.format.relative else spaces.Dict(space.spaces | {"self": space["goal"]})

    def _observe(self) -> dict[str, Any]:
        world, grid, robots = self._world, self._world.grid, self._world.robot_cells
        observations: dict[str, Any] = {}
        if self._robots:
            seen = self._robot_senses.look(grid, world.tick, world.cache.goal, robots, world.hazards, robots)
            rows = list(range(FIRST_ROBOT, FIRST_ROBOT + len(robots)))
            observations |= _share(self._robot_senses, seen, self._robots, rows, grid, lambda: world.cache.to_goal)
        elif world.outcome is None:
            self._planned = self._plan()
            robots = np.array(destinations(world, self._planned.tolist()))
        if self._pursuers:
            cells = world.hazards["cell"][: len(self._pursuers)].astype(np.int64)
            viewers = np.where(cells == NOWHERE, robots[0], cells)  # a buried pursuer watches the robot
            seen = self._full_senses.look(grid, world.tick, world.cache.goal, robots, world.hazards, viewers)
            rows = [FIRST_ROBOT + len(robots) + i for i in range(len(cells))]
            to_robots = partial(tick_field, grid.exits, grid.width, *robots.tolist())
            observations |= _share(self._full_senses, seen, list(self._pursuers), rows, grid, to_robots)
        return observations

    def _plan(self) -> NDArray[np.int64]:
        """The navigator's moves for the coming tick."""
        assert self._pilot is not None
        percept, robots = self._world.sense(), self._world.robots
        self._pilot.observe(percept)
        decisions = self._pilot.decide(robots, percept)
        moves = [action_between(here, decision.cell) for here, decision in zip(robots, decisions, strict=True)]
        return np.array(moves, np.int64)


def parallel_env(control: str = "pursuers", navigator: NavigatorSpec = "skittish", **settings: Any) -> PursuitEnv:
    """A `PursuitEnv` with the levels and observations of the `v1` environments."""
    return PursuitEnv(control, navigator, version=1, **settings)


def _share(
    senses: Senses, seen: Seen, agents: list[str], rows: list[int], grid: Grid, distances: Callable[[], Ticks]
) -> dict[str, Any]:
    """An observation for each agent, whose own places are in `rows`."""
    if senses.format.relative:
        rows = [FIRST_ROBOT if seen.places[row, 0] == ABSENT else row for row in rows]
        return dict(zip(agents, senses.describe(seen, rows, grid.exits, distances()), strict=True))
    return {
        agent: senses.format.name(Seen(seen.views[i : i + 1], seen.places.copy())) | {"self": seen.places[row].copy()}
        for i, (agent, row) in enumerate(zip(agents, rows, strict=True))
    }

"""Exact answers for one opponent on a small map, and how a navigator does on the games that can be won."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from skittish._random import Purpose, seed_sequence
from skittish.dynamics.opponents import MAX_SPEED
from skittish.errors import SkittishError, check_count, check_number
from skittish.lookahead.solver import NEVER, Arena
from skittish.navigators.registry import NavigatorSpec, find_navigator
from skittish.simulation.runner import run
from skittish.simulation.scenario import Opponent, OpponentView, Scenario
from skittish.simulation.simulator import Simulator
from skittish.world.grid import Grid
from skittish.world.moves import Cell


@dataclass(frozen=True)
class Solution:
    """What `solve` found.

    Attributes:
        ticks: The fewest in which the robot can be sure to beat a perfect pursuer; None if it cannot.
        chance: The chance that best play beats the scenario's own opponent; None if a function plays that.
        ticks_against_kind: The fewest in which best play beats it; None if it is random or cannot be beaten.
        winnable_share: The share of all starts, the robot's and the opponent's, that beat a perfect pursuer.
        games: How many of those the navigator played, against each of the two opponents.
        won_against_perfect: Its wins against the perfect pursuer.
        won_against_kind: Its wins against the scenario's own opponent.
    """

    ticks: int | None
    chance: float | None
    ticks_against_kind: int | None
    winnable_share: float
    games: int
    won_against_perfect: int
    won_against_kind: int

    @property
    def winnable(self) -> bool:
        """Whether the robot can be sure to win, whatever the opponent does."""
        return self.ticks is not None


class PerfectPursuer:
    """An opponent function that keeps the robot from its goal if that can be done, and otherwise delays it most.

    Among equally good moves it closes in. It is solved for one map, goal and speed; `opponent` puts it in a game.
    """

    __name__ = "perfect"

    def __init__(self, grid: Grid, goal: Cell, speed: float = 1.0) -> None:
        self.grid, self.goal = grid, grid.check_free(goal, "goal")
        self.speed = check_number("speed", speed, 0, MAX_SPEED)
        self._arena = Arena(grid, self.goal, self.speed)
        self._ticks, self._after_moves = self._arena.against_perfect()
        self._ticks[self._arena.place(self.goal)] = 0
        np.fill_diagonal(self._ticks, NEVER)
        self._unfinished: tuple[tuple[int, Cell, Cell], int] | None = None  # a turn of several moves, and those made

    def opponent(self, at: Cell) -> Opponent:
        """This pursuer, starting `at` a cell."""
        return Opponent(self, at, self.speed)

    def ticks_to_win(self, robot: Cell, pursuer: Cell) -> int | None:
        """The fewest ticks in which a robot can be sure to win from these starts; None if it cannot."""
        places = (self._arena.place(self.grid.check_free(cell, "position")) for cell in (robot, pursuer))
        ticks = int(self._ticks[tuple(places)])
        return None if ticks == NEVER else ticks

    def winnable_games(self, count: int, seed: int = 0, *, tight: bool = False) -> list[Scenario]:
        """Up to `count` games against this pursuer, drawn evenly from all that can be won.

        If `tight`, only games are drawn that would be lost had the pursuer started one move away.
        """
        winnable, arena = self._winnable(), self._arena
        if tight:
            lost = self._ticks == NEVER
            winnable &= np.any([lost[:, onward] for onward in arena.options.T], axis=0)
        rng, pairs = np.random.default_rng(seed_sequence(seed, Purpose.MAP, 2)), np.flatnonzero(winnable)
        games = []
        for pair in rng.choice(pairs, min(check_count("games", count), len(pairs)), replace=False).tolist():
            start, at = (self.grid.cell_at(arena.cells[place]) for place in divmod(pair, len(winnable)))
            limit = 100 + 6 * int(self._ticks.flat[pair])
            games.append(Scenario(self.grid, start, self.goal, [self.opponent(at)], limit=limit))
        return games

    @property
    def winnable_share(self) -> float:
        """The share that can be won of all games in which the robot starts on neither the goal nor the pursuer."""
        return int(np.count_nonzero(self._winnable())) / max(len(self._ticks) - 1, 1) ** 2

    def __call__(self, view: OpponentView) -> Cell:
        pace, arena = self._arena.pace, self._arena
        phase, made = (view.tick - 1) % len(pace), 0
        if self._unfinished and self._unfinished[0] == (view.tick, view.robot, view.position):
            made = self._unfinished[1]
        if view.goal != self.goal or made >= pace[phase] or (view.grid is not self.grid and view.grid != self.grid):
            raise SkittishError("a perfect pursuer can play only on the map, goal and speed that it was solved for")
        left = self._after_moves[sum(pace[:phase]) + made][arena.place(view.robot)]
        best = max(view.options, key=lambda cell: (left[arena.place(cell)], -math.dist(cell, view.robot)))
        going_on = made + 1 < pace[phase] and best != view.robot
        self._unfinished = ((view.tick, view.robot, best), made + 1) if going_on else None
        return best

    def _winnable(self) -> NDArray[np.bool_]:
        return (self._ticks > 0) & (self._ticks < NEVER)


def solve(scenario: Scenario, navigator: NavigatorSpec = "skittish", *, games: int = 100, seed: int = 0) -> Solution:
    """Work out exactly whether a game with one opponent can be won, within its limit of ticks.

    Then `navigator` plays `games` other starts on the same map that can be won against a perfect pursuer.
    `seed` picks those, and the round of a patroller that has no waypoints.
    """
    goal, opponent = _duel(scenario)
    navigator, games = find_navigator(navigator), check_count("games", games)
    arena = Arena(scenario.grid, goal, opponent.speed)
    arena.place(scenario.start, "the start")
    for cell in (opponent.at, *opponent.waypoints):
        arena.place(cell, "the opponent's cell")
    world = Simulator(scenario, seed)
    if callable(opponent.kind):
        chance, ticks_against_kind = None, None
    elif scenario.start == goal:
        chance, ticks_against_kind = 1.0, 0
    else:
        chance, ticks_against_kind = arena.against(scenario.start, world.hazards, world.rounds, world.limit)
    pursuer = PerfectPursuer(scenario.grid, goal, opponent.speed)
    ticks = pursuer.ticks_to_win(scenario.start, opponent.at)
    hardest = pursuer.winnable_games(games, seed)
    ordinary = [replace(game, opponents=[replace(opponent, at=game.opponents[0].at)]) for game in hardest]
    return Solution(
        ticks if ticks is not None and ticks <= world.limit else None,
        chance,
        ticks_against_kind,
        pursuer.winnable_share,
        len(hardest),
        _wins(hardest, navigator, seed),
        _wins(ordinary, navigator, seed),
    )


def _wins(games: Sequence[Scenario], navigator: NavigatorSpec, seed: int) -> int:
    return sum(run(game, navigator, seed=seed + i).outcome == "won" for i, game in enumerate(games))


def _duel(scenario: Scenario) -> tuple[Cell, Opponent]:
    """The goal and the opponent of a scenario that has nothing else."""
    if not isinstance(scenario, Scenario):
        raise SkittishError(f"solve needs a Scenario, such as load_scenario returns, not {type(scenario).__name__}")
    if len(scenario.opponents) != 1:
        raise SkittishError(f"solve needs exactly one opponent, and this scenario has {len(scenario.opponents)}")
    for key in ("goals", "obstacles", "collapses", "teammates", "sight", "work_per_tick"):
        if getattr(scenario, key):
            raise SkittishError(f"solve cannot take a scenario with {key}: only a robot, a goal and a visible opponent")
    if scenario.goal is None:
        raise SkittishError("solve needs a goal")
    if scenario.reach > 1:
        apart = f"{scenario.radius + scenario.opponent_radius:g} m"
        raise SkittishError(f"solve cannot take bodies that touch from different cells; use a cell size of {apart}")
    return scenario.goal, scenario.opponents[0]

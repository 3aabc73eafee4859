"""A game in progress."""

import math
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from skittish._jit import inlined, kernel
from skittish._random import Purpose, new_stream, seed_sequence
from skittish.dynamics.distances import DistanceCache, new_cache, with_goal
from skittish.dynamics.opponents import KINDS, OPPONENT, Opponents, place, touches, whole_moves
from skittish.dynamics.rules import CAUGHT, WON, Rounds, play_tick
from skittish.errors import SkittishError
from skittish.simulation.scenario import Opponent, OpponentView, Scenario
from skittish.world.chart import NO_CELLS
from skittish.world.fields import FAR, NOWHERE, tick_field
from skittish.world.grid import Grid
from skittish.world.moves import MOVE_BY_SHIFT, Cell, allows, follow
from skittish.world.sight import visible_cells

Outcome = Literal["won", "caught", "late", "no-route"]

SURVIVAL_TICKS = 500  # the usual limit where there is nothing to reach or to search

_play_tick = kernel(play_tick)


class IllegalMoveError(SkittishError):
    """A navigator or an opponent's function chose a cell that no legal move reaches."""


class Percept(NamedTuple):
    """All that the robots may know at one tick."""

    free: NDArray[np.int32]  # [n, 2] cells seen to be free
    blocked: NDArray[np.int32]  # [n, 2] cells seen to be blocked; with unlimited sight, those that have just collapsed
    opponents: list[Cell]
    obstacles: list[Cell]
    goal: Cell | None  # None until a hidden goal has been seen


class Simulator:
    """Plays a scenario one tick at a time, by the rules in `skittish.dynamics.rules`.

    Args:
        sharing: A simulator of another game on the same grid and thread. The two keep one set of distances.

    Attributes:
        grid: The map as it stands, after any collapses.
        tick: Ticks played.
        limit: Ticks allowed.
        itinerary: The goals that are left.
        outcome: None while the game goes on.
        hazards: The opponents, then the obstacles, as `OPPONENT` records. A buried one has the cell NOWHERE.
    """

    def __init__(self, scenario: Scenario, seed: int = 0, *, sharing: "Simulator | None" = None) -> None:
        if not isinstance(scenario, Scenario):
            makers = "Scenario(grid, start, goal), load_scenario(path) or example(name)"
            raise SkittishError(f"a game needs a Scenario, from {makers}, not {scenario!r}")
        self.scenario, self.itinerary = scenario, scenario.itinerary()
        self._set_map(scenario.grid, sharing)
        trip = min(int(self.cache.to_goal[self.grid.index(start)]) for start in scenario.starts)
        self.limit = scenario.limit or _default_limit(scenario, (0 if trip == FAR else trip) + _tour(scenario))
        self._movers = (
            *scenario.opponents,
            *(Opponent("patroller", o.at, o.speed, o.waypoints) for o in scenario.obstacles),
        )
        self._scripts = {i: mover.kind for i, mover in enumerate(self._movers) if callable(mover.kind)}
        self._due: dict[int, list[Cell]] = {}
        for collapse in scenario.collapses:
            self._due.setdefault(collapse.tick, []).extend(collapse.cells)
        self._starts = np.array([self.grid.index(start) for start in scenario.starts], np.int64)
        self._touching = any(math.dist(m.at, start) < scenario.reach for m in self._movers for start in scenario.starts)
        self._place_movers()
        self.reset(seed)

    def reset(self, seed: int = 0) -> None:
        """Start again, keeping the distances that have been worked out."""
        scenario = self.scenario
        if self.grid is not scenario.grid or scenario.goals:
            self.itinerary = scenario.itinerary()
            self._set_map(scenario.grid)
        self.tick, self._seed = 0, seed
        self.stream = new_stream(seed, Purpose.WORLD)
        vars(self).pop("_rng", None)
        self.robot_cells = self._starts.copy()
        self.hazards: Opponents = self._first_hazards.view(np.uint8).copy().view(OPPONENT)  # records copy slowly
        self.rounds: Rounds = self._first_rounds.copy()
        for i in self._pacers:
            self.rounds[i, 1], self.rounds[i, 3] = 2, self._far_cell(int(self.rounds[i, 2]))
        self._fallen, self._goal_known = NO_CELLS, not scenario.hidden
        won = self._tick_off(scenario.starts) if scenario.goals else scenario.goal in scenario.starts
        self.outcome: Outcome | None = "won" if won else self._verdict(new_map=True)
        if self._touching:
            self.outcome = "caught"

    @cached_property
    def _rng(self) -> np.random.Generator:
        """Made when first needed: most games never need it, and it costs as much as several ticks."""
        return np.random.default_rng(seed_sequence(self._seed, Purpose.WORLD, 1))

    @property
    def robots(self) -> list[Cell]:
        return [self.grid.cell_at(cell) for cell in self.robot_cells.tolist()]

    def sense(self) -> Percept:
        """What the robots see now, pooled."""
        grid, scenario = self.grid, self.scenario
        cells = self.hazards["cell"]
        if scenario.sight is None:
            free, blocked, shown = NO_CELLS, self._fallen, cells != NOWHERE
        else:
            seen = np.concatenate([visible_cells(grid.occupancy, robot, scenario.sight) for robot in self.robots])
            passable = grid.free.ravel()[seen]
            free, blocked, shown = seen[passable], seen[~passable], np.isin(cells, seen)
            self._goal_known = self._goal_known or self.cache.goal in seen
        hazards = [grid.cell_at(cell) for cell in cells[shown].tolist()]
        split = int(np.count_nonzero(shown[: len(scenario.opponents)]))
        goal = scenario.goal if self._goal_known else None
        return Percept(grid.cells_at(free), grid.cells_at(blocked), hazards[:split], hazards[split:], goal)

    def step(self, *cells: Cell) -> Outcome | None:
        """Play one tick in which each robot goes to the given cell. An illegal move raises, and changes nothing."""
        self._check_playing()
        robots = self.robots
        if len(cells) != len(robots):
            raise IllegalMoveError(f"expected one cell for each of {len(robots)} robots, got {len(cells)}")
        moves = [self._legal_move("the robot", *step) for step in zip(robots, cells, strict=True)]
        if len(robots) > 1:
            _check_apart(robots, [self.grid.check_cell(cell) for cell in cells])
        return self.play(np.array(moves, np.int64))

    def play(self, moves: NDArray[np.int64]) -> Outcome | None:
        """Like `step`, given each robot's index into `MOVES`, which the caller has checked. A wall stops a move."""
        self._check_playing()
        cache = self.cache
        if self.scenario.goals:
            grid = self.grid
            steps = zip(self.robot_cells.tolist(), moves.tolist(), strict=True)
            entered = [follow(cell, grid.exits[cell], move, grid.width) for cell, move in steps]
            won = self._tick_off([*map(grid.cell_at, entered)])
            cache = self.cache._replace(goal=int(entered[0]) if won else NOWHERE)
        status = _play_tick(cache, self.robot_cells, moves, self.hazards, self.rounds, self.stream)
        self.tick += 1
        if status == WON:
            self.outcome = "won"
        elif status == CAUGHT or (self._scripts and self._move_scripted()) or self._collapse():
            self.outcome = "caught"
        else:
            self.outcome = self._verdict(new_map=len(self._fallen) > 0)
        return self.outcome

    def _check_playing(self) -> None:
        if self.outcome is not None:
            raise SkittishError(f"the game is over ({self.outcome}); call reset() to play again")

    def _tick_off(self, robots: Sequence[Cell]) -> bool:
        """Tick off those of several goals on which robots stand. True if that wins."""
        if sum(map(self.itinerary.pass_by, robots)):
            self._set_map(self.grid, self)
        return self.itinerary.finished

    def _set_map(self, grid: Grid, sharing: "Simulator | None" = None) -> None:
        """Play on this map from now on, and measure the way to the goals that count now."""
        goal = next(iter(self.itinerary.cells), None)
        targets = map(grid.index, self.itinerary.targets)
        to_goal = tick_field(grid.exits, grid.width, *targets) if goal else np.zeros(grid.exits.size, np.int32)
        self.grid: Grid = grid
        if sharing is not None and sharing.grid is grid:
            self.cache: DistanceCache = with_goal(
                sharing.cache._replace(goalward=np.empty_like(grid.exits)), goal, to_goal
            )
        else:
            self.cache = new_cache(grid.exits, grid.width, goal, to_goal)

    def _place_movers(self) -> None:
        """Work out how every game starts. Only the far ends of the pacers' rounds are left to the seed."""
        self._first_hazards = np.zeros(len(self._movers), OPPONENT)
        longest = max((len(mover.waypoints) for mover in self._movers), default=0)
        self._first_rounds = np.zeros((len(self._movers), 4 + longest), np.int32)
        self._pacers = [i for i, opponent in enumerate(self.scenario.opponents) if paces(opponent)]
        for i, mover in enumerate(self._movers):
            behaviour, speed = (KINDS["still"], 0.0) if callable(mover.kind) else (KINDS[mover.kind], mover.speed)
            if mover.radius is not None:
                behaviour = behaviour._replace(radius=mover.radius)
            place(self._first_hazards[i], behaviour, self.grid.index(mover.at), speed)
            self._first_hazards[i]["reach"] = self.scenario.reach
            if mover.kind == "patroller":
                stops = [self.grid.index(cell) for cell in (mover.at, *mover.waypoints)]
                self._first_rounds[i, 1 : 2 + len(stops)] = len(stops), *stops

    def _far_cell(self, cell: int) -> int:
        ticks = tick_field(self.grid.exits, self.grid.width, cell)
        return int(self._rng.choice(np.flatnonzero((ticks < FAR) & (ticks >= ticks[ticks < FAR].max() / 2))))

    def _legal_move(self, who: str, here: Cell, there: Cell) -> int:
        x, y = self.grid.check_cell(there, f"at tick {self.tick + 1}, the next cell of {who}")
        move = MOVE_BY_SHIFT.get((x - here[0], y - here[1]))
        if move is None or not allows(self.grid.exits[self.grid.index(here)], move):
            diagonal = "round a corner" if self.grid.neighbours == 8 else "diagonal, on a grid of 4 neighbours"
            why = "more than one move away" if move is None else self.grid.blockage((x, y)) or diagonal
            raise IllegalMoveError(f"at tick {self.tick + 1}, {who} cannot move from {here} to {(x, y)}: it is {why}")
        return move

    def _move_scripted(self) -> bool:
        """Move the opponents that Python functions play. True if one of them catches a robot."""
        return any(self._run_script(i, script) for i, script in self._scripts.items())

    def _run_script(self, i: int, script: Callable[[OpponentView], Cell]) -> bool:
        mover, hazard, grid, robots = self._movers[i], self.hazards[i], self.grid, self.robots
        due = whole_moves(self.tick * mover.speed) - whole_moves((self.tick - 1) * mover.speed)
        for _ in range(due if hazard["cell"] != NOWHERE else 0):
            here = grid.cell_at(hazard["cell"])
            prey = min((math.dist(here, robot), robot) for robot in robots)[1]
            goal = min(((math.dist(prey, goal), goal) for goal in self.itinerary.targets), default=(0, None))[1]
            there = script(OpponentView(here, grid.options(here), prey, goal, grid, self.tick, self._rng))
            self._legal_move(f"opponent {i + 1} ({mover.name})", here, there)
            hazard["cell"] = grid.index(grid.check_cell(there))
            if any(touches(self.cache, hazard, robot) for robot in self.robot_cells.tolist()):
                return True
        return False

    def _collapse(self) -> bool:
        """Bring down what is due. True if it buries a robot."""
        if not (cells := self._due.get(self.tick)):
            self._fallen = NO_CELLS
            return False
        self._fallen = self.grid.check_cells(cells)
        self._set_map(self.grid.block(cells))
        self.hazards["cell"][np.isin(self.hazards["cell"], self._fallen)] = NOWHERE
        return bool(np.isin(self.robot_cells, self._fallen).any())

    def _verdict(self, new_map: bool) -> Outcome | None:
        """How a game stands in which nobody has just won or been caught. Only a new map can take the route away."""
        if new_map and self._is_cut_off():
            return "no-route"
        if self.tick >= self.limit:
            return at_the_limit(self.scenario)
        return None

    def _is_cut_off(self) -> bool:
        grid, robots = self.grid, self.robot_cells.tolist()
        if self.scenario.aimless:
            return False
        if self.itinerary.is_final:
            return all(self.cache.to_goal[cell] == FAR for cell in robots)
        ticks = tick_field(grid.exits, grid.width, *robots)
        return any(ticks[grid.index(goal)] == FAR for goal in self.itinerary.cells)


def at_the_limit(scenario: Scenario) -> Outcome:
    """How a game ends whose time runs out."""
    return "won" if scenario.aimless else "late"


def paces(opponent: Opponent) -> bool:
    """Whether it walks to and from a cell that the seed picks."""
    return opponent.kind == "patroller" and not opponent.waypoints


def _tour(scenario: Scenario) -> int:
    """Ticks that are enough to go on from the first of several goals to all the rest, with nothing in the way."""
    grid = scenario.grid
    if not scenario.goals or scenario.visit == "any":
        return 0
    ticks = tick_field(grid.exits, grid.width, grid.index(scenario.goals[0]))
    away = ticks[grid.check_cells(scenario.goals)]
    legs = int(away[away < FAR].sum())
    return 2 * (legs if scenario.visit == "in-order" else min(legs, int(np.count_nonzero(grid.free))))


def _default_limit(scenario: Scenario, trip: int) -> int:
    """Time for several long detours, and for visiting every cell where there is searching to do."""
    if scenario.aimless and scenario.sight is None:
        return SURVIVAL_TICKS
    searching = scenario.aimless or scenario.hidden or not scenario.mapped
    return usual_limit(trip, int(np.count_nonzero(scenario.grid.free)) if searching else 0)


@inlined
def usual_limit(trip: int, unsearched: int) -> int:
    return 100 + 6 * trip + 2 * unsearched


def _check_apart(before: Sequence[Cell], after: Sequence[Cell]) -> None:
    steps = set(zip(before, after, strict=True))
    if len(set(after)) < len(after) or any(here != there and (there, here) in steps for here, there in steps):
        raise IllegalMoveError(f"robots may not share or swap cells, as in going from {before} to {after}")

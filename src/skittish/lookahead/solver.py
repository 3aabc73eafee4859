"""The exact value of a game against one opponent, by backward induction over every pair of positions.

A table of values is indexed `[robot, opponent]`, by places in an `Arena`.
"""

from collections.abc import Callable
from fractions import Fraction
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from skittish._jit import kernel
from skittish._random import Purpose, Stream, new_stream
from skittish.dynamics.distances import DistanceCache, new_cache
from skittish.dynamics.opponents import Opponents, whole_moves
from skittish.dynamics.rules import Rounds, play_tick
from skittish.dynamics.tactics import Tactic
from skittish.errors import NoRouteError, SkittishError
from skittish.world.fields import FAR, tick_field
from skittish.world.grid import Grid
from skittish.world.moves import STAY, Cell, offset

Values = NDArray[np.float64]  # [robot, opponent]
Options = NDArray[np.uint32]  # [places, 9]: where each move leads; an illegal one goes nowhere
Ticks = NDArray[np.uint16]  # [robot, opponent]: the fewest in which the robot can be sure to win

NEVER = 2**16 - 1  # ticks
MAX_PAIRS = 3000**2  # of positions
MAX_STATES = 2**28  # pairs of positions, times the moves after which the opponent's pace repeats
MAX_PERIOD = 100  # ticks

_SETTLED = 1e-12  # no value will change by more in any later period than it did in the last


class _Stakes(NamedTuple):
    win: float
    loss: float
    tick: float


_FEWEST_TICKS = _Stakes(win=0.0, loss=-np.inf, tick=-1.0)
_BEST_CHANCE = _Stakes(win=1.0, loss=0.0, tick=0.0)


class Prospect(NamedTuple):
    """What best play gets against an opponent whose behaviour is known."""

    chance: float
    ticks: int | None  # the fewest; None if the opponent is random, or cannot be beaten


class Arena:
    """The cells that are joined to the goal, numbered from 0 as *places*, and the pace of its one opponent.

    Args:
        speed: The opponent's. Its pace must repeat within `MAX_PERIOD` ticks.

    Attributes:
        cells: The flat index of each place.
        pace: The opponent's moves in each tick of one period.
    """

    def __init__(self, grid: Grid, goal: Cell, speed: float) -> None:
        self.grid, self.goal = grid, goal
        self.cells = np.flatnonzero(tick_field(grid.exits, grid.width, grid.index(goal)) < FAR)
        self.pace = _pace(speed)
        self._check_size(1)
        allowed = (grid.exits[self.cells, None] >> np.arange(STAY + 1)) & 1
        shifts = np.array([offset(move, grid.width) for move in range(STAY + 1)])
        self.options: Options = np.searchsorted(self.cells, self.cells[:, None] + allowed * shifts).astype(np.uint32)

    def place(self, cell: Cell, what: str = "position") -> int:
        place = int(np.searchsorted(self.cells, self.grid.index(cell)))
        if self.cells[place % len(self.cells)] != self.grid.index(cell):
            raise NoRouteError(f"no route joins {what} {cell} to the goal {self.goal}, so there is nothing to solve")
        return place

    def against_perfect(self) -> tuple[Ticks, list[Ticks]]:
        """The ticks to win at the start of a game, and those left after each of the opponent's moves in one period."""
        after_moves: list[Ticks] = []

        def reply(values: Values, earlier: Values) -> None:
            _worst_reply(values, self.options, earlier)

        def recorded_reply(values: Values, earlier: Values) -> None:
            after_moves.insert(0, _as_ticks(values))
            reply(values, earlier)

        values = self._induct(_FEWEST_TICKS, reply, legs=1, limit=NEVER - 1)
        ticks = _as_ticks(values)
        self._step_back(values, np.empty_like(values), _FEWEST_TICKS, recorded_reply, len(self.pace))
        return ticks, after_moves

    def against(self, start: Cell, opponent: Opponents, rounds: Rounds, limit: int) -> Prospect:
        """Solve for a robot at `start`, against one opponent as `play_tick` takes it, within `limit` ticks."""
        if opponent[0]["tactic"] >= Tactic.SEEK:
            raise SkittishError("cannot solve against a seeker or a ghost, whose moves depend on more than its cell")
        legs = max(int(rounds[0, 1]), 1)  # a patroller's state includes the waypoint that it is walking to
        self._check_size(legs)
        intents, noise = self._tabulate(opponent, rounds, legs)
        options = np.concatenate([self.options + leg * len(self.cells) for leg in range(legs)])
        state = self.place(start), self.place(self.grid.cell_at(opponent[0]["cell"]))

        def reply(values: Values, earlier: Values) -> None:
            _known_reply(values, options, intents, noise, earlier)

        if noise.any():
            return Prospect(float(self._induct(_BEST_CHANCE, reply, legs, limit)[state]), None)
        ticks = -self._induct(_FEWEST_TICKS, reply, legs, limit)[state]
        return Prospect(0.0, None) if ticks == np.inf else Prospect(1.0, int(ticks))

    def _induct(self, stakes: _Stakes, reply: Callable[[Values, Values], None], legs: int, limit: int) -> Values:
        """The values at the start of a game of `limit` ticks. It stops early once more time makes no difference."""
        values = np.full((len(self.cells), legs * len(self.cells)), stakes.loss)
        spare, ceiling = np.empty_like(values), np.empty_like(values)
        periods, odd_ticks = divmod(limit, len(self.pace))
        values, spare = self._step_back(values, spare, stakes, reply, odd_ticks)
        stride = -(-8 // len(self.pace))  # periods between looks, which cost as much as a tick
        for done in range(periods):
            if looking := done % stride == 0:
                np.add(values, _SETTLED, out=ceiling)
            values, spare = self._step_back(values, spare, stakes, reply, len(self.pace))
            if looking and (values <= ceiling).all():
                break
        return values

    def _step_back(
        self, values: Values, spare: Values, stakes: _Stakes, reply: Callable[[Values, Values], None], ticks: int
    ) -> tuple[Values, Values]:
        """From the values after the first `ticks` of a period to those before them. Returns them, and a spare table."""
        states = np.arange(values.shape[1])
        contact = states % len(self.cells), states
        for moves in reversed(self.pace[:ticks]):
            for _ in range(moves):
                values[contact] = stakes.loss
                reply(values, spare)
                values, spare = spare, values
            values[self.place(self.goal)] = stakes.win
            values[contact] = stakes.loss
            _best_move(values, self.options, stakes.tick, spare)
            values, spare = spare, values
        return values, spare

    def _tabulate(
        self, opponent: Opponents, rounds: Rounds, legs: int
    ) -> tuple[NDArray[np.uint16], NDArray[np.float32]]:
        """For each pair of states, where the opponent means to go and its chance of moving at random instead."""
        # On just the box around the arena, the cache has room for every page.
        grid, corner = self.grid, self.grid.cells_at(self.cells).min(axis=0)
        (left, top), (right, bottom) = corner.tolist(), (grid.cells_at(self.cells).max(axis=0) + 1).tolist()
        exits = grid.exits.reshape(grid.height, grid.width)[top:bottom, left:right].flatten()
        width, goal = right - left, (self.goal[0] - left, self.goal[1] - top)
        cache = new_cache(exits, width, goal, tick_field(exits, width, goal[1] * width + goal[0]))

        def boxed(cells: NDArray[np.int32] | NDArray[np.int64]) -> NDArray[np.int64]:
            return np.asarray((grid.cells_at(cells) - corner) @ np.array([1, width]), np.int64)

        cells, place_of = boxed(self.cells), np.zeros(len(exits), np.int64)
        place_of[cells] = np.arange(len(cells))
        opponent, rounds = opponent.copy(), rounds.copy()
        rounds[0, 2:] = boxed(rounds[0, 2:] if rounds[0, 1] else opponent["post"])
        intents = np.empty((len(cells), legs * len(cells)), np.uint16)
        noise = np.empty(intents.shape, np.float32)
        robot, stay, stream = np.empty(1, np.int64), np.full(1, STAY), new_stream(0, Purpose.NAVIGATOR)
        for place, robot[0] in enumerate(cells):
            _watch(cache, robot, stay, opponent, rounds, stream, cells, place_of, intents[place], noise[place])
        return intents, noise

    def _check_size(self, legs: int) -> None:
        pairs, advice = legs * len(self.cells) ** 2, "use a smaller map or larger cells (--cell-size)"
        if pairs > MAX_PAIRS:
            most = int((MAX_PAIRS / legs) ** 0.5)
            raise SkittishError(
                f"{len(self.cells):,} free cells are too many to solve; the limit is {most:,}: {advice}"
            )
        if pairs * sum(self.pace) > MAX_STATES:
            cause = f"the opponent's pace repeats only after {sum(self.pace)} moves"
            raise SkittishError(f"this is too large to solve, since {cause}: round its speed, or {advice}")


def _pace(speed: float) -> tuple[int, ...]:
    fraction = Fraction(speed).limit_denominator(MAX_PERIOD)
    if abs(fraction - Fraction(speed)) > 1e-14:
        raise SkittishError(f"cannot solve for a speed of {speed}; round it to two decimal places")
    return tuple(whole_moves((tick + 1) * speed) - whole_moves(tick * speed) for tick in range(fraction.denominator))


def _as_ticks(values: Values) -> Ticks:
    return np.minimum(-values, NEVER).astype(np.uint16)


@kernel
def _best_move(values: Values, options: Options, tick: float, earlier: Values) -> None:
    for robot in range(len(options)):
        for opponent in range(values.shape[1]):
            best = values[robot, opponent]
            for move in range(STAY):
                value = values[options[robot, move], opponent]
                best = value if value > best else best
            earlier[robot, opponent] = best + tick


@kernel
def _worst_reply(values: Values, options: Options, earlier: Values) -> None:
    for robot in range(len(values)):
        for opponent in range(len(options)):
            worst = values[robot, opponent]
            for move in range(STAY):
                value = values[robot, options[opponent, move]]
                worst = value if value < worst else worst
            earlier[robot, opponent] = worst


@kernel
def _known_reply(
    values: Values, options: Options, intents: NDArray[np.uint16], noise: NDArray[np.float32], earlier: Values
) -> None:
    for robot in range(len(values)):
        for opponent in range(len(options)):
            value = values[robot, intents[robot, opponent]]
            if noise[robot, opponent] > 0:
                total, count = values[robot, opponent], 1
                for move in range(STAY):
                    other = np.int64(options[opponent, move])
                    total += values[robot, other] * (other != opponent)
                    count += other != opponent
                value += noise[robot, opponent] * (total / count - value)
            earlier[robot, opponent] = value


@kernel
def _watch(
    cache: DistanceCache,
    robot: NDArray[np.int64],
    stay: NDArray[np.int64],
    opponents: Opponents,
    rounds: Rounds,
    stream: Stream,
    cells: NDArray[np.int64],
    place_of: NDArray[np.int64],
    intents: NDArray[np.uint16],
    noise: NDArray[np.float32],
) -> None:
    """Let the rules make one move from each of the opponent's states, with its noise switched off."""
    opponent, own_noise = opponents[0], opponents[0]["noise"]
    opponent["noise"] = 0
    for state in range(len(intents)):
        rounds[0, 0], place = divmod(state, len(cells))
        opponent["cell"], opponent["post"] = cells[place], rounds[0, 2 + rounds[0, 0]]
        opponent["credit"], dice = 1 - opponent["speed"], stream[0]
        play_tick(cache, robot, stay, opponents, rounds, stream)
        intents[state] = rounds[0, 0] * len(cells) + place_of[opponent["cell"]]
        noise[state] = own_noise if stream[0] == dice else 1  # a tactic that rolls the dice wanders
    opponent["noise"] = own_noise

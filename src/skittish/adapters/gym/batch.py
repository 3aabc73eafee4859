"""Many games as arrays, which one kernel steps."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from skittish._jit import inlined, kernel, signed
from skittish._random import Stream
from skittish.adapters.gym.absolute import FIRST_ROBOT, ViewCache, look, new_view_cache, show
from skittish.adapters.gym.compass import Bits, Compass, new_bits, new_table, words_across
from skittish.adapters.gym.dealer import choose_level
from skittish.adapters.gym.levels import Levels
from skittish.adapters.gym.play import Frame, draw
from skittish.adapters.gym.relative import Memory, describe, new_memory
from skittish.adapters.gym.senses import Format, Observation, Seen
from skittish.adapters.gym.settings import ANY
from skittish.adapters.gym.shaping import Shaping, bonus
from skittish.adapters.gym.slots import Slots, hold, new_slots
from skittish.dynamics.opponents import OPPONENT, Opponents
from skittish.dynamics.rules import CAUGHT, PLAYING, WON, Rounds, play_tick
from skittish.simulation.scenario import Scenario
from skittish.simulation.simulator import Outcome, at_the_limit

OUT_OF_TIME = max(PLAYING, WON, CAUGHT) + 1  # a status beside those of `play_tick`

_TABLE_EACH = 2**21  # bytes that a table of distances may take for each game
_LARGEST_TABLE = 2**29  # and in all


class Games(NamedTuple):
    """How each game stands."""

    slots: NDArray[np.int64]  # [games], of its level
    ticks: NDArray[np.int64]  # [games]
    status: NDArray[np.intp]  # [games]
    bonuses: NDArray[np.float64]  # [games], from shaping, for the last tick
    robots: NDArray[np.int64]  # [games, 1]
    hazards: Opponents  # [games, hazards]
    rounds: Rounds  # [games, hazards, ...]
    streams: Stream  # [games, 1]


class Rules(NamedTuple):
    """What is the same in every game."""

    sight: int
    hidden: bool
    shaping: Shaping
    stride: int  # this and the next are as in a `Compass`
    diagonal: bool
    held: bool  # whether every level has a slot; if not, every game has one, into which its levels are dealt


class Batch:
    """`count` games of one robot each, with no collapses and no Python opponents.

    Attributes:
        outcomes: For each status.
    """

    def __init__(self, count: int, levels: Levels, format: Format, shaping: Shaping) -> None:
        self._levels, self._format = levels, format
        self._dealer = None if levels.few and count > 1 else levels.dealer
        self._slots = slots = self._dealer.new_slots(count, format.reach) if self._dealer else self._hold()
        ending, cells = at_the_limit(levels.sample.scenario), slots.exits.shape[1]
        self.outcomes: dict[int, Outcome | None] = {PLAYING: None, WON: "won", CAUGHT: "caught", OUT_OF_TIME: ending}
        outline, diagonal = levels.outline, levels.sample.grid.neighbours == 8
        self._rules = Rules(
            format.sight, format.hidden, shaping, words_across(outline.width), diagonal, not self._dealer
        )
        self.games = Games(
            np.zeros(count, np.int64),
            np.zeros(count, np.int64),
            np.zeros(count, np.intp),
            np.zeros(count),
            np.zeros((count, 1), np.int64),
            np.zeros((count, *slots.hazards.shape[1:]), OPPONENT),
            np.zeros((count, *slots.rounds.shape[1:]), np.int32),
            np.zeros((count, 1), np.uint64),
        )
        self._waves = new_bits(2, width=outline.width, height=outline.height)
        listed = outline.one_map and outline.hazards > 0 and cells**2 <= min(count * _TABLE_EACH, _LARGEST_TABLE)
        self._table = new_table(slots.exits[0], outline.width, listed)
        self._view_cache = new_view_cache(slots.exits.size if format.sight else 0, format.side)
        self._memory = new_memory(count, cells, format.searching and format.relative)

    def sensed(self, game: int) -> Observation:
        """A game's latest observation, in its absolute form."""
        return self._format.name(Seen(self._seen.views[game], self._seen.places[game]))

    def scenario(self, game: int) -> Scenario:
        return self._levels.game(int(self._slots.facts["number"][self.games.slots[game]]))

    def frame(self, mode: str, game: int) -> Frame:
        cells = np.concatenate((self.games.robots[game], self.games.hazards[game]["cell"]))
        rows, columns = np.divmod(cells, self._slots.facts["width"][self.games.slots[game]])
        scenario = self.scenario(game)
        return draw(mode, scenario, scenario.grid, np.column_stack((columns, rows)).astype(np.int32))

    def start(self, rng: np.random.Generator, first: int) -> Any:
        """Start every game, on the level that `choose_level` picks."""
        count = len(self.games.status)
        self.games.streams[:, 0] = rng.bit_generator.random_raw(count)
        self.games.status[:] = OUT_OF_TIME
        self.deal(first)
        return self.advance(np.zeros(count, np.int64), first)

    def deal(self, first: int = ANY) -> None:
        """Get levels ready for the games that have ended."""
        if self._dealer:
            self._dealer.refill(self._slots, self.games.status, self.games.streams, self._levels.numbers, first)

    def advance(self, moves: NDArray[np.int64], first: int = ANY) -> Any:
        """Play a tick of each game that goes on, start again each that has ended, and observe them all."""
        format, slots, games = self._format, self._slots, self.games
        self._seen = format.blank(1, len(moves))
        vectors = np.empty((len(moves), format.size * format.relative), np.float32)
        senses = self._view_cache, self._memory, self._seen, vectors
        _advance(self._rules, self._waves, self._table, slots, games, moves, first, *senses)
        return vectors if format.relative else format.name(self._seen)

    def _hold(self) -> Slots:
        levels, reach = self._levels, self._format.reach
        slots = new_slots(len(levels.numbers), levels.outline, reach)
        for slot, number in enumerate(levels.numbers):
            hold(slots, slot, number, levels.world(number), reach)
        return slots


@kernel
def _advance(
    rules: Rules,
    waves: Bits,
    table: NDArray[np.uint8],
    slots: Slots,
    games: Games,
    moves: NDArray[np.int64],
    first: int,
    view_cache: ViewCache,
    memory: Memory,
    seen: Seen,
    vectors: NDArray[np.float32],
) -> None:
    for i in range(np.uintp(len(moves))):
        robots, hazards = games.robots[i], games.hazards[i]
        playing = games.status[i] == PLAYING
        if not playing:
            level = choose_level(games.streams[i], len(slots.facts), first, signed(i)) if rules.held else signed(i)
            _start(slots, level, games, i)
        slot = np.uintp(games.slots[i])
        facts, compass = slots.facts[slot], _compass_of(rules, slots, slot, waves, table)
        if playing:
            before = robots[0]
            status = play_tick(compass, robots, moves[i:], hazards, games.rounds[i], games.streams[i])  # type: ignore[arg-type]
            games.ticks[i] += 1
            games.status[i] = OUT_OF_TIME if status == PLAYING and games.ticks[i] >= facts["limit"] else status
            if rules.shaping.weight:
                trip, was, left = compass.to_goal[facts["start"]], compass.to_goal[before], compass.to_goal[robots[0]]
                games.bonuses[i] = bonus(rules.shaping, trip, was, left, status != PLAYING)
        marks = slots.marks[_own(slot, slots.marks)]
        key = facts["map"] * len(compass.exits) + robots[0]
        views, places = seen.views[i], seen.places[i]
        look(marks, view_cache, key, robots[0], compass.width, rules.sight, views[0])
        show(
            rules.sight,
            rules.hidden,
            compass.width,
            games.ticks[i],
            compass.goal,
            robots,
            hazards,
            robots,
            views,
            places,
        )
        if vectors.size:
            describe(
                views[0], places, FIRST_ROBOT, 1, compass.width, compass.exits, compass.to_goal, memory, i, vectors[i]
            )


@inlined
def _compass_of(rules: Rules, slots: Slots, slot: np.uintp, waves: Bits, table: NDArray[np.uint8]) -> Compass:
    facts, place = slots.facts[slot], _own(slot, slots.exits)
    return Compass(
        slots.exits[place],
        facts["width"],
        facts["goal"],
        facts["goal_x"],
        facts["goal_y"],
        slots.to_goal[slot],
        slots.goalward[slot],
        slots.planes[place],
        rules.stride,
        rules.diagonal,
        waves,
        table,
    )


@inlined
def _own(slot: np.uintp, rows: NDArray[Any]) -> np.uintp:
    """A slot's row, or the only one."""
    return min(slot, np.uintp(len(rows) - 1))


@inlined
def _start(slots: Slots, slot: int, games: Games, i: int) -> None:
    games.slots[i], games.ticks[i], games.status[i], games.bonuses[i] = slot, 0, PLAYING, 0.0
    games.robots[i, 0] = slots.facts[slot]["start"]
    for hazard in range(games.hazards.shape[1]):
        games.hazards[i, hazard] = slots.hazards[slot, hazard]
        for entry in range(games.rounds.shape[2]):
            games.rounds[i, hazard, entry] = slots.rounds[slot, hazard, entry]

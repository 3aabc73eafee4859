"""What a sweep consists of: its games, its players, and one numbered run for each meeting of the two."""

import math
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from skittish.driving.controllers import make_controller
from skittish.errors import SkittishError, call_checked, check_count
from skittish.learning.result import Learned
from skittish.learning.training import learn
from skittish.navigators.registry import NavigatorSpec
from skittish.simulation.dealing import deal
from skittish.simulation.metric.scenario import DriveScenario
from skittish.simulation.metric.trace import DriveTrace
from skittish.simulation.pilot import Pilot
from skittish.simulation.runner import run
from skittish.simulation.scenario import Scenario
from skittish.simulation.trace import Trace
from skittish.world.grid import Grid, Point

AnyScenario = Scenario | DriveScenario
Result = Trace | DriveTrace | Learned

RESUME = "run the same command again to resume"
OVERDUE = "Timeout: the run was stopped"

LATENCY_BINS = 256
_BINS_AN_OCTAVE = 8
_QUICKEST = 1e-7  # seconds, in bin 0


@dataclass(frozen=True)
class Games:
    """One game for each seed: always the same scenario, or else one that `deal` makes of `base` and `dealing`."""

    label: str
    base: AnyScenario | Grid | str
    settings: Mapping[str, Any]  # as the sweep gives them
    dealing: Mapping[str, Any] = field(default_factory=dict)
    trip: tuple[Point, Point] | None = None  # if the map's file marks one

    @property
    def in_metres(self) -> bool:
        return isinstance(self.base, DriveScenario) or "chassis" in self.dealing

    def scenario(self, seed: int) -> AnyScenario:
        if isinstance(self.base, AnyScenario):
            return self.base
        dealt: AnyScenario = deal(self.base, seed, trip=self.trip, name=self.label, **self.dealing)
        return dealt


class InFile(NamedTuple):
    """What FILE.py:NAME stands for."""

    path: Path
    name: str


@dataclass(frozen=True)
class Navigating:
    """A navigator or, in metres, a controller, with its settings. `place` says where the sweep lists it."""

    label: str
    base: NavigatorSpec
    settings: Mapping[str, Any]
    place: str
    file: InFile | None = None

    def set_up(self, scenario: AnyScenario) -> None:
        """Refuse bad settings, and compile, without playing."""
        if isinstance(scenario, Scenario):
            Pilot(scenario, self.base, 0, **self.settings)
        else:
            make_controller(self.base, scenario.grid, scenario.goal, scenario.chassis, scenario.period, **self.settings)

    def play(self, scenario: AnyScenario, seed: int) -> Trace | DriveTrace:
        return run(scenario, self.base, seed=seed, **self.settings)


@dataclass(frozen=True)
class Learning:
    """A method of `learn`, with its settings. It takes a scenario's map, start and goal, and nothing else."""

    label: str
    base: str
    settings: Mapping[str, Any]
    place: str

    def set_up(self, scenario: AnyScenario) -> None:
        def stop(*_: int) -> None:
            raise InterruptedError

        with suppress(InterruptedError):
            self.play(scenario, 0, progress=stop)

    def play(self, scenario: AnyScenario, seed: int, **more: Any) -> Learned:
        if not isinstance(scenario, Scenario) or scenario.goal is None:
            raise SkittishError(f"a learner needs a goal, and {scenario.name} has none")
        task = scenario.grid, scenario.start, scenario.goal, self.base
        return call_checked(f"cannot learn by {self.base}", learn, *task, seed=seed, **self.settings, **more)


Player = Navigating | Learning


def shown(value: Any) -> str:
    """A setting's value as labels and tables give it: the same in every process, unlike a function's repr."""
    if isinstance(value, list | tuple):
        return "/".join(map(shown, value))
    if isinstance(value, float):
        return str(value).removesuffix(".0")
    if isinstance(value, str | int | dict | None):
        return str(value)
    return str(getattr(value, "__name__", type(value).__name__))


class Run(NamedTuple):
    row: int
    games: Games
    seed: int
    player: Player

    def play(self) -> Result:
        return self.player.play(self.games.scenario(self.seed), self.seed)


class Record(NamedTuple):
    """What is kept of a run. A learner has won if its greedy route arrives, and `ticks` is that route's."""

    row: int
    outcome: str
    ticks: int | None = None
    mean_ms: float | None = None  # of a decision
    p99_ms: float | None = None
    latencies: bytes = b""  # the bin of each decision's time, so that percentiles can be pooled over runs
    updates: int | None = None
    first_arrival: int | None = None
    error: str | None = None
    seconds: float | None = None  # this and the next two are of a game in metres
    distance: float | None = None
    closest: float | None = None


def overdue(timeout: float) -> str:
    """The error of a run that met the time limit."""
    return f"{OVERDUE} after {timeout:g} s; if it needs longer, raise the sweep's `timeout`"


def record(row: int, result: Result) -> Record:
    if isinstance(result, Learned):
        outcome, ticks = ("late", None) if result.route is None else ("won", result.route.ticks)
        return Record(row, outcome, ticks, updates=result.updates, first_arrival=result.curve.first_arrival)
    kept = Record(row, result.outcome, result.ticks)
    if isinstance(result, DriveTrace):
        closest = round(result.closest, 4) if math.isfinite(result.closest) else None
        kept = kept._replace(seconds=result.duration, distance=round(result.distance, 4), closest=closest)
    if not result.ticks:
        return kept
    seconds = np.sort(result.seconds)
    bins = np.rint(_BINS_AN_OCTAVE * np.log2(np.maximum(seconds / _QUICKEST, 1))).clip(max=LATENCY_BINS - 1)
    mean_ms, p99_ms = (float(f"{1e3 * each:.4g}") for each in (seconds.mean(), seconds[int(0.99 * len(seconds))]))
    return kept._replace(mean_ms=mean_ms, p99_ms=p99_ms, latencies=bins.astype(np.uint8).tobytes())


def bin_milliseconds(bin_: int) -> float:
    """The time that a bin of `Record.latencies` stands for, to within 5%."""
    return 1e3 * _QUICKEST * math.exp2(bin_ / _BINS_AN_OCTAVE)


@dataclass(frozen=True)
class Plan:
    """The runs of a sweep, numbered from 0: by games, then by seed, then by player."""

    games: Sequence[Games]
    seeds: Sequence[int]
    players: Sequence[Player]
    timeout: float  # s that a run may take

    def __len__(self) -> int:
        return len(self.games) * len(self.seeds) * len(self.players)

    def run(self, row: int) -> Run:
        game, player = divmod(check_count("the row", row, 0, len(self) - 1), len(self.players))
        games, seed = divmod(game, len(self.seeds))
        return Run(row, self.games[games], self.seeds[seed], self.players[player])

    @property
    def learns(self) -> bool:
        return isinstance(self.players[0], Learning)

    @property
    def in_metres(self) -> bool:
        return self.games[0].in_metres

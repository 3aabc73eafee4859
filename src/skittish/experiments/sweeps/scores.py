"""Sums records up as they stream past, in memory that does not grow with their number."""

import itertools
import math
from collections import Counter
from collections.abc import Iterable
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from skittish.experiments.sweeps.plan import LATENCY_BINS, Plan, Record, bin_milliseconds

_Z = NormalDist().inv_cdf(0.975)


class Score(NamedTuple):
    """How one navigator or learner did. Intervals are at 95%; a figure that does not apply is None."""

    scenario: str | None  # None for all of them together
    navigator: str
    runs: int
    won: int
    caught: int
    late: int
    no_route: int
    errors: int
    win_rate: float  # an error is not a win
    win_low: float
    win_high: float
    difference: float | None  # its win rate less the first navigator's, game by game
    difference_low: float | None
    difference_high: float | None
    ticks: float | None  # the mean, of games won
    ticks_difference: float | None  # the mean of its ticks less the first navigator's, in games that both won
    mean_ms: float | None  # of a decision
    p99_ms: float | None  # to within 5%
    updates: float | None  # a learner's mean
    first_arrival: float | None  # a learner's mean steps until it first arrived, of runs in which it did
    crashed: int  # into a wall; this and the rest are of games in metres
    seconds: float | None  # the mean, of games won
    seconds_difference: float | None  # as for ticks
    distance: float | None  # the mean metres driven, in games won
    closest: float | None  # the mean of the least metres between bodies, in games won


def wilson_interval(wins: int, runs: int) -> tuple[float, float]:
    """Wilson's (1927) score interval, which stays honest at 0% and 100%."""
    centre, reach = wins + _Z**2 / 2, _Z * math.sqrt(wins * (runs - wins) / runs + _Z**2 / 4)
    return max((centre - reach) / (runs + _Z**2), 0.0), min((centre + reach) / (runs + _Z**2), 1.0)


def paired_interval(gained: int, lost: int, pairs: int) -> tuple[float, float]:
    """For a difference of win rates, from the games that only one side won.

    It is Bonett and Price's (2012): Wald's interval, with one more game of each of those two sorts.
    """
    up, down = (gained + 1) / (pairs + 2), (lost + 1) / (pairs + 2)
    reach = _Z * math.sqrt((up + down - (up - down) ** 2) / (pairs + 2))
    return max(up - down - reach, -1.0), min(up - down + reach, 1.0)


def score(plan: Plan, records: Iterable[Record]) -> list[Score]:
    """A score for each player over all scenarios, and then for each in each. `records` are all rows, in order."""
    rows, overall, by_scenario = iter(records), [_Tally() for _ in plan.players], []
    for games in plan.games:
        tallies = [_Tally() for _ in plan.players]
        for _ in plan.seeds:
            game = list(itertools.islice(rows, len(plan.players)))
            for record, tally, total in zip(game, tallies, overall, strict=True):
                tally.add(record, game[0])
                total.add(record, game[0])
        by_scenario += _scores(plan, games.label, tallies)
    return _scores(plan, None, overall) + by_scenario


def _scores(plan: Plan, scenario: str | None, tallies: list["_Tally"]) -> list[Score]:
    return [tally.score(scenario, plan.players[i].label, paired=i > 0) for i, tally in enumerate(tallies)]


class _Tally:
    def __init__(self) -> None:
        self.outcomes: Counter[str] = Counter()
        self.gained = self.lost = 0
        self.sums: dict[str, tuple[float, int]] = {}  # the total and the weight of each mean
        self.latencies = np.zeros(LATENCY_BINS, np.int64)

    def add(self, record: Record, first: Record) -> None:
        """Count a run, beside the first player's on the same game."""
        won, first_won = record.outcome == "won", first.outcome == "won"
        self.outcomes[record.outcome] += 1
        self.gained += won and not first_won
        self.lost += first_won and not won
        if won:
            for name in ("ticks", "seconds", "distance", "closest"):
                self._note(name, getattr(record, name))
        if won and first_won:
            self._note("ticks_difference", (record.ticks or 0) - (first.ticks or 0))
            if record.seconds is not None and first.seconds is not None:
                self._note("seconds_difference", record.seconds - first.seconds)
        self._note("mean_ms", record.mean_ms, len(record.latencies))
        self._note("updates", record.updates)
        self._note("first_arrival", record.first_arrival)
        self.latencies += np.bincount(np.frombuffer(record.latencies, np.uint8), minlength=LATENCY_BINS)

    def score(self, scenario: str | None, player: str, paired: bool) -> Score:
        runs, won, below = self.outcomes.total(), self.outcomes["won"], self.latencies.cumsum()
        means = {name: total / weight for name, (total, weight) in self.sums.items()}
        low, high = paired_interval(self.gained, self.lost, runs) if paired else (None, None)
        return Score(
            scenario,
            player,
            runs,
            won,
            self.outcomes["caught"],
            self.outcomes["late"],
            self.outcomes["no-route"],
            self.outcomes["error"],
            won / runs,
            *wilson_interval(won, runs),
            difference=(self.gained - self.lost) / runs if paired else None,
            difference_low=low,
            difference_high=high,
            ticks=means.get("ticks"),
            ticks_difference=means.get("ticks_difference") if paired else None,
            mean_ms=means.get("mean_ms"),
            p99_ms=bin_milliseconds(int(np.searchsorted(below, 0.99 * below[-1]))) if below[-1] else None,
            updates=means.get("updates"),
            first_arrival=means.get("first_arrival"),
            crashed=self.outcomes["crashed"],
            seconds=means.get("seconds"),
            seconds_difference=means.get("seconds_difference") if paired else None,
            distance=means.get("distance"),
            closest=means.get("closest"),
        )

    def _note(self, name: str, value: float | None, weight: int = 1) -> None:
        if value is not None:
            total, so_far = self.sums.get(name, (0.0, 0))
            self.sums[name] = total + value * weight, so_far + weight

"""The tuned numbers of the look-ahead, in one record for each stage. Kernels are given the records as arguments."""

from collections.abc import Collection
from typing import NamedTuple

from skittish.errors import unknown_name


class BeliefSettings(NamedTuple):
    """How tracks are kept, and how quickly beliefs change."""

    learning: bool = True
    pace_forgetting: float = 0.004  # the chance, each tick, that an opponent's pace has changed
    habit_forgetting: float = 0.01  # the same for its habit, each move
    trust_rate: float = 0.15  # the weight of the latest move in its trust
    first_trust: float = 0.3  # in one that has not yet moved
    implausible: float = 0.015  # the shield ignores the paces that together are less likely than this
    irregular: float = 0.2  # the probability of keeping no beat, above which it may move on any tick
    longest_beat: int = 5  # ticks between moves; a longer pause is idleness, not slowness
    memory: int = 25  # ticks for which one that is out of sight is kept in mind
    dropout: int = 3  # the same, where the robot should have seen it


class ShieldSettings(NamedTuple):
    """What counts as safe."""

    enabled: bool = True
    horizon: int = 6  # ticks that instinct tries to be sure of lasting
    crowding: float = 4.0  # the most ticks of progress that instinct gives up for room
    lead: int = 6  # ticks that must be in hand at the end of a leg for it to need no plan
    newcomer: int = 8  # ticks for which an opponent's speed is an open question


class PincerSettings(NamedTuple):
    """The search against opponents that never turn back."""

    plausible: float = 0.01  # the probability of that at which one is treated so
    suspected: float = 0.25  # and at which the search is made even with diagonal moves, where it is dear
    noise: float = 0.2  # the share of its turns that are taken to be random, rather than toward the robot
    horizon: int = 16  # ticks
    negligible: float = 0.002  # a chance of capture that is worth neither searching for nor avoiding
    nodes: int = 50_000  # for one move; beyond that, the horizon is halved


class SearchSettings(NamedTuple):
    """The costs that order the search, where one tick of distance from the goal costs 1."""

    tick: float = 0.15
    turn: float = 0.3
    caution: float = 1.0  # for passing next to an opponent; it falls with the square of the distance
    novelty: float = 150.0  # for each earlier node on the cell with the same opponents in the way
    jitter: float = 0.25  # the step of a small random cost on each cell, which decides among nearly equal ways
    lead: float = 3.0  # for each tick by which an opponent of speed 1 would beat the robot to the goal


class RolloutSettings(NamedTuple):
    """How a plan is valued in one world, where winning now is worth 1."""

    discount: float = 0.9993  # a tick, or a unit of the terrain's cost
    room: int = 30  # ticks: a robot that is sure to last this long is in no peril
    daring: float = 0.6  # the power of the share of those that it lacks, which is its peril
    foresight: float = 0.987  # peril counts this much less for each tick that there is to see it coming
    outclassed: float = 0.6  # the worth, summed over worlds, by which a plan may trail the best before it is dropped


class PlannerSettings(NamedTuple):
    """What plans aim at, and how the budget is spent."""

    worlds: int = 24  # sampled, beside the likeliest
    leg: int = 96  # ticks of a route that are planned at once
    errand: int = 12  # the same, for a route with no goal at its end
    tail: int = 10  # ticks that a plan must last beyond the end of a leg
    hold: int = 40  # ticks that it must last beyond a goal that does not end the game, or if it only aims to last
    stale: float = 0.75  # the share of those left, at which a plan that only lasts is dropped: it may lead nowhere
    alive: float = 0.6  # the worth of being merely alive, beside meeting the aim
    stalling: float = 0.12  # off the worth of a plan that only lasts, as opponents use the time to close in
    thrift: float = 2.0  # the share of the budget that is spent is what the best plan lacks in worth, to this power
    one_search: float = 0.35  # the most of the budget that a search may take


class BoredomSettings(NamedTuple):
    """What the robot does when it is getting nowhere."""

    patience: float = 140.0  # ticks without progress, over which boredom rises from 0 to 1
    bold: float = 1 / 3  # the boredom at which it will pass close to what seems harmless
    still: int = 20  # ticks without a move, after which a hazard seems so
    predictable: float = 0.7  # the trust at which a moving obstacle does


class Tuning(NamedTuple):
    belief: BeliefSettings = BeliefSettings()
    shield: ShieldSettings = ShieldSettings()
    pincers: PincerSettings = PincerSettings()
    search: SearchSettings = SearchSettings()
    rollout: RolloutSettings = RolloutSettings()
    planner: PlannerSettings = PlannerSettings()
    boredom: BoredomSettings = BoredomSettings()

    def varied(self, changes: dict[str, float]) -> "Tuning":
        """A copy with other values, named as in `{"search.turn": 0}`."""
        records = self._asdict()
        names = [f"{stage}.{field}" for stage, record in records.items() for field in record._fields]
        for name, value in changes.items():
            if name not in names:
                raise unknown_name("setting", name, names)
            stage, field = name.split(".")
            kind = type(getattr(records[stage], field))  # kernels would compile again for another
            records[stage] = records[stage]._replace(**{field: kind(value)})
        return Tuning(**records)

    def without(self, parts: Collection[str]) -> "Tuning":
        return self.varied({name: value for part in parts for name, value in PARTS[part].items()})


# What `Navigator(without=...)` switches off.
PARTS: dict[str, dict[str, float]] = {
    "history": {"belief.learning": False, "shield.newcomer": 0},
    "lookahead": {"planner.worlds": 0},
    "shield": {"shield.enabled": False},
    "boredom": {"search.novelty": 0, "boredom.patience": float("inf")},
    "protean": {"search.jitter": 0},
}

"""Every tuned number of the look-ahead, in one record for each stage. Kernels are given the records as arguments."""

from collections.abc import Collection
from typing import NamedTuple


class BeliefSettings(NamedTuple):
    """How tracks are kept, and how quickly beliefs change."""

    learning: bool = True
    pace_forgetting: float = 0.004  # the chance, each tick, that an opponent's pace has changed
    habit_forgetting: float = 0.01  # the same for its habit, each move
    trust_rate: float = 0.15  # the weight of the latest move in its trust
    first_trust: float = 0.3  # in one that has not yet moved
    implausible: float = 0.015  # the shield ignores the paces that together are less likely than this
    convinced: float = 0.8  # the probability at which it is taken never to turn back
    longest_beat: int = 5  # ticks between moves; a longer pause is idleness, not slowness
    memory: int = 25  # ticks for which one that is out of sight is kept in mind
    dropout: int = 3  # the same, where the robot should have seen it


class ShieldSettings(NamedTuple):
    """What counts as safe."""

    enabled: bool = True
    horizon: int = 6  # ticks that the robot should be sure to last after a move
    penalty: float = 0.4  # off a plan's worth, if it is sure of none of them beside a wholly unpredictable opponent
    pursuit: int = 16  # ticks that it must be sure to last against opponents that never turn back
    lead: int = 6  # ticks that must be in hand at the end of a leg for it to need no thought
    newcomer: int = 8  # ticks for which an opponent's speed is an open question


class WorldSettings(NamedTuple):
    """How worlds are sampled. What a belief puts down to noise may be a purpose, so doubt is given a dangerous form."""

    samples: int = 32
    least_doubt: float = 0.3  # however well it has been predicted, since it has not been seen in every plight
    territorial: float = 0.3  # the share of those sampled as hunters that hunt only what comes near
    cunning: float = 0.45  # the share of the rest that cut the robot off, rather than chase
    pounce: int = 3  # moves within which one that has seemed erratic may prove not to be


class SearchSettings(NamedTuple):
    """The costs that order the search, where one tick of distance from the goal costs 1."""

    tick: float = 0.1
    turn: float = 0.3
    wall: float = 0.25  # for each move that walls deny, as that leaves less room to dodge
    caution: float = 1.3  # for passing next to an unpredictable opponent; it falls with the square of the distance
    novelty: float = 60.0  # for each earlier node on the cell with the opponents on the same sides of it
    far_off: int = 8  # moves, beyond which an opponent counts as on another side
    jitter: float = 0.25  # the step of a small random cost on each cell, which decides among nearly equal ways
    barred: float = 20.0  # while any opponent is as near to the goal as the robot
    blocker: float = 6.0  # for each such opponent, at speed 1
    lead: float = 3.0  # and for each tick of its lead
    longest_lead: int = 16
    depth: float = 8.0  # a reward for each tick past the finish, which makes the search dive


class RolloutSettings(NamedTuple):
    """How a plan is valued in one world, where winning now is worth 1."""

    discount: float = 0.999  # a tick, or a unit of the terrain's cost
    sidestep: int = 3  # ticks within which a robot that has dodged must be back on its plan
    room: int = 32  # ticks: a robot that is sure to last this long is in no peril
    foresight: float = 0.99  # peril counts this much less for each tick that there is to see it coming
    rescued: float = 0.93  # the worth of giving it up for a race
    outclassed: float = 1.0  # the worth, summed over worlds, by which a plan may trail the best before it is dropped


class PlannerSettings(NamedTuple):
    """What plans aim at, and how the budget is spent."""

    leg: int = 96  # ticks of a route that are planned at once
    errand: int = 12  # the same, for a route with no goal at its end
    tail: int = 10  # ticks that a plan must last beyond the end of a leg
    hold: int = 40  # ticks that it must last beyond a goal that does not end the game, or if it only aims to last
    alive: float = 0.58  # the worth of being merely alive, beside winning
    alive_on_the_way: float = 0.8  # and beside finishing a leg, an errand or one goal of many
    stalling: float = 0.19  # off the worth of a plan that only lasts, as opponents use the time to close in
    loyalty: float = 0.03  # how much better than the plan in hand a new one must be
    good_enough: float = 0.95  # the share of worlds in which a plan must succeed to end the search
    ideal: float = 1.25  # the worth at which the effort to do better would fall to none; it is full at `alive`
    one_search: float = 0.4  # the most of the budget that a search may take
    variety: float = 32.0  # the factor over which searches vary their caution, so as to find different plans
    one_hold: float = 0.1  # the same, for a way merely to last
    patience: float = 140.0  # ticks without progress, over which boredom rises from 0 to 1
    relief: int = 5  # of those, that each step of progress takes back
    still: int = 20  # ticks without a move, after which a bored robot stops expecting one


class Tuning(NamedTuple):
    belief: BeliefSettings = BeliefSettings()
    shield: ShieldSettings = ShieldSettings()
    worlds: WorldSettings = WorldSettings()
    search: SearchSettings = SearchSettings()
    rollout: RolloutSettings = RolloutSettings()
    planner: PlannerSettings = PlannerSettings()

    def varied(self, changes: dict[str, float]) -> "Tuning":
        """A copy with other values, named as in `{"search.turn": 0}`."""
        records = self._asdict()
        for name, value in changes.items():
            stage, field = name.split(".")
            records[stage] = records[stage]._replace(**{field: type(getattr(records[stage], field))(value)})
        return Tuning(**records)

    def without(self, parts: Collection[str]) -> "Tuning":
        return self.varied({name: value for part in parts for name, value in PARTS[part].items()})


# What `Navigator(without=...)` switches off.
PARTS: dict[str, dict[str, float]] = {
    "history": {"belief.learning": False, "shield.newcomer": 0},
    "lookahead": {"worlds.samples": 0},
    "shield": {"shield.enabled": False},
    "boredom": {"search.novelty": 0, "planner.patience": float("inf")},
    "protean": {"search.jitter": 0},
}

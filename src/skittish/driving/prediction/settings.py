"""The tuned numbers by which a driver reads movers."""

from typing import NamedTuple


class IntentSettings(NamedTuple):
    """How a mover's history tells whether it hunts."""

    prior: float = 0.09  # the chance that a lone mover hunts, before it has done anything
    prior_weight: float = 0.5  # movers' worth; the others in view then raise or lower the prior
    proof: float = 2.0  # the power of their hostility by which they do, so that mere suspicion does not spread
    evidence_rate: float = 10.0  # per second: log-odds lost by a hypothesis that points the wrong way
    anticipation: float = 0.4  # s of its acceleration that show where a mover means to go
    aim: float = 0.8  # rad: an error of heading that counts as half wrong
    restlessness: float = 0.2  # per second: how often a passer-by changes its destination
    most_evidence: float = 7.0  # log-odds; a bound, so that a hunter that loses interest is soon let off
    most_doubt: float = 2.2  # log-odds the other way; likewise for a passer-by that turns to hunt
    trust: float = 1.0  # s of standing in which evidence that it passes by fades by e
    grudge: float = 20.0  # s: the same for evidence that it hunts
    smoothing: float = 2.5  # s over which a velocity is averaged, for each m/s by which it is uncertain
    speed_memory: float = 30.0  # s in which a top speed that is not shown again fades by e
    still: float = 0.2  # m/s, below which a mover stands


class PredictionSettings(NamedTuple):
    """How forecasts are made, and how their uncertainty grows."""

    momentum: float = 0.3  # s for which a mover's acceleration is expected to last
    agility: float = 3.0  # m/s², with which a mover turns toward where it is going
    drift: float = 0.08  # m/s: growth of the spread of a steady walker
    jostling: float = 0.19  # s³/m: further growth for each (m/s²)² of unrest
    doubt: float = 0.3  # the share of the filter's variance of velocity that is added; most of that allows for turns
    standing_drift: float = 0.03  # m/s: growth of the spread of one that has stood for a long time
    settling: float = 2.0  # s of standing in which the one growth falls to the other
    usual_unrest: float = 0.5  # m/s², until movers have been watched
    unrest_memory: float = 10.0  # s
    girth: float = 0.2  # m that a forecast keeps from walls
    memory: float = 1.5  # s for which a passer-by is kept in mind unseen
    parting: float = 0.8  # m that it may draw away in that time; one that leaves is of no concern
    hunter_memory: float = 8.0  # s for which a hunter is kept in mind unseen

"""Who hunts? Bayesian inverse planning (Baker, Saxe and Tenenbaum 2009) over where each mover may be going.

A passer-by takes the shortest way to one of a few hundred destinations, and a hunter takes it to the robot. Walking at
the robot fits the destinations behind it just as well, so the evidence comes from turning to follow as the robot moves.
"""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from skittish._jit import inlined, kernel, vectorised
from skittish.driving.prediction.flow import (
    DESTINATIONS,
    NOWHERE,
    Flow,
    detour,
    landmark_at,
    node_at,
    toward,
    unpack,
    way_code,
)
from skittish.driving.prediction.settings import IntentSettings
from skittish.driving.tracking.tracks import UNSAID, Tracks
from skittish.world.raster import dot, length, unit

LEADS = (0.0, 0.5, 1.0)  # how far ahead of the robot a hunter may aim, in shares of its own time to get there
_LONGEST_LEAD = 3.0  # s

INTENT = np.dtype(
    [
        ("number", "i8"),  # the track's
        ("hostility", "f8"),  # the chance that it hunts
        ("evidence", "f8"),  # the log-likelihood of hunting, less that of passing by
        ("stood", "f8"),  # s for which it has been standing
        ("velocity", "c16"),  # m/s, smoothed
        ("speed", "f8"),  # m/s, of that
        ("top_speed", "f8"),  # m/s
        ("leads", "f8", len(LEADS)),  # the chance of each, if it hunts
        ("destinations", "f4", DESTINATIONS),  # the chance of each, if it does not
    ],
    align=True,
)
Intents = NDArray[Any]  # [n] of INTENT


def aligned(intents: Intents, tracks: Tracks) -> Intents:
    """An intent for each track, in the same order: the old one if there is one, or else an open mind."""
    numbers, known = tracks["number"], intents["number"]
    if len(numbers) == len(known) and (not len(known) or numbers[-1] == known[-1]):
        return intents
    fresh = np.zeros(len(tracks), INTENT)
    _carry_over(intents, tracks, fresh)
    return fresh


@vectorised
def pursuit(bend: complex, offset: complex, motion: complex, lead: float, speed: float) -> complex:
    """The direction in which a hunter goes, with the robot at `offset` and the flow's `detour` to it."""
    return toward(bend, offset + motion * (lead * min(length(offset) / speed, _LONGEST_LEAD)))


@kernel
def infer(
    intents: Intents,
    tracks: Tracks,
    flow: Flow,
    robot: complex,
    motion: complex,
    seconds: float,
    settings: IntentSettings,
) -> None:
    """Weigh what each mover has done in the last `seconds`."""
    suspects = 0.0
    for i in range(len(tracks)):
        suspects += intents[i]["hostility"] ** settings.proof
    for i in range(len(tracks)):
        intent, track = intents[i], tracks[i]
        if track["unseen"] < 2 * seconds and track["hits"] > 1:
            _note_speed(intent, track, seconds, settings)
            _weigh(intent, track, flow, robot, motion, seconds, settings)
        if intent["stood"] > 0:  # one who stops may set off as anything, as a guard does from its post
            intent["evidence"] *= math.exp(-seconds / (settings.grudge if intent["evidence"] > 0 else settings.trust))
        # Hunters come in packs, and in a crowd someone always heads this way.
        company = max(suspects - intent["hostility"] ** settings.proof, 0.0)
        prior = (settings.prior * settings.prior_weight + company) / (settings.prior_weight + len(tracks) - 1)
        odds = prior / (1 - prior) * math.exp(intent["evidence"])
        intent["hostility"] = odds / (1 + odds) if track["hostile"] == UNSAID else track["hostile"]


@inlined
def _note_speed(intent: Any, track: Any, seconds: float, settings: IntentSettings) -> None:
    """The vaguer the velocity, the longer it is averaged, or noise would pass for speed."""
    share = seconds / (seconds + settings.smoothing * math.sqrt(track["velocity_variance"]))
    intent["velocity"] += (track["velocity"] - intent["velocity"]) * share
    intent["speed"] = length(intent["velocity"])
    intent["top_speed"] = max(intent["speed"], intent["top_speed"] * math.exp(-seconds / settings.speed_memory))
    stands = intent["speed"] < settings.still and length(track["velocity"]) < 2 * settings.still
    intent["stood"] = intent["stood"] + seconds if stands else 0.0


@inlined
def _weigh(
    intent: Any, track: Any, flow: Flow, robot: complex, motion: complex, seconds: float, settings: IntentSettings
) -> None:
    at, speed = track["at"], length(track["velocity"])
    heading = unit(track["velocity"] + settings.anticipation * track["acceleration"])
    vagueness = settings.aim**2 / 2 + track["velocity_variance"] / max(speed * speed, 1e-6)
    stake = (1 - math.exp(-settings.evidence_rate * seconds)) * min(max(speed / settings.still - 1, 0.0), 1.0)
    change, node = 1 - math.exp(-settings.restlessness * seconds), node_at(flow, at)

    hunting, bend, leads = 0.0, detour(flow, node, landmark_at(flow, robot)), intent["leads"]
    for k in range(len(LEADS)):
        way = pursuit(bend, robot - at, motion, LEADS[k], max(speed, settings.still))
        leads[k] = (leads[k] + change * (1 / len(LEADS) - leads[k])) * _likelihood(way, heading, stake, vagueness)
        hunting += leads[k]
    for k in range(len(LEADS)):
        leads[k] /= hunting

    passing = _weigh_destinations(intent["destinations"], flow, node, at, heading, stake, vagueness, change)
    evidence = intent["evidence"] + math.log(hunting / passing)
    intent["evidence"] = min(max(evidence, -settings.most_doubt), settings.most_evidence)


@vectorised
def _weigh_destinations(
    chances: NDArray[np.float32],
    flow: Flow,
    node: int,
    at: complex,
    heading: complex,
    stake: float,
    vagueness: float,
    change: float,
) -> float:
    """Update the chance of each destination, and return the likelihood of the heading."""
    for k in range(DESTINATIONS):  # apart from the next loop, which then vectorises
        flow.scratch[k] = way_code(flow, node, flow.destinations[k])
    before = after = 0.0
    for k in range(DESTINATIONS):
        way = toward(unpack(flow.scratch[k]), flow.places[k] - at)
        chance = (chances[k] + change * (1 / DESTINATIONS - chances[k])) * (flow.destinations[k] != NOWHERE)
        chances[k] = weighed = chance * _likelihood(way, heading, stake, vagueness)
        before, after = before + chance, after + weighed
    if after == 0:
        return 1.0
    for k in range(DESTINATIONS):
        chances[k] *= 1 / after
    return after / before


@vectorised
def _likelihood(way: complex, heading: complex, stake: float, vagueness: float) -> float:
    """It falls with the angle between the two, but never far, as anyone may step round something."""
    miss = max(1 - dot(way, heading), 0.0)
    return 1 - stake * miss / (miss + vagueness)


@kernel
def _carry_over(old: Intents, tracks: Tracks, new: Intents) -> None:
    k = 0
    for i in range(len(tracks)):
        while k < len(old) and old[k]["number"] < tracks[i]["number"]:
            k += 1
        if k < len(old):
            new[i] = old[k]
        else:
            new[i]["number"] = tracks[i]["number"]
            new[i]["leads"].fill(1 / len(LEADS))
            new[i]["destinations"].fill(1 / DESTINATIONS)

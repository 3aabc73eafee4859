"""What a plan is costed against: passers-by, whose forecasts are fixed, and hunters, which answer each rollout."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from skittish._jit import kernel
from skittish.driving.planning.rollouts import Floats
from skittish.driving.planning.settings import ThreatSettings
from skittish.driving.prediction.forecasts import Forecasts
from skittish.driving.prediction.intent import LEADS, Intents
from skittish.driving.tracking.tracks import Tracks
from skittish.dynamics.chassis import Chassis

HUNTER = np.dtype(
    [
        ("owner", "i8"),  # the track's index
        ("at", "c16"),  # m
        ("velocity", "c16"),  # m/s
        ("speed", "f8"),  # m/s, at the most
        ("agility", "f8"),  # m/s²
        ("lead", "f8"),  # as in `intent.LEADS`
        ("contact", "f8"),  # m between centres
        ("weight", "f8"),  # how much this guess at the mover counts, 0 to 1
    ]
)
Hunters = NDArray[Any]  # [n] of HUNTER


class Threats(NamedTuple):
    forecasts: Forecasts
    contacts: Floats  # [branches] m between centres at which the bodies touch
    weights: Floats  # [branches] the chance of each
    hunters: Hunters  # a mover has one for each likely way of hunting


def threats_of(
    tracks: Tracks, intents: Intents, forecasts: Forecasts, chassis: Chassis, lag: float, settings: ThreatSettings
) -> Threats:
    """As they will be in `lag` seconds, when a command that is sent now takes effect."""
    contacts, weights = np.empty((2, len(forecasts.owners)))
    hunters = np.empty(len(tracks) * len(LEADS), HUNTER)
    count = _divide(tracks, intents, chassis, lag, settings, Threats(forecasts, contacts, weights, hunters))
    return Threats(forecasts, contacts, weights, hunters[:count])


@kernel
def _divide(
    tracks: Tracks, intents: Intents, chassis: Chassis, lag: float, settings: ThreatSettings, threats: Threats
) -> int:
    """Share each mover's weight between passing by and hunting. Returns the number of hunters."""
    count = branch = 0
    for i in range(len(tracks)):
        track, intent = tracks[i], intents[i]
        contact = track["radius"] + chassis.radius
        # Little can be done about a hunter that is faster than the base, so it takes more to treat a mover as one.
        hostility = intent["hostility"] ** (
            1 + settings.fatalism * max(intent["speed"] / chassis.max_speed - settings.match, 0)
        )
        while branch < len(threats.weights) and threats.forecasts.owners[branch] == i:
            threats.contacts[branch] = contact
            threats.weights[branch] = (1 - hostility) * threats.forecasts.chances[branch]
            branch += 1
        weight = min((hostility - settings.suspicion) / (settings.conviction - settings.suspicion), 1.0)
        leads, likely = intent["leads"], 0.0
        for k in range(len(LEADS)):
            likely += leads[k] * (leads[k] > settings.least_chance)
        for k in range(len(LEADS)):
            if weight > 0 and leads[k] > settings.least_chance:
                hunter, count = threats.hunters[count], count + 1
                hunter["owner"], hunter["contact"], hunter["weight"] = i, contact, weight * leads[k] / likely
                hunter["at"], hunter["velocity"] = track["at"] + lag * track["velocity"], track["velocity"]
                hunter["speed"] = max(intent["top_speed"], settings.least_pace * chassis.max_speed)
                hunter["agility"], hunter["lead"] = settings.agility, LEADS[k]
    return count

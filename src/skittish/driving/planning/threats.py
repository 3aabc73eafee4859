"""What a plan is costed against: passers-by, whose forecasts are fixed, and hunters, which answer each rollout."""

from typing import NamedTuple

import numpy as np

from skittish._jit import kernel
from skittish.driving.planning.rollouts import HUNTER, Floats, Hunters
from skittish.driving.prediction.forecasts import Forecasts
from skittish.driving.prediction.intent import LEADS, Intents
from skittish.driving.settings import PlanningSettings
from skittish.driving.tracking import Tracks
from skittish.dynamics.chassis import Chassis


class Threats(NamedTuple):
    forecasts: Forecasts
    contacts: Floats  # [branches] m between centres at which the bodies touch
    weights: Floats  # [branches] the chance of each
    hunters: Hunters  # a mover may have several, its likeliest first


def threats_of(
    tracks: Tracks, intents: Intents, forecasts: Forecasts, chassis: Chassis, lag: float, settings: PlanningSettings
) -> Threats:
    """As they will be in `lag` seconds, when a command that is sent now takes effect."""
    contacts, weights = np.empty((2, len(forecasts.owners)))
    hunters = np.empty(len(tracks) * len(LEADS), HUNTER)
    count = _divide(tracks, intents, chassis, lag, settings, Threats(forecasts, contacts, weights, hunters))
    return Threats(forecasts, contacts, weights, hunters[:count])


@kernel
def _divide(
    tracks: Tracks, intents: Intents, chassis: Chassis, lag: float, settings: PlanningSettings, threats: Threats
) -> int:
    """Share each mover's weight between passing by and hunting. Returns the number of hunters."""
    count = branch = 0
    for i in range(len(tracks)):
        track, intent, contact = tracks[i], intents[i], tracks[i]["radius"] + chassis.radius
        hunts = min(
            max((intent["hostility"] - settings.suspicion) / (settings.conviction - settings.suspicion), 0.0), 1.0
        )
        while branch < len(threats.weights) and threats.forecasts.owners[branch] == i:
            threats.contacts[branch], threats.weights[branch] = contact, (1 - hunts) * threats.forecasts.chances[branch]
            branch += 1
        likely = 0.0
        for k in range(len(LEADS)):
            likely += intent["leads"][k] * (intent["leads"][k] > settings.least_chance)
        for k in range(len(LEADS)):
            if hunts > 0 and intent["leads"][k] > settings.least_chance:
                hunter, count = threats.hunters[count], count + 1
                hunter["owner"], hunter["contact"], hunter["lead"] = i, contact, LEADS[k]
                hunter["at"], hunter["velocity"] = track["at"] + lag * track["velocity"], track["velocity"]
                hunter["speed"] = max(intent["top_speed"], settings.least_pace * chassis.max_speed)
                hunter["agility"], hunter["weight"] = settings.hunter_agility, hunts * intent["leads"][k] / likely
    return count

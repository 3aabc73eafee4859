"""Forecasts: where each mover will be, as a mixture of Gaussians about ways that follow the map."""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from skittish._jit import inlined, kernel
from skittish.driving.prediction.flow import DESTINATIONS, NOWHERE, Flow, detour, landmark_at, node_at, toward
from skittish.driving.prediction.intent import Intents
from skittish.driving.prediction.settings import PredictionSettings
from skittish.driving.tracking.tracks import Tracks
from skittish.world.raster import Raster, capped, dot, interpolate, length, squared, unit

BRANCHES = 8  # destinations drawn for each mover


class Forecasts(NamedTuple):
    """What movers will do if they do not hunt. Each has a *branch* for going straight on, and one for each detour."""

    owners: NDArray[np.int64]  # [branches] the track's index
    chances: NDArray[np.float64]  # [branches], which sum to 1 for each owner
    pace: NDArray[np.float64]  # [branches] m/s, the owner's top speed
    at: NDArray[np.complex128]  # [branches, times] m
    spread: NDArray[np.float64]  # [branches, times] m, the standard deviation along an axis
    unrest: float  # m/s², how much movers hereabouts accelerate


def forecast(
    tracks: Tracks,
    intents: Intents,
    flow: Flow,
    clearance: Raster,
    times: NDArray[np.float64],
    unrest: float,
    settings: PredictionSettings,
) -> Forecasts:
    """`times` are seconds from now, and rise."""
    most = len(tracks) * BRANCHES
    owners, chances, landmarks = np.empty(most, np.int64), np.empty(most), np.empty(most, np.int64)
    count = _branch(tracks, intents, flow, owners, chances, landmarks)
    shape = count, len(times)
    forecasts = Forecasts(
        owners[:count], chances[:count], np.empty(count), np.empty(shape, complex), np.empty(shape), unrest
    )
    _walk_all(tracks, intents, flow, clearance, landmarks, times, settings, forecasts)
    return forecasts


@kernel
def guide_unseen(
    tracks: Tracks,
    intents: Intents,
    flow: Flow,
    clearance: Raster,
    robot: complex,
    seconds: float,
    settings: PredictionSettings,
) -> None:
    """Keep movers that are out of sight off the walls, and hunters on the robot's trail; and say for how long."""
    for i in range(len(tracks)):
        track, hostility = tracks[i], intents[i]["hostility"]
        if track["hits"] > 2:
            receding = max(dot(track["velocity"], unit(track["at"] - robot)), 1e-9)
            memory = min(settings.memory, settings.parting / receding)
            track["memory"] = memory + hostility * (settings.hunter_memory - memory)
        if track["unseen"] > 2 * seconds:
            at, velocity = track["at"], track["velocity"]
            if hostility > 0.5:
                way = toward(detour(flow, node_at(flow, at), landmark_at(flow, robot)), robot - at)
                velocity += capped(way * intents[i]["speed"] - velocity, settings.agility * seconds)
            track["velocity"], track["acceleration"] = _along_walls(clearance, at, velocity, seconds, settings), 0j


@kernel
def measure_unrest(tracks: Tracks, seconds: float, settings: PredictionSettings, sums: NDArray[np.float64]) -> float:
    """The root mean square of recent accelerations. `sums` carries their squares, and their weight, between calls."""
    kept = math.exp(-seconds / settings.unrest_memory)
    sums[0], sums[1] = sums[0] * kept, sums[1] * kept
    for i in range(len(tracks)):
        sums[0], sums[1] = sums[0] + seconds * squared(tracks[i]["acceleration"]), sums[1] + seconds
    return math.sqrt(sums[0] / sums[1])


@kernel
def _branch(
    tracks: Tracks,
    intents: Intents,
    flow: Flow,
    owners: NDArray[np.int64],
    chances: NDArray[np.float64],
    landmarks: NDArray[np.int64],
) -> int:
    """Draw destinations by systematic sampling. Those in plain view share one branch, which keeps its velocity."""
    count = 0
    for i in range(len(tracks)):
        node, drawn, bent, total = node_at(flow, tracks[i]["at"]), 0, 0, 0.0
        for k in range(DESTINATIONS if intents[i]["stood"] == 0 and tracks[i]["hits"] > 2 else 0):
            total += intents[i]["destinations"][k]
            while drawn + 0.5 < total * BRANCHES and drawn < BRANCHES:
                drawn += 1
                if bent and landmarks[count - 1] == flow.destinations[k]:
                    chances[count - 1], bent = chances[count - 1] + 1 / BRANCHES, bent + 1
                elif squared(detour(flow, node, flow.destinations[k])) > 0.5:
                    owners[count], chances[count], landmarks[count] = i, 1 / BRANCHES, flow.destinations[k]
                    count, bent = count + 1, bent + 1
        if bent < BRANCHES:
            owners[count], chances[count], landmarks[count] = i, 1 - bent / BRANCHES, NOWHERE
            count += 1
    return count


@kernel
def _walk_all(
    tracks: Tracks,
    intents: Intents,
    flow: Flow,
    clearance: Raster,
    landmarks: NDArray[np.int64],
    times: NDArray[np.float64],
    settings: PredictionSettings,
    forecasts: Forecasts,
) -> None:
    for branch in range(len(forecasts.owners)):
        track, intent = tracks[forecasts.owners[branch]], intents[forecasts.owners[branch]]
        restless = math.exp(-intent["stood"] / settings.settling)
        forecasts.pace[branch] = max(intent["top_speed"], length(track["velocity"]))
        _walk(track, restless, flow, clearance, landmarks[branch], times, settings, forecasts.at[branch])
        _widen(track, restless, forecasts.unrest, times, settings, forecasts.spread[branch])


@inlined
def _walk(
    track: Any,
    restless: float,
    flow: Flow,
    clearance: Raster,
    landmark: int,
    times: NDArray[np.float64],
    settings: PredictionSettings,
    places: NDArray[np.complex128],
) -> None:
    """To the landmark, and then straight on. The velocity of one who stands is only noise, and soon counts for none."""
    at, velocity, push = track["at"], track["velocity"] * restless**4, track["acceleration"] * settings.momentum
    speed, then = length(velocity + push), 0.0
    for k in range(len(times)):
        seconds, then = times[k] - then, times[k]
        change = push * (seconds / (seconds + settings.momentum / 2 + 1e-9))
        push -= change
        if landmark != NOWHERE:
            offset = flow.landmarks[landmark] - at
            way = toward(detour(flow, node_at(flow, at), landmark), offset)
            change = capped(way * speed - velocity, settings.agility * seconds)
            landmark = landmark if squared(offset) > 1 else NOWHERE
        onward = _along_walls(clearance, at, velocity + change, seconds, settings)
        at, velocity = at + (velocity + onward) * (seconds / 2), onward
        places[k] = at


@inlined
def _widen(
    track: Any,
    restless: float,
    unrest: float,
    times: NDArray[np.float64],
    settings: PredictionSettings,
    spreads: NDArray[np.float64],
) -> None:
    drift = settings.standing_drift + restless * (settings.drift + settings.jostling * unrest**2)
    growth = drift**2 + restless * settings.doubt * track["velocity_variance"]
    for k in range(len(times)):
        spreads[k] = math.sqrt(track["variance"] + growth * times[k] ** 2)


@inlined
def _along_walls(
    clearance: Raster, at: complex, velocity: complex, seconds: float, settings: PredictionSettings
) -> complex:
    """The velocity, less any part that would take a mover into a wall within `seconds`."""
    room, slope = interpolate(clearance, at)
    if room > settings.girth + 2 * seconds:
        return velocity
    excess = -dot(velocity, unit(slope)) - max(room - settings.girth, 0.0) / (seconds + 1e-9)
    return velocity + unit(slope) * max(excess, 0.0)

"""One tick of the tracks: predict, match, and learn from what was seen."""

import numpy as np

from skittish._jit import inlined, kernel, signed, subroutine
from skittish.dynamics.distances import DistanceCache, ticks_between
from skittish.dynamics.opponents import take_turn
from skittish.lookahead.belief.habits import fit_policies, reset_habits, update_habits
from skittish.lookahead.belief.matching import Sightings, find_missing, match
from skittish.lookahead.belief.pace import MOST_MOVES, Weights, chance_of_moving, reset_pace, sum_up_pace, update_pace
from skittish.lookahead.belief.tracks import Observer, Tracks, in_view, open_moves, sample_model
from skittish.lookahead.settings import BeliefSettings
from skittish.lookahead.window import locate, on_map
from skittish.world.fields import NOWHERE
from skittish.world.moves import NO_MOVE, STAY, move_between, shift

_IDLE = 0.5  # the chance of standing still by choice, above which a pause shows nothing of its speed


@kernel
def update_tracks(
    cache: DistanceCache, observer: Observer, sightings: Sightings, tracks: Tracks, count: int, settings: BeliefSettings
) -> int:
    """Advance `count` tracks by a tick. Returns the new count."""
    records = tracks.records
    for i in range(count):
        _predict(cache, observer, tracks, records[i])
    match(observer, records[:count], sightings)
    for row in range(len(sightings)):
        sighting = sightings[row]
        i = signed(sighting["track"])
        if i == NOWHERE:
            i = find_missing(observer, records[:count], sighting)
            if i == count:
                records[i]["obstacle"], count = sighting["obstacle"], count + 1
                reset_habits(records[i], tracks.habits[i], settings)
            _turn_up(observer, records[i], tracks.paces[i], sighting)
        elif settings.learning and not records[i]["unseen"]:
            _learn(cache, observer, tracks, records[i], sighting, settings)
        _arrive(records[i], sighting, row)
    for i in range(count):
        if records[i]["active"]:
            if records[i]["sighting"] == NOWHERE:
                _guess(observer, records[i], settings)
            sum_up_pace(records[i], tracks.paces[i], settings)
    return count


@subroutine
def _predict(cache: DistanceCache, observer: Observer, tracks: Tracks, track: np.void) -> None:
    """Where it has gone this tick, if the likeliest belief is right."""
    model, frame = tracks.model[0], observer.frame
    track["next_x"], track["next_y"], track["next_heading"] = track["x"], track["y"], track["heading"]
    track["cell"] = locate(frame, signed(track["x"]), signed(track["y"]))
    if track["active"] and track["cell"] != NOWHERE:
        sample_model(frame, tracks, track, model, True, tracks.stream)
        model["noise"] = model["slack"] = 0
        take_turn(cache, model, (locate(frame, observer.x, observer.y),), (observer.heading,), None, tracks.stream)
        track["next_x"], track["next_y"] = on_map(frame, signed(model["cell"]))
        track["next_heading"] = model["heading"]


@subroutine
def _turn_up(observer: Observer, track: np.void, paces: Weights, sighting: np.void) -> None:
    """Put a track where no move that it has shown could take it. One leap is a respawn; two in a row are its speed."""
    x, y = sighting["x"], sighting["y"]
    if not track["active"]:
        reset_pace(track, paces)
    elif track["leapt"] and not track["unseen"]:
        leap = open_moves(observer, x - track["seen_x"], y - track["seen_y"])
        track["longest_stride"] = max(track["longest_stride"], leap)
    track["leapt"] = track["active"] and not track["unseen"]
    track["x"], track["y"], track["heading"], track["active"] = x, y, STAY, 1
    track["age"] -= 1  # no tick of its pace was seen
    for post in range(len(track["posts"])):
        track["posts"][post, 0], track["posts"][post, 1] = x, y


@subroutine
def _learn(
    cache: DistanceCache,
    observer: Observer,
    tracks: Tracks,
    track: np.void,
    sighting: np.void,
    settings: BeliefSettings,
) -> None:
    """Weigh the move that took a track to its sighting. Outside the window, that tells only of its pace."""
    model, frame, paces = tracks.model[0], observer.frame, tracks.paces[track["row"]]
    x, y = signed(sighting["x"]), signed(sighting["y"])
    arrived, robot = locate(frame, x, y), locate(frame, observer.x, observer.y)
    moves, idling, track["leapt"] = open_moves(observer, x - track["x"], y - track["y"]), _IDLE, 0
    if track["cell"] != NOWHERE and arrived != NOWHERE:
        if moves and move_between(signed(track["cell"]), cache.exits[track["cell"]], arrived, cache.width) == NO_MOVE:
            walked = ticks_between(cache, arrived, signed(track["cell"]))
            moves = walked if walked <= max(MOST_MOVES, 2 * moves) else moves
        sample_model(frame, tracks, track, model, True, tracks.stream)
        model["slack"], due, habits = 0, chance_of_moving(track, paces), tracks.habits[track["row"]]
        fit_policies(cache, frame, track, model, arrived, moves, robot, observer.heading, tracks.fits, tracks.stream)
        idling = update_habits(cache, track, habits, tracks.fits, robot, moves > 0, due, settings)
    if moves or (idling <= _IDLE and track["resting"] < settings.longest_beat):
        update_pace(track, paces, moves, idling, settings)
    else:
        track["beats"] = track["run"] = 0


@inlined
def _arrive(track: np.void, sighting: np.void, row: int) -> None:
    x, y = sighting["x"], sighting["y"]
    for move in range(STAY):
        if shift(move) == (np.sign(x - track["x"]), np.sign(y - track["y"])):
            track["heading"] = STAY if track["unseen"] else move
    still = x == track["seen_x"] and y == track["seen_y"]
    track["resting"] = track["resting"] + track["unseen"] + 1 if still else 0
    track["x"], track["y"], track["seen_x"], track["seen_y"] = x, y, x, y
    track["age"], track["unseen"], track["sighting"] = track["age"] + 1, 0, row


@inlined
def _guess(observer: Observer, track: np.void, settings: BeliefSettings) -> None:
    """Move a track that has no sighting as predicted, though never into view, until it is time to give it up."""
    track["age"], track["unseen"] = track["age"] + 1, track["unseen"] + 1
    track["trust"] *= 1 - settings.trust_rate
    if not (observer.sight and in_view(observer, signed(track["next_x"]), signed(track["next_y"]))):
        track["x"], track["y"], track["heading"] = track["next_x"], track["next_y"], track["next_heading"]
    x, y = signed(track["x"]), signed(track["y"])
    kept = settings.dropout if in_view(observer, x, y) else settings.memory
    track["active"] = track["unseen"] <= kept and (x, y) != (observer.x, observer.y)

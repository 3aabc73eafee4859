"""A mover's step: it picks a target, finds a way there, keeps clear of walls and other movers, and moves."""

import cmath
import math
from typing import NamedTuple

import numpy as np

from skittish._jit import inlined, kernel, signed, subroutine
from skittish._random import Stream, uniform
from skittish.dynamics.metric.bodies import Actors, Aim, Robots, Stops
from skittish.dynamics.metric.roadmap import Roadmap, draw_place, fits_along, in_reach, plan_route, region_at
from skittish.world.raster import capped, interpolate, length, squared


class Manners(NamedTuple):
    """What all movers have in common."""

    head_start: float = 2.0  # m between a robot and a mover that the seed places
    near_enough: float = 0.25  # m from a waypoint or a corner
    patience: float = 60.0  # s spent on one random errand
    attention: float = 1.0  # s that a distraction lasts
    replanning: float = 0.4  # s between looks at its route
    drift: float = 0.2  # the share of the way to a target by which that may move before the route is planned again
    lead: float = 4.0  # s, the furthest that an interceptor looks ahead
    post: float = 1.0  # m from the goal, where a guard stands
    foresight: float = 2.0  # s ahead that it sees a collision coming
    berth: float = 0.25  # m that it likes between its body and anything else
    swerve: float = 2.0  # how hard it avoids a collision that is upon it, as a multiple of its speed
    shyness: float = 0.5  # the same for a wall


MANNERS = Manners()

_PLACINGS = 200  # attempts to place one mover


@kernel
def scatter(roadmap: Roadmap, robots: Robots, actors: Actors, stops: Stops, stream: Stream) -> bool:
    """Start a game: draw speeds, and places for movers that have none. False if there is no room for one."""
    for i in range(len(actors)):
        actor = actors[i]
        actor["speed"] *= 1 + actor["variety"] * (2 * uniform(stream) - 1)
        if actor["aim"] == Aim.REPLAY:
            _replay(actor, stops, 0.0)
        elif math.isnan(actor["at"].real) and not _place(roadmap, actor, robots, actors, stream):
            return False
        actor["target"] = actor["home"] = actor["at"]
    return True


@subroutine
def _place(roadmap: Roadmap, actor: np.void, robots: Robots, actors: Actors, stream: Stream) -> bool:
    """Somewhere that the first robot could get to, whose size is 0, and clear of all other bodies."""
    region = region_at(roadmap, 0, robots[0]["at"])
    for _ in range(_PLACINGS):
        at = draw_place(roadmap, 0, region, actor["low"], actor["high"], stream)
        clear = not math.isnan(at.real) and interpolate(roadmap.clearance, at)[0] >= actor["radius"]
        clear = clear and length(_nearest(robots, at)["at"] - at) >= MANNERS.head_start + actor["radius"]
        for i in range(len(actors) if clear else 0):
            clear &= not length(actors[i]["at"] - at) < actors[i]["radius"] + actor["radius"]
        if clear:
            actor["at"] = at
            return True
    return False


@subroutine
def move(
    roadmap: Roadmap,
    actor: np.void,
    actors: Actors,
    robots: Robots,
    robot_radius: float,
    stops: Stops,
    goal: complex,
    now: float,
    seconds: float,
    stream: Stream,
) -> None:
    """Move one of the `actors` through the `seconds` after `now`. `goal` is the robots', or NaN."""
    if actor["aim"] == Aim.REPLAY:
        _replay(actor, stops, now + seconds)
    elif actor["aim"] == Aim.SCRIPT:
        _slide(roadmap, actor, capped(actor["urge"], actor["speed"]), seconds)
    elif actor["speed"] > 0:
        if _distracted(actor, now, stream):
            wanted = actor["urge"]
        else:
            target = _target(roadmap, actor, _nearest(robots, actor["at"]), stops, goal, now, stream)
            wanted = _head_for(roadmap, actor, target, now)
        wanted = capped(wanted + _avoidance(roadmap, actor, wanted, actors, robots, robot_radius), actor["speed"])
        change = capped(wanted - actor["velocity"], actor["acceleration"] * seconds)
        _slide(roadmap, actor, actor["velocity"] + change, seconds)


@inlined
def _nearest(robots: Robots, at: complex) -> np.void:
    nearest = 0
    for i in range(1, len(robots)):
        if squared(robots[i]["at"] - at) < squared(robots[nearest]["at"] - at):
            nearest = i
    robot: np.void = robots[nearest]
    return robot


@inlined
def _distracted(actor: np.void, now: float, stream: Stream) -> bool:
    if actor["distraction"] > 0 and now >= actor["persists_until"]:
        actor["persists_until"] = now + MANNERS.attention
        speed = actor["speed"] if uniform(stream) < actor["distraction"] else 0.0
        actor["urge"] = cmath.rect(speed, math.tau * uniform(stream))
    return bool(actor["urge"] != 0)


@inlined
def _target(
    roadmap: Roadmap, actor: np.void, robot: np.void, stops: Stops, goal: complex, now: float, stream: Stream
) -> complex:
    at: complex = actor["at"]
    prey: complex = robot["at"]
    if actor["aim"] == Aim.CHASE or length(prey - at) < actor["alert"]:
        return prey
    if actor["aim"] == Aim.INTERCEPT:
        ahead: complex = prey + robot["velocity"] * min(length(prey - at) / actor["speed"], MANNERS.lead)
        return ahead if fits_along(roadmap.clearance, prey, ahead, actor["radius"] / 2) else prey
    if actor["aim"] == Aim.GUARD and length(goal - at) > MANNERS.post:
        return goal
    if actor["aim"] == Aim.ERRANDS or actor["aim"] == Aim.PACE:
        _run_errands(roadmap, actor, stops, now, stream)
        return actor["target"] if now >= actor["rests_until"] else at
    return at


@subroutine
def _run_errands(roadmap: Roadmap, actor: np.void, stops: Stops, now: float, stream: Stream) -> None:
    """At the end of one errand, linger and set the next."""
    if length(actor["target"] - actor["at"]) > MANNERS.near_enough and now < actor["persists_until"]:
        return
    patience = math.inf
    if actor["end_stop"] > actor["first_stop"]:
        target = complex(stops[actor["stop"], 1], stops[actor["stop"], 2])
        actor["stop"] = actor["stop"] + 1 if actor["stop"] + 1 < actor["end_stop"] else actor["first_stop"]
    elif actor["aim"] == Aim.PACE and actor["home"] != actor["target"]:
        target = actor["home"]
    else:
        size, patience = signed(actor["size"]), MANNERS.patience
        target = draw_place(roadmap, size, region_at(roadmap, size, actor["at"]), actor["low"], actor["high"], stream)
    if not math.isnan(target.real):
        actor["home"], actor["target"] = actor["target"], target
        actor["rests_until"] = actor["plans_at"] = now + actor["pause"] * uniform(stream) * (now > 0)
        actor["persists_until"] = actor["rests_until"] + patience


@inlined
def _head_for(roadmap: Roadmap, actor: np.void, target: complex, now: float) -> complex:
    """The velocity that follows a way round the walls to a target."""
    at: complex = actor["at"]
    if target == at:
        return 0j
    if actor["corner"] < actor["corners"] and length(actor["route"][actor["corner"]] - at) < MANNERS.near_enough:
        actor["corner"] += 1
    if now >= actor["plans_at"]:
        actor["plans_at"] = now + MANNERS.replanning
        _review_route(roadmap, actor, target)
    way = (actor["route"][actor["corner"]] if actor["corner"] < actor["corners"] else target) - at
    return way * (actor["speed"] / max(length(way), 1e-9))  # type: ignore[no-any-return]


@subroutine
def _review_route(roadmap: Roadmap, actor: np.void, target: complex) -> None:
    at, radius = actor["at"], actor["radius"]
    if in_reach(roadmap, at, target, radius):
        actor["corners"] = 0
    elif (
        actor["corner"] >= actor["corners"]
        or length(target - actor["planned"]) > MANNERS.drift * length(target - at)
        or not in_reach(roadmap, at, actor["route"][actor["corner"]], radius / 2)
    ):
        actor["corners"] = plan_route(roadmap, signed(actor["size"]), radius, at, target, actor["route"])
        actor["corner"], actor["planned"] = 0, target


@inlined
def _avoidance(
    roadmap: Roadmap, actor: np.void, wanted: complex, actors: Actors, robots: Robots, robot_radius: float
) -> complex:
    """What to add to the wanted velocity, so as to keep clear of walls and bodies."""
    room, outward = interpolate(roadmap.clearance, actor["at"])
    shy = MANNERS.shyness * max(1 - (room - actor["radius"]) / MANNERS.berth, 0.0) * length(wanted)
    swerve = 0j
    for i in range(len(actors)):
        swerve += _sidestep(actor, wanted, actors[i]["at"], actors[i]["velocity"], actors[i]["radius"])
    for i in range(len(robots) if actor["gives_way"] else 0):
        swerve += _sidestep(actor, wanted, robots[i]["at"], robots[i]["velocity"], robot_radius)
    return shy * outward + MANNERS.swerve * actor["speed"] * swerve  # type: ignore[no-any-return]


@inlined
def _sidestep(actor: np.void, wanted: complex, at: complex, velocity: complex, radius: float) -> complex:
    """Away from where another body will be at its nearest: up to 1, the sooner and nearer that is."""
    apart, closing, berth = at - actor["at"], wanted - velocity, actor["radius"] + radius + MANNERS.berth
    if not 0 < squared(apart) < 2 * (berth**2 + MANNERS.foresight**2 * squared(closing)):  # itself, far, or absent
        return 0j
    soon = min(max((apart * closing.conjugate()).real / max(squared(closing), 1e-12), 0.0), MANNERS.foresight)
    miss = apart - closing * soon
    if squared(miss) >= berth**2:
        return 0j
    aside = miss + 0.01j * apart  # head on, both keep right
    urgency = math.sqrt(1 - length(miss) / berth) * (1 - soon / MANNERS.foresight)
    return aside * (-urgency / max(length(aside), 1e-12))  # type: ignore[no-any-return]


@subroutine
def _slide(roadmap: Roadmap, actor: np.void, velocity: complex, seconds: float) -> None:
    """Move at a velocity, as far as walls allow."""
    start = actor["at"]
    end = start + velocity * seconds
    room, outward = interpolate(roadmap.clearance, end)
    end = start + capped(end + outward * max(actor["radius"] - room, 0.0) - start, actor["speed"] * seconds)
    if not in_reach(roadmap, start, end, actor["radius"]):
        end = start
    actor["at"], actor["velocity"] = end, (end - start) * (1 / seconds)


@inlined
def _replay(actor: np.void, stops: Stops, then: float) -> None:
    """Go to where the track is at a time."""
    while actor["stop"] + 2 < actor["end_stop"] and stops[actor["stop"] + 1, 0] < then:
        actor["stop"] += 1
    last, coming = stops[actor["stop"]], stops[actor["stop"] + 1]
    velocity = complex(coming[1] - last[1], coming[2] - last[2]) * (1 / (coming[0] - last[0]))
    at = complex(last[1], last[2]) + velocity * (then - last[0])
    actor["at"] = at if last[0] - 1e-9 <= then <= coming[0] + 1e-9 else complex(np.nan, np.nan)
    actor["velocity"] = velocity

"""Rollouts: where each plan of a batch takes the base.

Samples run side by side, in loops that the compiler vectorises; the look-ups in maps are kept in loops of their own.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from skittish._jit import inlined, subroutine, vectorised
from skittish.driving.planning.carrots import Carrots, gather_carrots
from skittish.driving.planning.plans import FOREVER, ROUTE, Plans
from skittish.driving.planning.probes import Probe, gather, new_probe, reading
from skittish.driving.planning.settings import SteeringSettings
from skittish.driving.planning.steering import along_wall, steer, stoppable
from skittish.driving.prediction.flow import NOWHERE, Flow, spot_at, toward, unpack, way_code
from skittish.dynamics.chassis import Chassis, Velocity, approach
from skittish.world.raster import Points, Raster, length, squared, unit

Floats = NDArray[np.float64]

_ONWARD = 100.0  # carrots' lengths: far enough not to slow for
_GRACE = 0.02  # m by which a rollout, being coarse, may come too near to a wall


class Problem(NamedTuple):
    """What one step's rollouts have in common."""

    chassis: Chassis
    at: complex  # m, where the base will be when the next command takes effect
    heading: complex  # a unit vector
    velocity: Velocity
    intended: complex  # m/s, the way that the last command meant to go
    clearance: Raster
    least: float  # m, the clearance that the base has to keep
    route: Carrots
    has_target: bool
    halts: bool  # whether the drive ends there
    urgency: float  # what a second of delay counts for
    flow: Flow
    step: float  # s
    period: float  # s between commands
    steering: SteeringSettings
    dashes: bool = False  # whether to reach the goal at speed, and brake only afterward
    gaze: complex = 0j  # the unit vector in a holonomic base's frame that it keeps facing the way; 0 for none
    spin: float = 0.0  # rad/s at which the plain plan turns on the spot; only with no target


class Rollouts(NamedTuple):
    """Row 0 is the start."""

    at: Points  # [steps + 1, samples] m
    motion: Points  # [steps + 1, samples] m/s
    heading: Points  # [steps + 1, samples]
    spare: Floats  # [steps + 1, samples] m of clearance beyond the least
    free: Floats  # [steps + 1, samples] the chance of not having been caught
    arrival: Floats  # [samples] s at which the target is reached, or past the horizon
    command: Floats  # [samples, 3] the velocity that each wants first
    intended: Points  # [samples] m/s, the way that it means to go, once it has turned
    quarry: NDArray[np.int32]  # [steps + 1, samples] the landmark at each place, if anything hunts
    hunter: Points  # [steps + 1, samples] m, of the hunter that was last rolled out


class Lanes(NamedTuple):
    """Room for each sample's state within a step. All are [samples]."""

    at: Points  # m. Reading the last row of `Rollouts` instead would stop the loops from vectorising
    motion: Points  # m/s
    heading: Points
    forward: Floats
    left: Floats
    turn: Floats

    leg: NDArray[np.int64]  # which it is on, and the fields of that
    until: Floats
    target: Points
    landmark: NDArray[np.int32]
    routed: NDArray[np.bool_]
    pace: Floats
    carve: Floats

    feeler: Points  # m, where it will be in a moment
    walls: Probe  # of the clearance
    carrots: Probe
    code: NDArray[np.int16]  # of the flow's way to the landmark
    bend: Points  # the flow's detour, or the offset to the carrot
    offset: Points  # m to the target
    way: Points  # the direction that it takes
    speed: Floats


def new_rollouts(steps: int, samples: int) -> Rollouts:
    rows = steps + 1, samples
    fields: dict[str, Any] = {name: np.zeros(rows, complex) for name in ("at", "motion", "heading", "hunter")}
    fields |= {name: np.zeros(rows) for name in ("spare", "free")}
    fields |= {"arrival": np.zeros(samples), "command": np.zeros((samples, 3)), "intended": np.zeros(samples, complex)}
    return Rollouts(quarry=np.zeros(rows, np.int32), **fields)


def new_lanes(samples: int) -> Lanes:
    fields: dict[str, Any] = {"walls": new_probe(samples, np.float32), "carrots": new_probe(samples, np.complex64)}
    for dtype, names in (
        (complex, "at motion heading target feeler bend offset way"),
        (float, "forward left turn until pace carve speed"),
        (np.int64, "leg"),
        (np.int32, "landmark"),
        (np.int16, "code"),
        (bool, "routed"),
    ):
        fields |= {name: np.zeros(samples, dtype) for name in names.split()}
    return Lanes(**fields)


@subroutine
def roll_out(problem: Problem, plans: Plans, lanes: Lanes, rollouts: Rollouts) -> None:
    """Play each plan over the base's dynamics."""
    forward, left, turn = problem.velocity
    motion, steps = problem.heading * complex(forward, left), len(rollouts.at) - 1
    for i in range(len(plans)):
        rollouts.at[0, i], rollouts.motion[0, i], rollouts.arrival[i] = problem.at, motion, (steps + 1) * problem.step
        lanes.heading[i], lanes.forward[i], lanes.left[i], lanes.turn[i] = problem.heading, forward, left, turn
        lanes.at[i], lanes.motion[i] = problem.at, motion
        lanes.leg[i], lanes.until[i], lanes.feeler[i] = -1, -1.0, _feeler(problem.at, motion, turn, problem.steering)
    for step in range(steps + 1):
        _meet_walls(problem, step, len(plans), lanes, rollouts)
        if step == steps:
            break
        _follow_plans(problem, step, plans, lanes)
        _aim(problem, step, len(plans), lanes, rollouts.arrival)
        _choose_ways(problem, len(plans), rollouts.spare[step], lanes)
        if step == 0:
            _note_commands(problem, len(plans), lanes, rollouts)
        _change_velocities(problem, len(plans), lanes)
        _move(problem, step, len(plans), lanes, rollouts)


@vectorised
def discounted(problem: Problem, step: int, cost: float, foresight: float) -> float:
    """What a cost at this step counts for now."""
    return cost * math.exp(-step * problem.step / foresight)


@inlined
def _note_commands(problem: Problem, samples: int, lanes: Lanes, rollouts: Rollouts) -> None:
    """The base is steered more often than a rollout is, and so more sharply."""
    for i in range(samples):
        rollouts.intended[i] = lanes.way[i] * abs(lanes.speed[i])
        command = rollouts.command[i]
        command[0], command[1], command[2] = _steer(problem, lanes, i, problem.period)


@vectorised
def _meet_walls(problem: Problem, step: int, samples: int, lanes: Lanes, rollouts: Rollouts) -> None:
    """A sample that has run into a wall is put back, at rest, as the safety check would have stopped it."""
    spare = rollouts.spare[step]
    gather(problem.clearance.values, problem.clearance.corner, problem.clearance.step, lanes.at, samples, lanes.walls)
    for i in range(samples):
        spare[i] = reading(lanes.walls, i)[0] - problem.least
    for i in range(samples if step else 0):
        if spare[i] < -_GRACE:
            rollouts.at[step, i] = lanes.at[i] = lanes.feeler[i] = rollouts.at[step - 1, i]
            rollouts.motion[step, i] = lanes.motion[i] = 0j
            lanes.forward[i] = lanes.left[i] = 0.0


@inlined
def _follow_plans(problem: Problem, step: int, plans: Plans, lanes: Lanes) -> None:
    """Move each sample on to the leg that it should be on."""
    for i in range(len(plans)):
        while lanes.until[i] < (step + 0.5) * problem.step:
            lanes.leg[i] += 1
            leg = plans[i, lanes.leg[i]]
            lanes.routed[i] = routed = leg["landmark"] == ROUTE
            lanes.target[i] = problem.route.target if routed else leg["target"]
            lanes.landmark[i] = NOWHERE if routed else leg["landmark"]
            lanes.pace[i] = leg["speed"] if problem.has_target or not routed else 0.0
            lanes.until[i], lanes.carve[i] = leg["until"], leg["carve"]


@vectorised
def _aim(problem: Problem, step: int, samples: int, lanes: Lanes, arrival: Floats) -> None:
    """Find the way to each sample's target, and note those that have reached the route's end."""
    gather_ways(problem.flow, samples, lanes.landmark, lanes)
    if problem.has_target:
        gather_carrots(problem.route, problem.clearance, problem.least, lanes.at, lanes.routed[:samples], lanes.carrots)
    for i in range(samples):
        carrot = reading(lanes.carrots, i)[0] * problem.has_target
        lanes.bend[i] = carrot if lanes.routed[i] else unpack(lanes.code[i])
    top = problem.chassis.max_speed
    for i in range(samples):
        offset = lanes.target[i] - lanes.at[i]
        there = lanes.routed[i] & (lanes.pace[i] == top) & (squared(offset) < problem.steering.there**2)
        arrival[i] = min(arrival[i], step * problem.step + length(offset) / top if there else FOREVER)
        lanes.offset[i] = (
            _ONWARD * lanes.bend[i] if lanes.routed[i] & (problem.dashes | (not problem.halts)) else offset
        )


@vectorised
def gather_ways(flow: Flow, samples: int, landmarks: NDArray[np.int32], lanes: Lanes) -> None:
    """Fill in `lanes.code`, from each lane's place to its landmark."""
    rows, columns = lanes.walls.row, lanes.walls.column
    for i in range(samples):
        rows[i], columns[i] = spot_at(flow, lanes.at[i])
    for i in range(samples):
        lanes.code[i] = way_code(flow, flow.nodes[rows[i], columns[i]], landmarks[i])


@vectorised
def _choose_ways(problem: Problem, samples: int, spare: Floats, lanes: Lanes) -> None:
    """Head for the target, along any wall ahead, and no faster than lets the base stop at either."""
    settings, clearance = problem.steering, problem.clearance
    gather(clearance.values, clearance.corner, clearance.step, lanes.feeler, samples, lanes.walls)
    for i in range(samples):
        room, along, across = reading(lanes.walls, i)
        ahead, normal = room - problem.least, unit(complex(along, across) * clearance.step)
        distance, way = length(lanes.offset[i]), unit(toward(lanes.bend[i], lanes.offset[i]))
        skirting = along_wall(way, normal, ahead, settings)
        lanes.way[i] = skirting if distance > settings.docking else way
        most = stoppable(distance, problem.chassis.max_acceleration, problem.step, settings)
        clear = max(spare[i], 0.0) / max(spare[i] - ahead, 1e-9)  # the share of the way to the feeler
        most = min(most, max(length(lanes.motion[i]) * clear, settings.creep) if ahead < 0 else most)
        lanes.speed[i] = min(max(lanes.pace[i], -most), most)


@vectorised
def _change_velocities(problem: Problem, samples: int, lanes: Lanes) -> None:
    chassis, seconds = problem.chassis, problem.step
    for i in range(samples):
        wanted, before = _steer(problem, lanes, i, seconds), lanes.turn[i]
        velocity = approach(chassis, (lanes.forward[i], lanes.left[i], before), wanted, seconds)
        lanes.forward[i], lanes.left[i], lanes.turn[i] = velocity
        lanes.heading[i] *= _rotation(_mean(problem, before, velocity[2]) * seconds)


@vectorised
def _move(problem: Problem, step: int, samples: int, lanes: Lanes, rollouts: Rollouts) -> None:
    places, motions, headings = rollouts.at[step + 1], rollouts.motion[step + 1], rollouts.heading[step + 1]
    for i in range(samples):
        motion = lanes.heading[i] * complex(lanes.forward[i], lanes.left[i])
        at = lanes.at[i] + _mean(problem, lanes.motion[i], motion) * problem.step
        places[i], motions[i], lanes.at[i], lanes.motion[i] = at, motion, at, motion
        headings[i] = lanes.heading[i]
        lanes.feeler[i] = _feeler(at, motion, lanes.turn[i], problem.steering)


@vectorised
def _steer(problem: Problem, lanes: Lanes, i: int, seconds: float) -> Velocity:
    way = lanes.way[i] * lanes.heading[i].conjugate()
    speed, carve = lanes.speed[i], lanes.carve[i]
    forward, left, turn = steer(problem.chassis, way, speed, carve, problem.gaze, seconds, problem.steering)
    return forward, left, turn + problem.spin * lanes.routed[i]


@vectorised
def _mean(problem: Problem, before: Any, after: Any) -> Any:
    """Over a step, of a velocity that changes once a period."""
    return after + (before - after) * max(0.5 - 0.5 * problem.period / problem.step, 0.0)


@vectorised
def _feeler(at: complex, motion: complex, turn: float, settings: SteeringSettings) -> complex:
    return at + motion * settings.preview * _rotation(turn * settings.preview / 2)


@vectorised
def _rotation(angle: float) -> complex:
    """exp(i angle), by a Padé approximant: of length 1, and within 0.002 rad up to 1 rad. Sines do not vectorise."""
    half = complex(1 - angle * angle / 12, angle / 2)
    return half * half * (1 / squared(half))

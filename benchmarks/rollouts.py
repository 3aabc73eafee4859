"""The driver's rollouts beside the same in JAX: `scan` over the steps, whole arrays over the samples, in float32."""

import functools
import os

import numba
import numpy as np

import skittish as sk
from benchmarks.timing import best_time, duration, print_table, ratio
from skittish._random import Purpose, new_stream
from skittish.driving.mapping import Floor
from skittish.driving.planning.carrots import carrots_for
from skittish.driving.planning.plans import LEG, LEGS, ROUTE, make_plain
from skittish.driving.planning.rollouts import Problem, new_lanes, new_rollouts, roll_out
from skittish.driving.planning.sampling import vary
from skittish.driving.planning.settings import SteeringSettings
from skittish.driving.prediction.flow import SIDE, SPACING, FlowFields
from skittish.driving.routing import make_router

CHASSIS, STEERING = sk.Chassis(max_speed=1.0, max_acceleration=2.0), SteeringSettings()
START, GOAL, STEP, PERIOD, LEAST = 1.5 + 1.5j, 18.5 + 18.5j, 0.25, 0.1, 0.225


def make_problem() -> Problem:
    floor = Floor(sk.generate_map("rooms", 20, seed=1).replace(resolution=1.0))
    router = make_router(floor, CHASSIS)
    router.goal = GOAL.real, GOAL.imag
    route = carrots_for(router.guide(0.0, START).cost_to_go, GOAL, CHASSIS, STEERING.lookahead)
    flow, state = FlowFields(floor).around(0.0, floor, START), (START, 1 + 0j, (0.0, 0.0, 0.0), 0j)
    return Problem(CHASSIS, *state, floor.clearance(START), LEAST, route, True, True, 1.0, flow, STEP, PERIOD, STEERING)


@numba.njit
def draw(problem, plans, steps, stream):
    make_plain(plans[0], 0, problem.chassis)
    for i in range(1, len(plans)):
        vary(plans[0], np.full(steps + 1, problem.at), problem.step, problem.flow, problem.chassis, stream, plans[i])


@numba.njit
def ours(problem, plans, lanes, rollouts):
    roll_out(problem, plans, lanes, rollouts)


def in_jax(problem: Problem, steps: int):
    """A function from plans to places. It is handed the carrots that ours have had to find."""
    import jax
    import jax.numpy as jnp

    def lattice(values, corner, step):
        table, (rows, columns) = jnp.asarray(values).ravel(), values.shape

        def read(x, y):
            u = jnp.clip((x - corner.real) / step.real, 0, columns - 1.001)
            v = jnp.clip((y - corner.imag) / step.real, 0, rows - 1.001)
            index, right, up = v.astype(int) * columns + u.astype(int), u % 1, v % 1
            a, b, c, d = (table.at[index + k].get(mode="promise_in_bounds") for k in (0, 1, columns, columns + 1))
            south, north = a + right * (b - a), c + right * (d - c)
            return south + up * (north - south), (1 - up) * (b - a) + up * (d - c), north - south

        return read

    def unit(x, y):
        scale = jax.lax.rsqrt(x * x + y * y + 1e-18)
        return x * scale, y * scale

    def turned(x, y, angle):
        re, im = 1 - angle * angle / 12, angle / 2
        cos, sin = (re * re - im * im) / (re * re + im * im), 2 * re * im / (re * re + im * im)
        return x * cos - y * sin, x * sin + y * cos

    def stoppable(distance, deceleration):
        gain = min(STEERING.gain, 0.9 / STEP)
        return jnp.minimum(jnp.sqrt(2 * STEERING.braking * deceleration * distance), distance * gain)

    route, flow, blend = problem.route, problem.flow, 0.5 - 0.5 * PERIOD / STEP
    walls = lattice(*problem.clearance)
    carrot_x, carrot_y = (lattice(f(route.offsets), route.cost_to_go.corner, route.step) for f in (np.real, np.imag))
    nodes, ways = jnp.asarray(flow.nodes), jnp.asarray(flow.ways)

    def advance(plans, state, now):
        x, y, last_x, last_y, cos, sin, forward, turn = state
        spare = walls(x, y)[0] - LEAST
        hit = spare < -0.02
        x, y, forward = jnp.where(hit, last_x, x), jnp.where(hit, last_y, y), jnp.where(hit, 0, forward)
        ahead = turned(cos * forward * STEERING.preview, sin * forward * STEERING.preview, turn * STEERING.preview / 2)
        room, *slope = walls(x + ahead[0], y + ahead[1])
        felt, (normal_x, normal_y) = room - LEAST, unit(*slope)

        leg = (plans[5] < now + STEP / 2).sum(axis=1, keepdims=True)
        to_x, to_y, landmark, speed, carve = (jnp.take_along_axis(part, leg, axis=1)[:, 0] for part in plans[:5])
        column, row = (
            jnp.clip(part / SPACING + 0.5, 0, SIDE - 1).astype(int)
            for part in (x - flow.corner.real, y - flow.corner.imag)
        )
        code, routed = ways[landmark >> 6, nodes[row, column], landmark & 63].astype(int), landmark == ROUTE
        bend_y = (code + 128) >> 8
        to_x, to_y = jnp.where(routed, GOAL.real, to_x) - x, jnp.where(routed, GOAL.imag, to_y) - y
        way_x, way_y = unit(
            jnp.where(routed, carrot_x(x, y)[0], jnp.where(code != 0, code - 256 * bend_y, to_x)),
            jnp.where(routed, carrot_y(x, y)[0], jnp.where(code != 0, bend_y, to_y)),
        )

        distance = jnp.sqrt(to_x * to_x + to_y * to_y)
        excess = -(way_x * normal_x + way_y * normal_y) - jnp.maximum(felt / STEERING.cushion - 0.25, -0.5)
        excess = jnp.maximum(excess, 0) * (distance > STEERING.docking)
        way_x, way_y = unit(way_x + normal_x * excess, way_y + normal_y * excess)
        clear = jnp.maximum(forward * jnp.maximum(spare, 0) / jnp.maximum(spare - felt, 1e-9), STEERING.creep)
        speed = jnp.minimum(
            jnp.minimum(speed, stoppable(distance, CHASSIS.max_acceleration)), jnp.where(felt < 0, clear, 99)
        )

        along, aside = way_x * cos + way_y * sin, way_y * cos - way_x * sin
        error = jnp.sqrt(jnp.maximum(2 - 2 * along, 0))
        rate = jnp.minimum(stoppable(error, CHASSIS.max_turn_acceleration), CHASSIS.max_turn_rate)
        most, most_turn = CHASSIS.max_acceleration * STEP, CHASSIS.max_turn_acceleration * STEP
        new_forward = forward + jnp.clip(speed * jnp.clip(along + carve, 0, 1) - forward, -most, most)
        new_turn = turn + jnp.clip(jnp.where(aside >= 0, rate, -rate) - turn, -most_turn, most_turn)
        new_cos, new_sin = turned(cos, sin, (new_turn + (turn - new_turn) * blend) * STEP)
        new_x = x + (new_cos * new_forward * (1 - blend) + cos * forward * blend) * STEP
        new_y = y + (new_sin * new_forward * (1 - blend) + sin * forward * blend) * STEP
        return (new_x, new_y, x, y, new_cos, new_sin, new_forward, new_turn), (x, y)

    @jax.jit
    def run(plans):
        start = START.real, START.imag, START.real, START.imag, 1, 0, 0, 0
        state = tuple(jnp.full(len(plans[0]), value, jnp.float32) for value in start)
        return jax.lax.scan(functools.partial(advance, plans), state, STEP * jnp.arange(steps))[1]

    return lambda plans: jax.block_until_ready(run(plans))


def main() -> None:
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    import jax.numpy as jnp

    problem, rows = make_problem(), []
    for samples, steps in ((64, 22), (64, 56), (1024, 56)):
        plans, lanes, rollouts = np.zeros((samples, LEGS), LEG), new_lanes(samples), new_rollouts(steps, samples)
        draw(problem, plans, steps, new_stream(0, Purpose.NAVIGATOR))
        mine = best_time(functools.partial(ours, problem, plans, lanes, rollouts))
        parts = plans["target"].real, plans["target"].imag, *(plans[name] for name in LEG.names[1:])
        play = functools.partial(in_jax(problem, steps), tuple(map(jnp.asarray, parts)))
        theirs, (x, y) = best_time(play), play()
        apart = np.median(abs(np.asarray(x[-1] + 1j * y[-1]) - rollouts.at[-2]))
        times = (duration(seconds / (samples * steps)) for seconds in (mine, theirs))
        rows.append((f"{samples} x {steps}", *times, ratio(theirs, mine), f"{1000 * apart:.2f} mm"))
    header = ["Samples x steps", "skittish", "JAX", "Speed-up", "Median gap between their ends"]
    print_table("CPU time of one step of one rollout, on one core", header, rows)

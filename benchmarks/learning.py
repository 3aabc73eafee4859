"""The learners beside tuned JAX, on one core; then threads, the boredom learner and the oscillator.

JAX gets every advantage: float32, first-index ties, random numbers drawn before the clock starts, no visit map or
learning curve, and the best of several batches of runs under `vmap`. Ours is one whole call of `sk.learn`.
"""

import functools
import os
import time

import numpy as np

import skittish as sk
from benchmarks.timing import best_time, duration, print_table, ratio
from skittish.learning.network import gaussians
from skittish.learning.task import aims

ALPHA, GAMMA, EPSILON, LAMBDA = 0.1, 0.7, 0.5, 0.5
BATCHES = (1, 16, 64)
EPISODES = {10: 200_000, 256: 16}  # a few million updates; the network makes a tenth as many episodes


def room(side):
    return sk.Grid(np.zeros((side, side))), (0, 0), (side - 1, side - 1)


def ours(method, side):
    """Updates a second."""
    episodes = EPISODES[side] // (10 if method == "sarsa-rbf" else 1) + 1
    learn = functools.partial(
        sk.learn, *room(side), method, episodes=episodes, alpha=ALPHA, gamma=GAMMA, epsilon=EPSILON
    )
    return learn().updates / best_time(learn)


def peer(method, side, runs):
    """Updates a second, summed over `runs` learners that step together."""
    import jax
    import jax.numpy as jnp

    moves, goal = jnp.asarray(aims(room(side)[0]).astype(np.int32)), side * side - 1
    across, down = gaussians(side, side, (6, 5))
    features = jnp.asarray((down[:, None] * across).reshape(side * side, -1), jnp.float32)

    def choose(values, draw):  # a draw is a random move, or -1 for the greedy one
        return jnp.where(draw < 0, values.argmax(), draw)

    def move(state, action):
        reached = moves[state, action]
        return jnp.where(reached == goal, 0, reached), reached == goal

    def q_learning(carry, draw):
        q, state = carry
        row = q[state]
        action = choose(row, draw)
        onward, ended = move(state, action)
        target = jnp.where(ended, 1.0, GAMMA * q[onward].max())
        return (q.at[state, action].add(ALPHA * (target - row[action])), onward), None

    def sarsa(carry, draw):
        q, state, action = carry
        onward, ended = move(state, action)
        row = q[onward]
        following = choose(row, draw)
        error = jnp.where(ended, 1.0, GAMMA * row[following]) - q[state, action]
        return (q.at[state, action].add(ALPHA * error), onward, following), None

    def sarsa_rbf(carry, draw):
        weights, traces, state, action = carry
        onward, ended = move(state, action)
        values = (weights * features[onward]).sum(axis=1)
        following = choose(values, draw)
        error = jnp.where(ended, 1.0, GAMMA * values[following]) - (weights[action] * features[state]).sum()
        traces = traces + (jnp.arange(9) == action)[:, None] * features[state]
        return (weights + ALPHA * error * traces, traces * jnp.where(ended, 0, GAMMA * LAMBDA), onward, following), None

    table, network, zero = jnp.zeros((side * side, 9)), jnp.zeros((9, 32)), jnp.int32(0)
    body, carry, updates = {
        "q-learning": (q_learning, (table, zero), 4_000_000),
        "sarsa": (sarsa, (table, zero, zero), 4_000_000),
        "sarsa-rbf": (sarsa_rbf, (network, network, zero, zero), 400_000),
    }[method]
    rng, shape = np.random.default_rng(0), (updates // runs if runs > 1 else updates // 8, runs)
    draws = np.where(rng.random(shape) < EPSILON, rng.integers(9, size=shape), -1)
    draws = jnp.asarray(draws if runs > 1 else draws[:, 0], jnp.int32)
    if runs > 1:
        body, carry = jax.vmap(body), jax.tree.map(lambda part: jnp.stack([part] * runs), carry)
    train = jax.jit(lambda carry, draws: jax.lax.scan(body, carry, draws)[0], donate_argnums=0)
    carry = jax.tree.map(jnp.copy, carry)

    def go():
        nonlocal carry
        carry = jax.block_until_ready(train(carry, draws))

    return draws.size / best_time(go, repeats=2)


def against_jax():
    os.environ["XLA_FLAGS"] = "--xla_cpu_multi_thread_eigen=false intra_op_parallelism_threads=1"
    rows = []
    for method in ("q-learning", "sarsa", "sarsa-rbf"):
        for side in EPISODES:
            mine, (theirs, runs) = ours(method, side), max((peer(method, side, runs), runs) for runs in BATCHES)
            rows.append(
                (method, f"{side}x{side}", f"{mine / 1e6:.0f}", f"{theirs / 1e6:.1f}", runs, ratio(mine, theirs))
            )
    header = ("method", "empty room", "sk.learn", "JAX", "its best batch", "ratio")
    print_table("Million updates a second of CPU time", header, rows)


def threads():
    def train(jobs):
        return [result.updates for result in sk.learn_each(*room(64), "q-learning", seeds=16, jobs=jobs, episodes=2000)]

    one, two = (best_time(functools.partial(train, jobs), 3, time.perf_counter) for jobs in (1, 2))
    row = (duration(one), duration(two), ratio(one, two), train(1) == train(2))
    print_table("16 runs of Q-learning on 64x64", ("one thread", "two threads", "speed-up", "identical"), [row])


def first_arrivals():
    def steps(method, side, neighbours, seed):
        grid = sk.generate_map(("scatter", "rooms", "maze")[seed % 3], side, seed=seed).replace(neighbours=neighbours)
        free = grid.cells_at(np.flatnonzero(grid.free))
        goal = np.random.default_rng(seed).choice(free[free.sum(axis=1) >= side])
        result = sk.learn(grid, free[0], goal, method, episodes=200 if method == "boredom" else 10, seed=seed)
        return result.curve.first_arrival or result.updates, result.route is not None

    rows = []
    for side, neighbours in ((15, 4), (15, 8), (32, 4), (32, 8)):
        runs = [[steps(m, side, neighbours, seed) for seed in range(150)] for m in ("boredom", "sarsa", "sarsa-chaos")]
        bored, plain, chaotic = np.median(runs, axis=1)[:, 0]
        arrived = f"{sum(arrives for _, arrives in runs[0])} of {len(runs[0])}"
        rows.append((f"{side}x{side}", neighbours, f"{bored:.0f}", ratio(bored, plain), ratio(bored, chaotic), arrived))
    header = ("maps", "neighbours", "boredom", "of SARSA's", "of sarsa-chaos's", "final route arrives")
    print_table("Median steps to the first arrival", header, rows)


def whole_jobs():
    rows = [("sk.chua, 100,000 samples", duration(best_time(lambda: sk.chua(100_000), 2)))]
    for side in (32, 256):
        grid = sk.generate_map("rooms", side)
        trip = grid.cells_at(np.flatnonzero(grid.free)[[0, -1]])
        for method in ("boredom", "value-iteration"):
            seconds = best_time(functools.partial(sk.learn, grid, *trip, method), 2)
            rows.append((f"{method}, {side}x{side} rooms", duration(seconds)))
    print_table("With no settings given", ("job", "CPU time"), rows)


def main():
    against_jax()
    threads()
    first_arrivals()
    whole_jobs()

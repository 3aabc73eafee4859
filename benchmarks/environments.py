"""Steps a second through each environment, under random actions, beside MiniGrid and, if it is installed, navix."""

import math
from importlib.util import find_spec

import gymnasium
import numpy as np

import skittish as sk
from benchmarks.timing import best_time, duration, print_table, ratio
from skittish.adapters.gym import NavigatorPolicy

EVADE, SEARCH, PEER = "skittish/Evade-v0", "skittish/Search-v0", "minigrid:MiniGrid-Dynamic-Obstacles-16x16-v0"
BATCH = 1024


def single(name, steps=2000, navigator=None, **settings):
    env = gymnasium.make(name, **settings)
    actions = np.random.default_rng(0).integers(env.action_space.n, size=steps).tolist()
    env.reset(seed=0)
    policy = navigator and NavigatorPolicy(env, navigator)

    def play():
        observation, _ = env.reset()
        for action in actions:
            observation, _, terminated, truncated, _ = env.step(policy(observation) if policy else action)
            if terminated or truncated:
                observation, _ = env.reset()

    return steps / best_time(play, 3)


def vector(name, count=BATCH, steps=100, **settings):
    envs = gymnasium.make_vec(name, count, **settings)
    envs.reset(seed=0)
    batches = np.random.default_rng(0).integers(9, size=(steps, count))

    def play():
        for actions in batches:
            envs.step(actions)

    return batches.size / best_time(play, 3)


def parallel(control, steps=1000):
    from skittish.adapters.zoo import PursuitEnv

    env = PursuitEnv(control)
    turns = np.random.default_rng(0).integers(9, size=(steps, len(env.possible_agents))).tolist()

    def play():
        env.reset(seed=0)
        for actions in turns:
            env.step(dict(zip(env.agents, actions, strict=True)))
            if not env.agents:
                env.reset()

    return steps / best_time(play, 3)


def navix_empty_room(side, steps=100):
    """At its best: the whole loop is compiled, and only the last observation is kept."""
    import jax
    import navix

    env = navix.make(f"Navix-Empty-{side}x{side}-v0")
    start = jax.vmap(env.reset)(jax.random.split(jax.random.PRNGKey(0), BATCH))
    actions = jax.random.randint(jax.random.PRNGKey(1), (steps, BATCH), 0, len(env.action_set))
    play = jax.jit(lambda now, batches: jax.lax.scan(lambda t, a: (jax.vmap(env.step)(t, a), None), now, batches)[0])
    return actions.size / best_time(lambda: jax.block_until_ready(play(start, actions)), 3)


def driving(side, scanning):
    """The seconds to build a driver on 5 cm cells, and for a mean step of a drive with three opponents about."""
    coarse = sk.generate_map("warehouse", side)
    grid = sk.Grid(coarse.occupied.repeat(20, axis=0).repeat(20, axis=1), resolution=0.05)
    opponents = [(side / 2, 0.5), (0.5, side / 2), (side / 2, side - 0.5)]
    scan = sk.Scan(np.full(720, np.inf), 0, math.tau / 720, range_max=12) if scanning else None

    def build():
        return sk.Driver(grid, (side - 1, side - 1))

    def drive():
        driver, x, y, heading = build(), 1.0, 1.0, 0.0
        for step in range(200):
            forward, _, turn, *_ = driver.step(step / 10, (x, y, heading), opponents, scan)
            x, y, heading = (
                x + forward / 10 * math.cos(heading),
                y + forward / 10 * math.sin(heading),
                heading + turn / 10,
            )

    building = best_time(build, 2)
    return building, (best_time(drive, 2) - building) / 200


def main():
    large, three = sk.generate_map("rooms", 128), ["chaser", "interceptor", "guard"]
    rates = {
        "MiniGrid-Dynamic-Obstacles-16x16": single(PEER, 500),
        "Evade-v0": single(EVADE),
        "Evade-v0, 128x128, three opponents": single(EVADE, map=large, opponents=three),
        "Evade-v0, played by the navigator": single(EVADE, 300, "skittish"),
        "Search-v0": single(SEARCH),
        "PettingZoo, both sides": parallel("both"),
        "PettingZoo, against the navigator": parallel("pursuers", 300),
        "64 of Evade-v0": vector(EVADE, 64),
        f"{BATCH} of Evade-v0": vector(EVADE),
        f"{BATCH} of Evade-v0, 128x128, three opponents": vector(EVADE, steps=5, map=large, opponents=three),
        f"{BATCH} of Search-v0": vector(SEARCH),
    }
    peers = {"MiniGrid": next(iter(rates.values()))}
    if find_spec("navix"):
        for side in (16, 5):
            peers[f"navix {side}x{side}"] = navix_empty_room(side)
            rates[f"{BATCH} of navix's empty room, {side}x{side}"] = peers[f"navix {side}x{side}"]
    print_table(
        "Environment steps a second of CPU time, resets included",
        ["Environment", "Steps", *(f"Against {peer}" for peer in peers)],
        ([name, f"{rate:,.0f}", *(ratio(rate, peer) for peer in peers.values())] for name, rate in rates.items()),
    )
    print_table(
        "The driver, on a map of 5 cm cells",
        ["Map", "Lidar", "Start", "Mean step"],
        (
            [f"{side}x{side} m", "720 beams" if scanning else "none", *map(duration, driving(side, scanning))]
            for side in (20, 100)
            for scanning in (False, True)
        ),
    )

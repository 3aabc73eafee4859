"""Steps a second through each environment, under random actions, beside its peers; and how hard each difficulty is.

    python -m benchmarks.environments [GAMES]

navix is timed only if it is installed. `examples/gym_ppo.py 750000` gives the figure for PPO.
"""

import json
import math
import sys
import tempfile
import tracemalloc
from importlib.util import find_spec
from pathlib import Path

import gymnasium
import numpy as np

import skittish as sk
from benchmarks.timing import best_time, print_table, ratio
from skittish.adapters.gym import NavigatorPolicy

PEER, DRIVE = "minigrid:MiniGrid-Dynamic-Obstacles-16x16-v0", "skittish/Drive-v0"
BATCH = 1024
THREE = ["chaser", "interceptor", "guard"]
BLOCKS = [(2, 2, 2, 1), (6, 1, 1, 2), (4, 5, 2, 1), (1, 7, 2, 1), (7, 6, 1, 2), (4, 8, 1, 1)]  # x, y, width, height
WALKERS = [((8, 4), (1, 5)), ((3, 9), (5, 1))]  # m: from and to


def single(name, steps=2000, navigator=None, **settings):
    env = gymnasium.make(name, **settings)
    env.action_space.seed(0)
    actions = [env.action_space.sample() for _ in range(steps)]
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
    envs.action_space.seed(0)
    batches = [envs.action_space.sample() for _ in range(steps)]

    def play():
        for actions in batches:
            envs.step(actions)

    return steps * count / best_time(play, 3)


def parallel(control, steps=1000):
    from skittish.adapters.zoo import parallel_env

    env = parallel_env(control)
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


def drive_scene():
    """A 10 m square with six blocks, two people and a lidar of 120 beams."""
    walls = np.zeros((100, 100), bool)
    for x, y, width, height in 10 * np.array(BLOCKS):
        walls[y : y + height, x : x + width] = True
    people = [sk.Actor("person", at, 0.5, waypoints=[to]) for at, to in WALKERS]
    robot = {"chassis": sk.Chassis(max_speed=1.0), "lidar": sk.Lidar(beams=120)}
    return sk.DriveScenario(sk.Grid(walls[::-1], resolution=0.1), (1, 1), (9, 9), people, **robot)


def irsim_scene(steps=100):
    """The same in ir-sim, at its best: its people go straight, and nothing is ever reset."""
    import irsim

    body = {"kinematics": {"name": "diff"}, "shape": {"name": "circle", "radius": 0.2}}
    lidar = {"name": "lidar2d", "range_max": 8, "angle_range": math.tau, "number": 120}
    person = body | {"behavior": {"name": "dash"}, "vel_max": [0.5, 1.5]}
    description = {
        "world": {"width": 10, "height": 10, "step_time": 0.1, "collision_mode": "unobstructed"},
        "robot": [body | {"state": [1, 1, 0], "goal": [9, 9, 0], "sensors": [lidar]}],
        "obstacle": [person | {"state": [*at, 0], "goal": [*to, 0]} for at, to in WALKERS]
        + [
            {"shape": {"name": "rectangle", "length": w, "width": h}, "state": [x + w / 2, y + h / 2, 0]}
            for x, y, w, h in BLOCKS
        ],
    }
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "scene.yaml")).write_text(json.dumps(description))
        env = irsim.make(str(path), headless=True, log_level="CRITICAL")
    actions = np.random.default_rng(0).uniform(-1, 1, (steps, 2)).tolist()

    def play():
        for action in actions:
            env.step(action)
            env.get_lidar_scan()

    return steps / best_time(play, 3)


def large(version, one_map):
    """The settings of games on 128x128 with three opponents."""
    where = {"map": sk.generate_map("rooms", 128)} if one_map else {"map": "rooms", "size": 128}
    return where | ({"opponents": 3, "kinds": THREE, "speeds": 0.75} if version else {"opponents": THREE})


def megabytes(name, **settings):
    """The most that a batch allocates as it is made and reset."""
    tracemalloc.start()
    gymnasium.make_vec(name, BATCH, **settings).reset(seed=0)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return peak >> 20


def wins(name, difficulty, navigator, games):
    """On the first test levels."""
    env, won = gymnasium.make(name, difficulty=difficulty, split="test").unwrapped, 0
    for level in range(games):
        env.reset(options={"level": level})
        won += sk.run(env.scenario, navigator, seed=level).outcome == "won"
    return f"{won} of {games}"


def print_rates(title, rates, peers):
    rows = ([name, f"{rate:,.0f}", *(ratio(rate, peer) for peer in peers.values())] for name, rate in rates.items())
    print_table(title, ["Environment", "Steps a second", *(f"Against {peer}" for peer in peers)], rows)


def in_cells():
    names = [f"{task}-v{version}" for task in ("Evade", "Search") for version in (0, 1)]
    rates = {
        "MiniGrid-Dynamic-Obstacles-16x16": single(PEER, 500),
        **{name: single(f"skittish/{name}") for name in names},
        "Evade-v1, played by the navigator": single("skittish/Evade-v1", 300, "skittish"),
        "PettingZoo, both sides": parallel("both"),
        "PettingZoo, against the navigator": parallel("pursuers", 300),
        **{f"64 of {name}": vector(f"skittish/{name}", 64) for name in names[:2]},
        **{f"{BATCH} of {name}": vector(f"skittish/{name}") for name in names},
        f"{BATCH} of Evade-v1, levels=256": vector("skittish/Evade-v1", levels=256),
        f"{BATCH} of Evade-v1, hard": vector("skittish/Evade-v1", difficulty="hard"),
    }
    peers = {"MiniGrid": next(iter(rates.values()))}
    for side in (16, 5) if find_spec("navix") else ():
        rates[f"{BATCH} of navix's empty room, {side}x{side}"] = peers[f"navix {side}x{side}"] = navix_empty_room(side)
    print_rates("In cells: CPU time, resets included", rates, peers)
    rows = []
    for version, one_map in ((0, True), (1, True), (1, False)):
        name, settings = f"Evade-v{version}", large(version, one_map)
        rate = vector(f"skittish/{name}", steps=100 if one_map else 40, **settings)
        gap, memory = ratio(rates[f"{BATCH} of {name}"], rate), megabytes(f"skittish/{name}", **settings)
        rows.append([name, "one" if one_map else "new each episode", f"{rate:,.0f}", gap, memory])
    header = ["Environment", "Map", "Steps a second", "Slower than the default by", "MB"]
    print_table(f"{BATCH} games on 128x128 with three opponents", header, rows)


def in_metres():
    rates = {
        "ir-sim": irsim_scene(),
        "Drive-v0, the same scene": single(DRIVE, scenario=drive_scene()),
        f"{BATCH} of Drive-v0, the same scene": vector(DRIVE, steps=50, scenario=drive_scene()),
        f"{BATCH} of Drive-v0, new levels included": vector(DRIVE, steps=50),
    }
    print_rates("In metres: CPU time, resets included", rates, {"ir-sim": rates["ir-sim"]})


def main(games=100):
    in_cells()
    in_metres()
    difficulties = ("easy", "medium", "hard")
    players = [("Evade-v1", "skittish"), ("Evade-v1", "costmap"), ("Evade-v1", "shortest"), ("Search-v1", "skittish")]
    rows = [(name, navigator, games) for name, navigator in players] + [("Drive-v0", "skittish", games // 5)]
    print_table(
        "Test levels won",
        ["Environment", "Navigator", *difficulties],
        (
            [name, who, *(wins(f"skittish/{name}", each, who, count) for each in difficulties)]
            for name, who, count in rows
        ),
    )


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))

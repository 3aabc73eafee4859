"""What the simulator in metres costs beside the driver, and how the driver and the baselines fare in it."""

import statistics
import time
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

import skittish as sk
from benchmarks.timing import duration, print_table, ratio, real_maps

CHASSIS = sk.Chassis(max_speed=1.0)
STEPS = 600
GAMES = 40


def scenes() -> Iterator[sk.DriveScenario]:
    yield sk.example("lobby")
    yield sk.deal("rooms", chassis=CHASSIS, opponents=0, name="16 m of rooms, empty")
    yield sk.deal("warehouse", size=100, chassis=CHASSIS, opponents=20, kinds="person", name="50 m, 20 people")
    yield sk.deal("scatter", size=100, chassis=CHASSIS, opponents=200, kinds="person", name="50 m, 200 people")
    if maps := real_maps():
        basement = sk.load_map(maps / "ros/stata_basement/stata_basement.yaml")
        game = sk.deal(basement, chassis=CHASSIS, opponents=4, name="Stata basement, 4 hunters")
        yield game
        yield replace(game, lidar=sk.Lidar(1080, 30), name="The same, 1,080 beams to 30 m")


def step_costs(scenario: sk.DriveScenario) -> tuple[float, float]:
    """The mean CPU seconds of a step of the simulator, with its sensors, and of the driver that it plays."""
    world, simulating, driving, steps = sk.DriveSimulator(scenario), 0.0, 0.0, 0
    while steps < STEPS:
        world.reset(seed=steps)
        driver = sk.Driver(scenario.grid, scenario.goal, scenario.chassis)
        while world.outcome is None and steps < STEPS:
            began = time.thread_time()
            reading = world.sense()
            sensed = time.thread_time()
            command = driver.step(*reading[:4])
            decided = time.thread_time()
            world.step(command)
            simulating += sensed - began + time.thread_time() - decided
            driving += decided - sensed
            steps += 1
    return simulating / steps, driving / steps


def record(navigator: str, **deal: object) -> str:
    """Games won, and their median time."""
    games = (sk.deal("scatter", seed, chassis=CHASSIS, limit=90, **deal) for seed in range(GAMES))
    traces = [sk.run(game, navigator, seed=seed) for seed, game in enumerate(games)]
    times = [trace.duration for trace in traces if trace.outcome == "won"]
    crashes = Counter(trace.outcome for trace in traces)["crashed"]
    return f"{len(times)}" + (f" in {statistics.median(times):.1f} s" if times else "") + f", {crashes} crashed"


def main() -> None:
    sk.run(sk.example("lobby"))
    costs = {scenario.name: step_costs(scenario) for scenario in scenes()}
    rows = [(name, *map(duration, pair), ratio(*pair)) for name, pair in costs.items()]
    print_table("CPU time of a step", ["Scene", "Simulator", "Driver", "Share"], rows)
    casts = {
        "Nobody": {"opponents": 0},
        "8 people": {"opponents": 8, "kinds": "person"},
        "8 people, lidar only": {"opponents": 8, "kinds": "person", "tracker": None},
        "A hunter": {},
    }
    navigators = "skittish", "mppi", "dwa"
    rows = [(name, *(record(each, **deal) for each in navigators)) for name, deal in casts.items()]
    print_table(f"Won of {GAMES} dealt games, 16 m square", ["Movers", *navigators], rows)

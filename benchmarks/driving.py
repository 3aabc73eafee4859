"""The driver beside plain MPPI, what each of its parts earns on the same games, and how a step grows with the crowd.

python -m benchmarks.driving [GAMES]
"""

import sys
import time
from collections import Counter
from collections.abc import Callable

import numpy as np

import skittish as sk
from benchmarks.timing import duration, print_table, ratio

CHASSIS = sk.Chassis(max_speed=1.0, max_acceleration=2.0)
FLOORS = ("scatter", "rooms", "warehouse")
TOLD = {"chassis": CHASSIS, "lidar": None, "tracker": sk.Tracker(range=30, through_walls=True), "limit": 75}


def crowd(seed: int) -> sk.DriveScenario:
    hall = sk.Grid(np.zeros((28, 28), bool), resolution=0.5)
    return sk.DriveScenario(hall, (0.8, 7), (13.2, 7), [sk.Actor("person", count=20, area=((2, 1), (12, 13)))], **TOLD)


def hunt(seed: int) -> sk.DriveScenario:
    return sk.deal(FLOORS[seed % 3], seed, opponents=(1, 2), speeds=(0.7, 0.85), **TOLD)


def guard(seed: int) -> sk.DriveScenario:
    return sk.deal(FLOORS[seed % 3], seed, size=20, kinds="guard", speeds=(0.7, 0.85), **TOLD | {"limit": 45})


def squeeze(seed: int) -> sk.DriveScenario:
    corridor, stander = (
        sk.Grid(np.zeros((24, 120), bool), resolution=0.05),
        sk.Actor("still", (3, 0.4 + seed % 15 / 200)),
    )
    return sk.DriveScenario(
        corridor, (1, 0.6), (5, 0.6), [stander], lidar=None, tracker=sk.Tracker(noise=0.04), limit=60
    )


def building(seed: int) -> sk.DriveScenario:
    return sk.deal(FLOORS[seed % 3], seed, chassis=CHASSIS, opponents=5, kinds="person", tracker=None, limit=75)


SUITES = {
    "20 people in a hall": crowd,
    "1 or 2 hunters": hunt,
    "a guard by the goal": guard,
    "a squeeze past someone who stands": squeeze,
    "5 people, lidar only": building,
}
ENTRANTS = {"mppi": ("mppi", {}), "skittish": ("skittish", {})} | {
    f"without {part}": ("skittish", {"without": part}) for part in ("history", "danger", "boredom")
}


def compare(suite: Callable[[int], sk.DriveScenario], games: int) -> list[list[object]]:
    traces: dict[str, list[tuple]] = {name: [] for name in ENTRANTS}
    for seed in range(games):
        game = suite(seed)
        for name, (navigator, settings) in ENTRANTS.items():
            trace = sk.run(game, navigator, seed=seed, **settings)
            traces[name].append((trace.outcome, trace.duration if trace.outcome == "won" else np.nan, trace.seconds))
    rows, first = [], np.array([seconds for _, seconds, _ in traces["mppi"]])
    for name, results in traces.items():
        outcomes, times, steps = zip(*results, strict=True)
        ends, steps, both_won = Counter(outcomes), np.concatenate(steps), np.isfinite(times + first)
        pace = ratio(np.exp(np.log(times / first)[both_won].mean()), 1) if both_won.any() else ""
        lost = ends["caught"], ends["crashed"], ends["late"] + ends["no-route"]
        rows.append([name, *lost, pace, duration(steps.mean()), duration(np.quantile(steps, 0.99))])
    return rows


def step_among(count: int, side: float = 30.0) -> float:
    """The mean CPU seconds of a step across a hall in which so many walk straight, and bounce off its walls."""
    seconds = []
    for seed in range(5):
        rng, hall = np.random.default_rng(seed), sk.Grid(np.zeros((round(side * 10),) * 2, bool), resolution=0.1)
        driver = sk.Driver(hall, (side - 1, side / 2), CHASSIS._replace(holonomic=True))
        places, velocities, at = (
            rng.uniform(3, side, (count, 2)),
            rng.normal(0, 0.7, (count, 2)),
            np.array([1, side / 2]),
        )
        for step in range(250):
            places += 0.1 * velocities
            velocities[(places < 0) | (places > side)] *= -1
            began = time.thread_time()
            command = driver.step(0.1 * step, (*at, 0), places)
            seconds.append(time.thread_time() - began)
            at += 0.1 * np.array(command[:2])
    return float(np.mean(seconds))


def main(games: int = 60) -> None:
    header = ["Controller", "Caught", "Crashed", "Late", "Time", "Mean step", "p99"]
    for name, suite in SUITES.items():
        print_table(f"{games} games: {name}", header, compare(suite, games))
    steps = {count: step_among(count) for count in (20, 200)}
    rows = [(count, duration(seconds), ratio(seconds, steps[20])) for count, seconds in steps.items()]
    print_table("A hall 30 m square", ["Movers", "Mean step", "Ratio"], rows)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))

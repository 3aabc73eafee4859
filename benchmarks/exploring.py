"""On wheels: how soon an unknown floor is seen, beside frontier methods; and what steps cost on a very large one."""

import math
import time
import tracemalloc
from collections.abc import Callable
from statistics import geometric_mean

import numpy as np
from scipy import ndimage

import skittish as sk
from benchmarks.timing import duration, print_table, ratio
from skittish.world.fields import length_field
from skittish.world.moves import find_exits

CHASSIS = sk.Chassis(radius=0.2, max_speed=0.6)
KINDS = ("scatter", "rooms", "maze", "warehouse")
PIXEL = 0.05  # m
SEEN = 0.95  # of the places where the body fits
LIMIT = 600  # s
SEED = 1000  # the settings were chosen on other floors


def floor_of(kind: str, seed: int) -> sk.Grid:
    """20 x 20 m, in tiles of 1 m."""
    tiles = sk.generate_map(kind, 20, seed=seed).occupancy
    return sk.Grid(tiles.repeat(20, axis=0).repeat(20, axis=1), resolution=PIXEL)


def unknown_like(grid: sk.Grid) -> sk.Grid:
    return sk.Grid.unmapped(grid.width, grid.height, resolution=grid.resolution)


def frontier_goal(driver: sk.Driver, pose: np.ndarray, greed: float) -> tuple[float, float] | None:
    """As in explore_lite: the frontier whose distance, less `greed` times its length, is least."""
    known = driver.built_map
    fits = ndimage.distance_transform_edt(np.pad(known.occupancy <= 0, 1))[1:-1, 1:-1] * PIXEL > 0.32
    ground = (fits & known.free)[::2, ::2]
    rows, columns = np.nonzero(ground)
    x, y = known.to_cell(pose[:2])
    here = np.hypot(columns - x / 2, rows - y / 2).argmin()
    away = length_field(find_exits(ground, 8).ravel(), ground.shape[1], rows[here] * ground.shape[1] + columns[here])
    away = away.reshape(ground.shape) * 2 * PIXEL
    edge = ndimage.binary_dilation((fits & known.unknown)[::2, ::2]) & np.isfinite(away)
    labels, _ = ndimage.label(edge, np.ones((3, 3)))
    metres = np.bincount(labels.ravel())[labels] * 2 * PIXEL
    score = np.where(edge, away - greed * np.minimum(metres, 8) + 50 * (metres < 0.4), np.inf)
    if driver.goal is not None:  # a bonus for keeping to the last, or it would dither
        x, y = known.to_cell(driver.goal)
        score[max(y // 2 - 10, 0) : y // 2 + 10, max(x // 2 - 10, 0) : x // 2 + 10] -= 1
    row, column = np.unravel_index(score.argmin(), score.shape)
    return known.to_world((2 * column, 2 * row)) if edge.any() else driver.goal


def time_to_see(grid: sk.Grid, seed: int, robots: int = 1, greed: float | None = None) -> float:
    """Seconds until the map is all but complete; NaN after a collision. With a `greed`, frontiers set the goal."""
    places = ndimage.distance_transform_edt(np.pad(grid.free, 1))[1:-1, 1:-1] * PIXEL > 0.3
    tiles = np.argwhere(places[10::20, 10::20])
    first = np.random.default_rng(seed).choice(tiles)
    nearest = tiles[np.argsort(abs(tiles - first).sum(axis=1), kind="stable")[:robots]]
    start, *others = (grid.to_world((20 * x + 10, 20 * y + 10)) for y, x in nearest)
    scenario = sk.DriveScenario(grid, start, chassis=CHASSIS, tracker=None, teammates=others, limit=LIMIT)
    world, drivers = sk.DriveSimulator(scenario, seed), [sk.Driver(unknown_like(grid), None, CHASSIS) for _ in nearest]
    for driver in drivers[1:]:
        driver.share(drivers[0])
    while not world.outcome:
        readings = [world.sense(robot) for robot in range(robots)]
        world.step(*(driver.step(at.now, at.pose, scan=at.scan) for driver, at in zip(drivers, readings, strict=True)))
        if world.tick % 10 == 1:
            if 1 - drivers[0].built_map.unknown[places].mean() >= SEEN:
                return world.time
            if greed is not None:
                drivers[0].goal = frontier_goal(drivers[0], world.poses[0], greed)
    return math.nan if world.outcome in ("caught", "crashed") else LIMIT


def exploration(games: int = 3) -> None:
    players = {
        "Nearest frontier": {"greed": 0.0},
        "Frontier by size": {"greed": 1.0},
        "skittish": {},
        "Three that share": {"robots": 3},
    }
    seeds = range(SEED, SEED + games)
    times = {
        kind: np.array([[time_to_see(floor_of(kind, i), i, **how) for how in players.values()] for i in seeds])
        for kind in KINDS
    }
    rows = []
    for kind, table in (times | {"All": np.concatenate(list(times.values()))}).items():
        means = [geometric_mean(column) for column in table[np.isfinite(table).all(axis=1)].T]
        rows.append([kind, *map(round, means), ratio(means[2], min(means[:2])), int(np.isnan(table[:, 2:]).sum())])
    print_table(f"Seconds until {SEEN:.0%} is seen", ["Floors", *players, "Over the better", "Collisions"], rows)


def warehouse(side: float, shift: float = 0.0) -> sk.Grid:
    """Racks of 18 x 1 m. With a `shift`, the map has so many more metres of wall on the left and below."""
    metres = np.arange(round(side / PIXEL)) * PIXEL
    walls = ((metres % 4 > 3) & (metres < side - 3))[:, None] & (metres % 21 > 3)
    cells = np.pad(walls, (round(shift / PIXEL), 0), constant_values=True)[::-1]
    return sk.Grid(cells, resolution=PIXEL, origin=(-shift, -shift, 0))


def timed(call: Callable[..., object], *arguments: object, **keywords: object) -> tuple[object, float]:
    began = time.thread_time()
    return call(*arguments, **keywords), time.thread_time() - began


def step_times(side: float, mapped: bool, to_goal: bool, seconds: int = 40) -> list[str]:
    """With a lidar. Every ten seconds it is sent a map that has grown and then, if it has a goal, another."""
    truth, goals = warehouse(side), [(side - 1.5, side - 1.5), (1.5, side - 1.5)] if to_goal else [None, None]
    maps = [warehouse(side, shift) for shift in (0.0, 0.35)]
    maps = maps if mapped else [grid.replace(np.full_like(grid.occupancy, -1)) for grid in maps]
    world = sk.DriveSimulator(sk.DriveScenario(truth, (1.5, 1.5), chassis=CHASSIS, tracker=None, limit=LIMIT), 0)
    sk.Driver(warehouse(5))  # loads the kernels, which are not the driver's own memory
    tracemalloc.start()
    driver, steps, settings, idle = sk.Driver(maps[0], goals[0], CHASSIS), [], [], 0
    for tick in range(1, 10 * seconds):
        if tick == 150:
            peak = tracemalloc.get_traced_memory()[1] + maps[0].occupancy.nbytes
            tracemalloc.stop()  # it slows every step, so only later ones are timed
            steps, settings = [], []
        if tick % 50 == 0:
            name, choices = ("grid", maps) if tick % 100 == 0 else ("goal", goals)
            settings.append(timed(setattr, driver, name, choices[tick // 100 % 2])[1])
        reading = world.sense()
        command, took = timed(driver.step, reading.now, reading.pose, scan=reading.scan)
        steps.append(took)
        idle += not len(command.path)
        world.step(command)
    figures = np.median(steps), np.mean(steps), max(steps), max(settings)
    return [*map(duration, figures), f"{idle / 10:.1f} s", f"{peak / 1e6:.0f} MB"]


def large_floors() -> None:
    tasks = {
        "To a goal": (True, True),
        "The same, no map": (False, True),
        "Patrol": (True, False),
        "Search": (False, False),
    }
    rows = [[name, f"{side} m", *step_times(side, *task)] for name, task in tasks.items() for side in (25, 200)]
    header = [
        "Task",
        "Side",
        "Median step",
        "Mean",
        "Longest",
        "Longest new map or goal",
        "With no route yet",
        "Peak memory",
    ]
    print_table("Square warehouses at 5 cm, over 40 s", header, rows)


def main() -> None:
    exploration()
    large_floors()

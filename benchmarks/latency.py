"""What a decision costs on large maps, beside one A* search, and what it costs to build a navigator."""

import time
import tracemalloc
from dataclasses import replace

import numpy as np
import pyastar2d

import skittish as sk
from benchmarks.timing import best_time, duration, print_table, ratio


def main() -> None:
    rows = []
    for kind, size, opponents in (
        ("scatter", 64, 8),
        ("rooms", 256, 8),
        ("scatter", 512, 8),
        ("rooms", 512, 8),
        ("rooms", 512, 256),
        ("scatter", 2048, 8),
    ):
        games = [sk.deal(kind, seed, size=size, opponents=opponents) for seed in range(4 if size < 2048 else 1)]
        traces = [sk.run(game, seed=0) for game in games]
        ours, theirs = np.concatenate([t.seconds for t in traces]), np.concatenate([_astar(t) for t in traces])
        won = f"{sum(trace.outcome == 'won' for trace in traces)}/{len(traces)}"
        figures = ours.mean(), np.quantile(ours, 0.99), theirs.mean(), np.quantile(theirs, 0.99)
        rows.append((f"{kind} {size}", opponents, won, *map(duration, figures), ratio(theirs.mean(), ours.mean())))
    print_table("Decisions", ("Map", "Opponents", "Won", "Mean", "p99", "A* mean", "A* p99", "Speed-up"), rows)

    rows = []
    for size in (32, 512, 2048):
        game = sk.deal("scatter", size=size, opponents=0)
        rows.append((size, *_building(game), duration(float(np.median(sk.run(game).seconds)))))
    print_table("Building a navigator, and a calm tick", ("Side", "Build", "Bytes a cell", "Calm tick"), rows)

    rows = [
        (count, *(duration(_with_goals(count, *case)) for case in ((1, 0), (300, 0), (300, 1)))) for count in (0, 4)
    ]
    print_table("A median tick on 64x64", ("Opponents", "One goal", "300 goals", "300, set on every tick"), rows)


def _with_goals(opponents, count, afresh):
    seconds = []
    for seed in range(8):
        game = sk.deal("scatter", seed, size=64, opponents=opponents, speeds=0.5)
        cells = game.grid.cells_at(np.flatnonzero(np.isfinite(sk.distance_field(game.grid, game.start))))
        goals = [game.goal, *map(tuple, np.random.default_rng(seed).permutation(cells)[: count - 1].tolist())]
        world, navigator = sk.Simulator(replace(game, goal=None, goals=goals)), sk.Navigator(game.grid, goals=goals)
        while not world.outcome and world.tick < 100:
            seen, left, began = world.sense().opponents, navigator.goals, time.perf_counter()
            if afresh:
                navigator.goals = left
            cell = navigator.step(world.robots[0], seen).cell
            seconds.append(time.perf_counter() - began)
            world.step(cell)
    return float(np.median(seconds))


def _astar(trace):
    """The seconds for a search to the goal from each of about 100 places on the robot's way."""
    weights, seconds = np.where(trace.grid.free, 1, np.inf).astype(np.float32), []
    for x, y in trace.path[:: max(trace.ticks // 100, 1)]:
        began = time.perf_counter()
        pyastar2d.astar_path(weights, (y, x), trace.goal[::-1], allow_diagonal=True)
        seconds.append(time.perf_counter() - began)
    return seconds


def _building(game):
    def build():
        return sk.Navigator(sk.Grid(game.grid.occupied), game.goal)

    seconds = best_time(build)
    tracemalloc.start()
    build()
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return duration(seconds), f"{peak / game.grid.free.size:,.0f}"

"""200 characters that flee eight hunters on 128x128, beside tcod's Dijkstra flee map."""

import time

import numpy as np
import tcod.path

import skittish as sk
from benchmarks.timing import duration, print_table
from skittish.world.fields import largest_region, tick_field
from skittish.world.moves import MOVES

FIRST_SEED = 1_000_000  # it was tuned on other games
GAMES = [(kind, speed) for kind in ("scatter", "rooms", "warehouse") for speed in (0.75, 1.0)]


def main() -> None:
    rows = []
    for name, entrant in {"Crowd": crowd, "tcod flee map": flee_map}.items():
        caught, seconds = zip(*(play(entrant, *game, FIRST_SEED + i) for i, game in enumerate(GAMES)), strict=True)
        rows.append((name, sum(caught[::2]), sum(caught[1::2]), *map(duration, np.quantile(seconds, [0.5, 0.99]))))
    title = "Characters caught in 150 ticks, of 600 on three maps"
    print_table(title, ("Method", "Hunters at speed 0.75", "At speed 1", "Median tick", "p99"), rows)


def crowd(grid):
    characters = sk.Crowd(grid)
    return lambda cells, hunters: np.array([each.cell for each in characters.step(cells, hunters)]).reshape(-1, 2)


def flee_map(grid):
    """Distances from the hunters, times -1.2 and scanned again. Everyone rolls downhill."""
    cost = grid.free.astype(np.int8)

    def step(cells, hunters):
        distance = tcod.path.maxarray(cost.shape, np.int32)
        distance[hunters[:, 1], hunters[:, 0]] = 0
        tcod.path.dijkstra2d(distance, cost, 10, 10, out=distance)
        reached = distance < np.iinfo(np.int32).max
        distance[reached] = -1.2 * distance[reached]
        tcod.path.dijkstra2d(distance, cost, 10, 10, out=distance)
        return downhill(grid, distance.ravel(), cells)

    return step


def downhill(grid, field, cells):
    allowed = grid.exits[grid.check_cells(cells), None] >> np.arange(len(MOVES)) & 1
    options = cells[:, None] + allowed[..., None] * np.array(MOVES)
    return options[np.arange(len(cells)), field[options[..., 1] * grid.width + options[..., 0]].argmin(axis=1)]


def play(entrant, kind, speed, seed, ticks=150):
    """How many are caught by hunters that each go for the nearest, and the CPU seconds of each tick."""
    grid, rng = sk.generate_map(kind, 128, seed=seed), np.random.default_rng(seed)
    region = np.flatnonzero(largest_region(grid.exits, grid.width, rng)[1] < grid.exits.size)
    cells, hunters = np.split(grid.cells_at(rng.choice(region, 208, replace=False)), [200])
    step, seconds = entrant(grid), []
    for tick in range(ticks):
        began = time.process_time()
        cells = step(cells, hunters)
        seconds.append(time.process_time() - began)
        for moves in (0, int((tick + 1) * speed) - int(tick * speed)):
            if moves:
                hunters = downhill(grid, tick_field(grid.exits, grid.width, *grid.check_cells(cells)), hunters)
            cells = cells[~np.isin(grid.check_cells(cells), grid.check_cells(hunters))]
    return 200 - len(cells), seconds

"""Distance fields beside scipy, and shortest routes beside pyastar2d."""

from collections.abc import Iterator
from contextlib import suppress

import numpy as np
import pyastar2d
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components, dijkstra

import skittish as sk
from benchmarks.timing import best_time, duration, print_table, ratio, real_maps
from skittish.world.fields import tick_field
from skittish.world.moves import MOVES, STAY, Cell

TRIPS = 30


def main() -> None:
    fields, routes = [], []
    for name, grid in _maps():
        graph = _graph(grid)
        trips = _trips(grid, graph)
        fields.append((name, *_time_fields(grid, graph, trips[0][0])))
        routes.append((name, *_time_routes(grid, trips), _time_costs(grid, trips[:5])))
    header = ("map", "distance_field", "scipy dijkstra, graph ready", "speed-up", "field of ticks")
    print_table("A whole field", header, fields)
    header = ("map", "shortest_route", "pyastar2d", "speed-up", "no route", "speed-up with costs")
    print_table("One route between random cells (pyastar2d cuts corners and counts a diagonal as 1)", header, routes)


def _maps() -> Iterator[tuple[str, sk.Grid]]:
    yield "25% random obstacles, 512x512", sk.Grid(np.random.default_rng(7).random((512, 512)) < 0.25)
    thinned = np.flatnonzero(np.arange(768) % 3)  # one of each corridor's two rows and columns goes
    yield "narrow maze, 512x512", sk.Grid(sk.generate_map("maze", 768, seed=7).occupied[np.ix_(thinned, thinned)])
    for kind, side in (("maze", 512), ("scatter", 512), ("rooms", 40), ("rooms", 1600)):
        yield f"{kind}, {side}x{side}", sk.generate_map(kind, side, seed=7)
    if folder := real_maps():
        yield "Berlin, 256x256", sk.load_map(folder / "movingai/Berlin_0_256.map")


def _graph(grid: sk.Grid) -> csr_array:
    cells, moves = np.nonzero(grid.exits[:, None] >> np.arange(STAY, dtype=np.uint8) & 1)
    dx, dy = np.array(MOVES)[moves].T
    ends = np.array([cells, cells + dy * grid.width + dx], np.int32)
    return csr_array((np.hypot(dx, dy), tuple(ends)), shape=(grid.exits.size,) * 2)


def _trips(grid: sk.Grid, graph: csr_array) -> list[tuple[Cell, Cell]]:
    """Pairs of cells in the largest region."""
    regions = connected_components(graph, directed=False)[1]
    pairs = np.random.default_rng(7).choice(np.flatnonzero(regions == np.bincount(regions).argmax()), (TRIPS, 2))
    return [(grid.cell_at(start), grid.cell_at(goal)) for start, goal in pairs]


def _time_fields(grid: sk.Grid, graph: csr_array, source: Cell) -> tuple[str, ...]:
    index = grid.index(source)
    np.testing.assert_allclose(sk.distance_field(grid, source).ravel(), dijkstra(graph, indices=index))
    ours = best_time(lambda: sk.distance_field(grid, source))
    theirs = best_time(lambda: dijkstra(graph, indices=index), repeats=3)
    ticks = best_time(lambda: tick_field(grid.exits, grid.width, index))
    return duration(ours), duration(theirs), ratio(theirs, ours), duration(ticks)


def _time_routes(grid: sk.Grid, trips: list[tuple[Cell, Cell]]) -> tuple[str, ...]:
    weights = np.where(grid.free, 1, np.inf).astype(np.float32)
    ours = best_time(lambda: [sk.shortest_route(grid, *trip) for trip in trips], repeats=3)
    theirs = best_time(
        lambda: [pyastar2d.astar_path(weights, start[::-1], goal[::-1], allow_diagonal=True) for start, goal in trips],
        repeats=3,
    )
    return (
        duration(ours / TRIPS),
        duration(theirs / TRIPS),
        ratio(theirs, ours),
        duration(_time_refusal(grid, *trips[0])),
    )


def _time_costs(grid: sk.Grid, trips: list[tuple[Cell, Cell]]) -> str:
    weights = np.where(grid.free, np.random.default_rng(7).uniform(1, 3, grid.free.shape), np.inf).astype(np.float32)
    ours = best_time(lambda: [sk.shortest_route(grid, *trip, weights) for trip in trips], repeats=2)
    theirs = best_time(
        lambda: [pyastar2d.astar_path(weights, start[::-1], goal[::-1], allow_diagonal=True) for start, goal in trips],
        repeats=2,
    )
    return ratio(theirs, ours)


def _time_refusal(grid: sk.Grid, start: Cell, goal: Cell) -> float:
    """The worst case: the start is walled in, and the search sets out from the goal."""
    walls, (x, y) = ~grid.free, start
    walls[max(y - 1, 0) : y + 2, max(x - 1, 0) : x + 2] = True
    walls[y, x] = False
    sealed = sk.Grid(walls)

    def refuse() -> None:
        with suppress(sk.NoRouteError):
            sk.shortest_route(sealed, start, goal)

    return best_time(refuse)

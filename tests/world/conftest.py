import math

import numpy as np
import pytest
from scipy.sparse import dok_array
from scipy.sparse.csgraph import dijkstra


def scipy_distances(grid, sources, unweighted=False):
    """Distances [y, x] over a graph that is built from the rules alone, without the grid's exits."""
    free, graph = np.pad(grid.free, 1), dok_array((grid.free.size,) * 2)
    for y, x in np.argwhere(grid.free):
        for dy, dx in np.ndindex(3, 3):
            corners = free[y + dy, x + dx] and free[y + 1, x + dx] and free[y + dy, x + 1]
            if corners and (grid.neighbours == 8 or 1 in (dx, dy)):
                graph[y * grid.width + x, (y + dy - 1) * grid.width + x + dx - 1] = math.hypot(dx - 1, dy - 1)
    indices = [grid.index(source) for source in sources]
    return dijkstra(graph.tocsr(), indices=indices, unweighted=unweighted, min_only=True).reshape(grid.free.shape)


@pytest.fixture(scope="session")
def distances():
    return scipy_distances

"""Loads every kernel that a driver may come to need, so that no step waits for one to compile."""

import functools

import numpy as np

from skittish.driving.effort import allot
from skittish.driving.inputs import Inputs
from skittish.driving.mapping import Floor
from skittish.driving.pipeline import Pipeline
from skittish.driving.routing import make_router
from skittish.driving.scan import Scan
from skittish.driving.settings import Options, Tuning
from skittish.driving.tracking.tracks import sighted
from skittish.dynamics.chassis import STILL, Chassis
from skittish.world.grid import Grid
from skittish.world.occupancy import FREE, OCCUPIED, UNKNOWN


@functools.cache
def load_kernels() -> None:
    """Drive past a blind corner and then a mover; after a jump and a new map, seek a way into an unknown room."""
    cells = np.full((12, 24), FREE, np.int8)
    cells[:, 12], cells[:, 13:] = OCCUPIED, UNKNOWN
    floor, chassis = Floor(Grid(cells, resolution=0.25)), Chassis()
    pipeline = Pipeline(make_router(floor, chassis), chassis, Options(), *allot(Tuning(), None, ()))
    scan = Scan(np.repeat((1.0, 2.4), 20), 0.0, 0.03, 5.0)

    def step(now: float, x: float, movers: int) -> None:
        sightings = sighted(np.ones(movers, complex))
        pipeline.perceive(Inputs(now, (x, 0.5, 0.0), now - 0.05, STILL, sightings, (), now, scan, now, None))
        pipeline.decide(now, 0.1, 0.0)

    pipeline.head_for((2.5, 2.5), None)
    step(0.0, 0.5, movers=0)
    step(0.1, 0.5, movers=1)
    pipeline.head_for(None, None)
    floor.replace(floor.grid.replace(origin=(0.0, 0.0, 0.01)))
    step(0.2, 1.5, movers=1)

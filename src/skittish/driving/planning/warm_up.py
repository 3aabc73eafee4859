"""Compiles the planner alone, which is a third of a first drive's wait, so that a second process can."""

import numpy as np

from skittish.driving.planning.carrots import carrots_for
from skittish.driving.planning.planner import Planner
from skittish.driving.planning.rollouts import Problem
from skittish.driving.planning.settings import (
    SteeringSettings,
)
from skittish.driving.planning.threats import HUNTER, Threats
from skittish.driving.prediction.flow import open_ground
from skittish.driving.prediction.forecasts import Forecasts
from skittish.driving.settings import Options, Tuning
from skittish.dynamics.chassis import STILL, Chassis
from skittish.world.raster import Raster


def warm_up() -> None:
    base, level, none = Chassis(), Raster(np.ones((2, 2), np.float32), 0j, 1 + 0j), np.empty(0)
    route, state = carrots_for(level, 0j, base, 1.0), (0j, 1 + 0j, STILL, 0j)
    problem = Problem(base, *state, level, 0.0, route, False, False, 1.0, open_ground(), 0.25, 0.1, SteeringSettings())
    forecasts = Forecasts(np.empty(0, np.int64), none, none, np.empty((0, 1), complex), np.empty((0, 1)), 0.0)
    planner = Planner(base, Options(), float, Tuning())
    planner.plan(problem, Threats(forecasts, none, none, np.empty(0, HUNTER)), 0.1, 0.0, 0.0)

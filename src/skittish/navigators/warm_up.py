"""Compiles or loads the default navigator's kernels, so that none does so in a tick."""

import functools
import math

import numpy as np

from skittish._random import Purpose, new_stream
from skittish.lookahead.belief.tracker import Tracker
from skittish.lookahead.belief.tracks import new_tracks
from skittish.lookahead.evader import Evader, Intent
from skittish.lookahead.settings import Tuning
from skittish.lookahead.window import Window
from skittish.navigators.course import Course
from skittish.world.chart import Chart
from skittish.world.grid import Grid

_CORRIDOR = np.zeros((1, 32), np.bool_)
_ROBOT, _GHOST, _GOAL = (9, 0), (1, 0), (0, 0)
_BUDGET = 40_000


@functools.cache
def load_kernels() -> None:
    window = Window(chart := Chart(Grid(_CORRIDOR)))
    _tracker(chart).update(window.cache(), window.frame, _ROBOT, [_GHOST], [])
    load_evader()


def load_evader() -> None:
    """Play a tick against a ghost that bars a corridor.

    Its track is written by hand, so that another process can do this while the tracker's kernels compile.
    """
    chart = Chart(grid := Grid(_CORRIDOR))
    course = Course(grid, chart, {_GOAL}, np.ones(grid.width))
    evader, tracker = Evader(chart, 0, Tuning()), _tracker(chart)
    tracker.tracks = new_tracks(1, tracker.tracks.stream)
    tracker.threats = tracker.tracks.records
    tracker.threats[["x", "cell", "top_speed", "keeps_going"]] = _GHOST[0], _GHOST[0], 1, 1
    intent = Intent(course.route(_ROBOT), course.fields, final=True)
    evader.respond(evader.look(_ROBOT, intent), intent, tracker, _BUDGET, math.inf)


def _tracker(chart: Chart) -> Tracker:
    return Tracker(chart, None, Tuning().belief, new_stream(0, Purpose.NAVIGATOR))

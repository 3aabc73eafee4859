from typing import NamedTuple

import numpy as np
import pytest

import skittish as sk
from skittish.dynamics.opponents import KINDS, OPPONENT, place
from skittish.lookahead.search import Problem
from skittish.lookahead.window import Window
from skittish.lookahead.worlds import Worlds
from skittish.world.chart import Chart


class Board(NamedTuple):
    """A drawing with the robot at R, the goal at G and an opponent at each X."""

    window: Window
    robot: int
    opponents: list

    def models(self, kind, speed=1.0):
        models = np.zeros(len(self.opponents), OPPONENT)
        for model, cell in zip(models, self.opponents, strict=True):
            place(model, KINDS[kind]._replace(noise=0), self.window.index(cell), speed)
        return models

    def problem(self, *kinds, speed=1.0):
        """One world for each kind. The first is the likeliest."""
        samples, count = np.array([self.models(kind, speed) for kind in kinds]), len(self.opponents)
        worlds = Worlds(samples, np.zeros(count, bool), np.zeros(count))
        return Problem(self.window.cache(), self.window.terrain, worlds, self.robot, self.moves)

    @property
    def moves(self):
        return int(self.window.exits[self.robot]) | 256

    def path(self, *cells):
        return self.window.path(np.array(cells, np.int32))

    def cells(self, path):
        return [tuple(cell) for cell in self.window.route(path).tolist()]


@pytest.fixture
def board():
    def board(*rows, neighbours=4):
        letters = np.array([list(row) for row in rows])
        (robot,), goals, opponents = ([(x, y) for y, x in np.argwhere(letters == mark).tolist()] for mark in "RGX")
        window = Window(Chart(sk.Grid(letters == "#", neighbours=neighbours)))
        window.aim(goals[0] if goals else None)
        return Board(window, window.index(robot), opponents)

    return board

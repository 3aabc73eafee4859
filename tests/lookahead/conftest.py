from typing import NamedTuple

import numpy as np
import pytest

import skittish as sk
from skittish.dynamics.opponents import KINDS, OPPONENT, place
from skittish.lookahead.belief.tracks import TRACK
from skittish.lookahead.planning.problem import Problem
from skittish.lookahead.window import Window
from skittish.world.chart import Chart


class Board(NamedTuple):
    """A drawing with the robot at R, the goal at G and an opponent at each X."""

    window: Window
    opponents: list

    def models(self, kind, speed=1.0):
        models = np.zeros(len(self.opponents), OPPONENT)
        for model, cell in zip(models, self.opponents, strict=True):
            place(model, KINDS[kind]._replace(noise=0), self.window.index(cell), speed)
        return models

    def problem(self, *kinds, speed=1.0):
        """One world for each kind. The first is the likeliest."""
        worlds, window = np.array([self.models(kind, speed) for kind in kinds]), self.window
        wary = np.zeros(len(self.opponents), bool)
        return Problem(window.cache(), window.to_go, window.costs, worlds, wary, window.robot, window.open_moves())

    def threats(self, speed=1.0, **fields):
        threats = np.zeros(len(self.opponents), TRACK)
        threats["x"], threats["y"] = np.array(self.opponents).T
        threats["cell"] = [self.window.index(cell) for cell in self.opponents]
        threats["top_speed"], threats["age"] = speed, 100
        for field, values in fields.items():
            threats[field] = values
        return threats

    def path(self, *cells):
        return self.window.path(np.array(cells, np.int32))

    def cells(self, path):
        return [tuple(cell) for cell in self.window.route(path).tolist()]


@pytest.fixture(scope="session")
def board():
    def board(*rows, neighbours=4):
        letters = np.array([list(row) for row in rows])
        (robot,), goals, opponents = ([(x, y) for y, x in np.argwhere(letters == mark).tolist()] for mark in "RGX")
        window = Window(Chart(sk.Grid(letters == "#", neighbours=neighbours)))
        window.follow(robot)
        window.aim(goals[0] if goals else None)
        return Board(window, opponents)

    return board

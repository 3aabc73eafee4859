"""Opponents outside the navigator's family of behaviours. It is tuned on these, and tested on `holdouts`."""

import math
from collections import defaultdict

import numpy as np

import skittish as sk
from skittish.world.fields import tick_field
from skittish.world.routes import quickest_path


def ticks_to(view, cell):
    grid = view.grid
    return tick_field(grid.exits, grid.width, grid.index(cell)).reshape(grid.height, grid.width)


def toward(view, cell):
    """Any quickest move to a cell; it takes a robot that is within reach, whatever it was doing."""
    if view.robot in view.options:
        return view.robot
    ticks = ticks_to(view, cell)
    return min(view.options, key=lambda option: (ticks[option[::-1]], view.rng.random()))


def robots_route(view):
    grid, goal = view.grid, view.grid.index(view.goal)
    path = quickest_path(grid.exits, grid.width, ticks_to(view, view.goal).ravel(), grid.index(view.robot), goal)
    return [grid.cell_at(cell) for cell in path]


class Bloodhound:
    """Goes to where the robot was three moves ago."""

    def __init__(self):
        self.trail = []

    def __call__(self, view):
        self.trail.append(view.robot)
        return toward(view, self.trail[max(len(self.trail) - 4, 0)])


class Doorman:
    """Makes for the narrowest place ahead of the robot that it can reach first."""

    def __call__(self, view):
        mine = ticks_to(view, view.position)
        ahead = [cell for tick, cell in enumerate(robots_route(view)[:-4]) if mine[cell[::-1]] < tick]
        return toward(view, min(ahead, key=lambda cell: len(view.grid.options(cell)), default=view.robot))


class Sleeper:
    """Hunts for eleven ticks, then sleeps for five."""

    def __call__(self, view):
        return toward(view, view.robot) if view.tick % 16 < 11 else view.position


class Sentry:
    """Goes to where it last saw the robot, and sees only along clear lines."""

    def __init__(self):
        self.glimpse = None

    def __call__(self, view):
        if sk.line_of_sight(view.grid, view.position, view.robot):
            self.glimpse = view.robot
        return toward(view, self.glimpse or view.position)


class Circler:
    """Keeps three moves from the robot, on the side of the goal, and now and then darts in."""

    def __call__(self, view):
        if view.tick % 20 >= 14 or view.robot in view.options:
            return toward(view, view.robot)
        to_robot, to_goal = ticks_to(view, view.robot), ticks_to(view, view.goal)
        return min(view.options, key=lambda cell: (abs(to_robot[cell[::-1]] - 3), to_goal[cell[::-1]]))


class Rook:
    """Chases, but never diagonally."""

    def __call__(self, view):
        straight = [cell for cell in view.options if math.dist(cell, view.position) <= 1]
        return toward(view._replace(options=straight), view.robot)


class Fickle:
    """Picks a new place to run to every few moves: the robot, the middle of its route, or anywhere."""

    def __init__(self):
        self.mood, self.place = 0, None

    def __call__(self, view):
        if self.place is None or view.rng.random() < 0.15:
            self.mood, self.place = (
                view.rng.integers(3),
                view.grid.cell_at(view.rng.choice(np.flatnonzero(view.grid.free))),
            )
        route = robots_route(view)
        return toward(view, (view.robot, route[len(route) // 2], self.place)[self.mood])


STRANGERS = (Bloodhound, Doorman, Sleeper, Sentry, Circler, Rook, Fickle)


class Student:
    """Remembers what the robot did next from each tick and cell in earlier games, and goes to meet it."""

    def __init__(self):
        self.futures = defaultdict(list)

    def study(self, trace):
        for tick, cell in enumerate(path := trace.path):
            self.futures[tick, cell] = path[tick:]

    def __call__(self, view):
        mine = ticks_to(view, view.position)
        future = enumerate(self.futures[view.tick, view.robot][:-1])
        return toward(view, next((cell for wait, cell in future if mine[cell[::-1]] <= wait + 1), view.robot))


class Copycat(Student):
    """A student that also repeats the moves of a game that it won, for as long as the robot repeats its own."""

    def __init__(self):
        super().__init__()
        self.answers = {}

    def study(self, trace):
        super().study(trace)
        if trace.outcome == "caught":
            for tick, robot in enumerate(trace.path[1:], 1):
                for before, after in zip(*trace.hazards[tick - 1 : tick + 1].tolist(), strict=True):
                    self.answers[tick, robot, tuple(before)] = tuple(after)

    def __call__(self, view):
        return self.answers.get((view.tick, view.robot, view.position)) or super().__call__(view)

"""Opponents that are held out: the navigator is measured on them, and never tuned on them."""

import math
from collections import Counter

import numpy as np

import skittish as sk
from benchmarks.strangers import robots_route, ticks_to, toward


def _ticks(view, cell):
    """Ticks to a cell, indexed by cell and safe to subtract."""
    return ticks_to(view, cell).T.astype(int)


def _reach(one, other):
    return max(abs(one[0] - other[0]), abs(one[1] - other[1]))


def _best(view, cost):
    """The cheapest move, unless the robot is within reach."""
    if view.robot in view.options:
        return view.robot
    return min(view.options, key=lambda cell: (cost(cell), view.rng.random()))


def _cheapest(view, costs):
    """The free cell of least cost."""
    x, y = np.unravel_index(np.where(view.grid.free.T, costs, np.inf).argmin(), costs.shape)
    return int(x), int(y)


class Duellist:
    """Plays minimax at close quarters: it makes the move that leaves the robot the worst pair of safe steps."""

    def __call__(self, view):
        to_goal, theirs, options = _ticks(view, view.goal), _ticks(view, view.robot), view.grid.options
        if theirs[view.position] > 5:
            return _best(view, lambda cell: theirs[cell] + 0.1 * to_goal[cell])
        replies = {step: options(step) for step in options(view.robot)}

        def prospects(step, hunter):
            safe = [to_goal[after] for after in replies[step] if _reach(after, hunter) > 1]
            return 0.2 * len(safe) - min(safe, default=1e6)

        def worst_case(move):
            steps = [step for step in replies if _reach(step, move) > 1]
            return max((min(prospects(step, then) for then in options(move)) for step in steps), default=-1e7)

        return _best(view, lambda cell: worst_case(cell) + 0.3 * theirs[cell])


class Actuary:
    """Imagines a dozen meandering walks of the robot to the goal, and goes where it would meet the most of them."""

    def __call__(self, view):
        to_goal, mine, meetings = _ticks(view, view.goal), _ticks(view, view.position), Counter()
        for _ in range(12):
            cell = view.robot
            for tick in range(1, 11):
                steps = view.grid.options(cell)
                cell = steps[np.argmin([to_goal[step] for step in steps] + view.rng.normal(0, 0.8, len(steps)))]
                if mine[cell] <= tick:
                    meetings[cell] += 0.85**tick
        return toward(view, max(meetings, key=meetings.get, default=view.robot))


class Bluffer:
    """Shows itself on one side of the robot's way, and then cuts across to the side that it seemed to leave open."""

    def __init__(self):
        self.side, self.crossing = 1, 0

    def __call__(self, view):
        gap = _reach(view.position, view.robot)
        if self.crossing:
            self.crossing -= 1
        elif gap <= 4:
            self.side, self.crossing = -self.side, int(view.rng.integers(4, 8))
        route = robots_route(view) or [view.robot]
        x, y = route[min(gap // 2, len(route) - 1)]
        angle = math.atan2(y - view.robot[1], x - view.robot[0]) + self.side * math.pi / 2
        width = min(gap - 1, 2.5)
        xs, ys = np.indices(view.grid.free.T.shape)
        spot = _cheapest(view, np.hypot(xs - x - width * math.cos(angle), ys - y - width * math.sin(angle)))
        return toward(view, spot)


class Highwayman:
    """Hides out of the robot's sight beside the road ahead, and springs as the robot draws level with its lair."""

    def __init__(self):
        self.lair, self.spree = None, 0

    def __call__(self, view):
        to_goal, theirs = _ticks(view, view.goal), _ticks(view, view.robot)
        if self.lair and to_goal[view.robot] <= to_goal[self.lair] + 3:
            self.lair, self.spree = None, 8
        if self.spree:
            self.spree -= 1
            return toward(view, view.robot)
        if self.lair is None:
            mine = _ticks(view, view.position)
            detour = theirs + to_goal - to_goal[view.robot]
            fit = view.grid.free.T & (detour <= 2) & (mine + 2 < 0.7 * theirs) & (to_goal > 1)
            lairs = [tuple(cell) for cell in view.rng.permutation(np.argwhere(fit))[:12].tolist()]
            self.lair = min(
                lairs, key=lambda cell: (sk.line_of_sight(view.grid, cell, view.robot), detour[cell]), default=None
            )
        return toward(view, self.lair or view.robot)


class Sheepdog:
    """Comes at the robot from the open side, to press it against whatever walls and corners are near."""

    def __call__(self, view):
        (x, y), gap = view.robot, _reach(view.position, view.robot)
        around = np.pad(view.grid.free.T, 4)[x : x + 9, y : y + 9]
        opening = np.argwhere(around).mean(axis=0) - 4
        opening *= min(gap - 1, 3) / max(np.hypot(*opening), 0.3)
        theirs, to_goal = _ticks(view, view.robot), _ticks(view, view.goal)
        xs, ys = np.indices(theirs.shape)
        astray = np.hypot(xs - x - opening[0], ys - y - opening[1])
        return toward(view, _cheapest(view, astray + 0.3 * theirs + 0.4 * to_goal))


class Knight:
    """Travels in the L-shaped leaps of chess, a step at a time, and thinks again only when it has landed."""

    def __init__(self):
        self.leap = []

    def __call__(self, view):
        if view.robot in view.options:
            self.leap = []
            return view.robot
        if not self.leap or self.leap[0] not in view.options:
            (x, y), route = view.position, robots_route(view) or [view.robot]
            quarry = route[min(_reach(view.position, view.robot) // 2, len(route) - 1)]
            ticks = _ticks(view, quarry)
            leaps = [
                [step, landing]
                for step in view.options
                for landing in view.grid.options(step)
                if abs((landing[0] - x) * (landing[1] - y)) == 2
            ]
            leaps = [leap for leap in leaps if ticks[leap[1]] <= max(ticks[view.position], 2)]
            self.leap = min(leaps, key=lambda leap: (ticks[leap[1]], view.rng.random()), default=[toward(view, quarry)])
        return self.leap.pop(0)


class Reflection:
    """Answers each step of the robot with its mirror image, in a glass between them, once it is in front."""

    def __init__(self):
        self.last = None

    def __call__(self, view):
        step, self.last = np.subtract(view.robot, self.last or view.robot), view.robot
        to_goal, theirs = _ticks(view, view.goal), _ticks(view, view.robot)
        if to_goal[view.position] >= to_goal[view.robot]:
            return _best(view, lambda cell: (to_goal[cell], theirs[cell]))
        normal = np.subtract(view.goal, view.robot) / max(math.dist(view.goal, view.robot), 1)
        offset = np.subtract(view.position, view.robot)
        image = view.position + step - 2 * (step @ normal) * normal - 0.5 * (offset - (offset @ normal) * normal)
        return _best(view, lambda cell: math.dist(cell, image) + 0.3 * theirs[cell])


class Reaper:
    """Mows to and fro across the robot's way along a contour round the goal, which it draws in as the robot comes."""

    def __init__(self):
        self.sweep = 1

    def __call__(self, view):
        to_goal = _ticks(view, view.goal)
        contour = max(min(to_goal[view.robot] - 2, to_goal[view.position] + 1, 12), 1)
        xs, ys = np.indices(to_goal.shape)
        bearings = np.arctan2(ys - view.goal[1], xs - view.goal[0])
        aside = ((bearings - bearings[view.robot] + math.pi) % math.tau - math.pi) * contour
        end = _cheapest(view, 2 * np.abs(to_goal - contour) + np.abs(aside - 2 * self.sweep))
        if _reach(view.position, end) <= 1:
            self.sweep = -self.sweep
        return toward(view, end)


class Impostor:
    """Strolls aimlessly to look harmless, for as long as it could still beat the robot to the goal, then pounces."""

    def __init__(self):
        self.heading, self.unmasked = 0.0, False

    def __call__(self, view):
        to_goal, theirs = _ticks(view, view.goal), _ticks(view, view.robot)
        lead = to_goal[view.robot] - 1.4 * to_goal[view.position]
        self.unmasked = to_goal[view.robot] <= (10 if self.unmasked else 6)
        if self.unmasked:
            return _best(view, lambda cell: (theirs[cell], to_goal[cell]))
        if lead < 2:
            return _best(view, lambda cell: to_goal[cell])
        self.heading += view.rng.normal(0, 0.5)
        ahead = view.position[0] + math.cos(self.heading), view.position[1] + math.sin(self.heading)
        return _best(view, lambda cell: math.dist(cell, ahead))


class Tinkerer:
    """Tries out stations round the robot, three moves at a time, and keeps mutating whichever held it up the most."""

    def __init__(self):
        self.station, self.trial = np.zeros(2), np.zeros(2)
        self.record, self.left, self.moves = -math.inf, None, 0

    def __call__(self, view):
        to_goal = _ticks(view, view.goal)
        gap = _reach(view.position, view.robot)
        if self.moves % 3 == 0:
            if self.left is not None and (score := to_goal[view.robot] - self.left - 0.5 * gap) >= self.record:
                self.station, self.record = self.trial, score
            self.record -= 0.5
            self.trial, self.left = 0.7 * self.station + view.rng.normal((0.8, 0), 1.2), to_goal[view.robot]
        self.moves += 1
        forward = complex(*np.subtract(view.goal, view.robot))
        spot = complex(*view.robot) + complex(*self.trial) * forward / max(abs(forward), 1) * min(gap / 3, 2)
        xs, ys = np.indices(to_goal.shape)
        return toward(view, _cheapest(view, np.hypot(xs - spot.real, ys - spot.imag)))


HOLDOUTS = (Duellist, Actuary, Bluffer, Highwayman, Sheepdog, Knight, Reflection, Reaper, Impostor, Tinkerer)

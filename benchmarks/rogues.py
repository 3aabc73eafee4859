"""More opponents that the navigator is tuned on. These have senses, moods and a taste for the goal."""

import math
from collections import Counter, defaultdict

import numpy as np

from benchmarks.strangers import robots_route, ticks_to, toward


def _shift(start, end):
    return end[0] - start[0], end[1] - start[1]


def _add(cell, shift):
    return cell[0] + shift[0], cell[1] + shift[1]


def _dot(one, other):
    return one[0] * other[0] + one[1] * other[1]


def _nearest_free(view, point):
    ys, xs = np.nonzero(view.grid.free)
    best = np.argmin((xs - point[0]) ** 2 + (ys - point[1]) ** 2)
    return int(xs[best]), int(ys[best])


def _head_off(view, quarry):
    """A move that closes on a cell while keeping to the goal's side of it."""
    if view.robot in view.options:
        return view.robot
    to_quarry, to_goal = ticks_to(view, quarry), ticks_to(view, view.goal)
    lead = to_goal[quarry[::-1]] - to_goal[view.position[::-1]]
    cost = to_quarry + (0.5 if lead > 1 else 1.5) * to_goal
    return min(view.options, key=lambda cell: (cost[cell[::-1]], view.rng.random()))


class Bull:
    """Lines up on a nearby robot, paws the ground for a move, then charges blindly for four or until it hits a wall."""

    def __init__(self):
        self.line, self.left = (0, 0), 0

    def __call__(self, view):
        if view.robot in view.options:
            return view.robot
        if self.left and (ahead := _add(view.position, self.line)) in view.options:
            self.left -= 1
            return ahead
        self.left = 0
        dx, dy = _shift(view.position, view.robot)
        if 3 <= max(abs(dx), abs(dy)) <= 7 and (dx * dy == 0 or abs(dx) == abs(dy)):
            self.line, self.left = _shift(view.position, toward(view, view.robot)), 4
            return view.position
        return _head_off(view, view.robot)


class Gargoyle:
    """Turns to stone while the robot walks towards it, and steals round it when the robot turns away or stops."""

    def __init__(self):
        self.last = None

    def __call__(self, view):
        heading, self.last = _shift(self.last or view.robot, view.robot), view.robot
        bearing = _shift(view.robot, view.position)
        watched = _dot(heading, bearing) > 0.75 * math.hypot(*heading) * math.hypot(*bearing)
        return toward(view, view.position) if watched else _head_off(view, view.robot)


class Owl:
    """Hears only the robot's rough range and bearing, and heads off the cell that best fits all that it has heard."""

    def __init__(self):
        self.belief = None

    def __call__(self, view):
        free, mine = view.grid.free, ticks_to(view, view.position)
        height, width = free.shape
        padded = np.pad(free / free.sum() if self.belief is None else self.belief, 1)
        spread = sum(padded[y : y + height, x : x + width] for y in range(3) for x in range(3))
        heard = mine[view.robot[::-1]] + view.rng.normal(0, 0.7)
        dx, dy = _shift(view.position, view.robot)
        ys, xs = np.indices(free.shape)
        off = np.arctan2(ys - view.position[1], xs - view.position[0]) - view.rng.normal(math.atan2(dy, dx), 0.4)
        belief = (spread + 1e-6) * free * np.exp(6 * np.cos(off)) / (1 + (mine - heard) ** 2) ** 2
        self.belief = belief / belief.sum()
        return _head_off(view, view.grid.cell_at(self.belief.argmax()))


class Constrictor:
    """Takes from the robot the ground that it only just reaches first, above all near it and near the goal."""

    def __init__(self):
        self.worth = None

    def __call__(self, view):
        if view.robot in view.options:
            return view.robot
        if self.worth is None:
            self.worth = view.grid.free / (3.0 + ticks_to(view, view.goal))
        mine, theirs = ticks_to(view, view.position), ticks_to(view, view.robot)
        contested = self.worth * (theirs <= mine) * np.exp(-np.abs(mine - theirs) / 2 - theirs / 4)
        return toward(view, view.grid.cell_at(contested.argmax()) if contested.any() else view.robot)


class Wolf:
    """Hunts in a pack: the nearest drives the robot while the others go round to its far side, as a loner does too."""

    game, pack = None, None  # the wolves of one game know each other by its generator

    def __call__(self, view):
        if Wolf.game is not view.rng:
            Wolf.game, Wolf.pack = view.rng, {}
        Wolf.pack[self] = view.position
        theirs = ticks_to(view, view.robot)
        driver = min(Wolf.pack, key=lambda wolf: theirs[Wolf.pack[wolf][::-1]])
        gap = int(theirs[view.position[::-1]])
        if gap <= 2 or (driver is self and len(Wolf.pack) > 1):
            return toward(view, view.robot)
        away = _shift(view.robot, view.goal) if driver is self else _shift(Wolf.pack[driver], view.robot)
        scale = min(gap - 2, 6) / max(math.hypot(*away), 1)
        return toward(view, _nearest_free(view, _add(view.robot, (away[0] * scale, away[1] * scale))))


class Bookmaker:
    """Counts which step the robot takes with a hunter on each side of it, and bets on the habits that it finds."""

    def __init__(self):
        self.habits, self.last = defaultdict(Counter), None

    def __call__(self, view):
        side = tuple(np.sign(_shift(view.robot, view.position)).tolist())
        if self.last:
            self.habits[self.last[0]][_shift(self.last[1], view.robot)] += 1
        self.last = side, view.robot
        steps = list(self.habits[side].elements())
        if not steps:
            return toward(view, view.robot)
        place = view.robot
        for _ in range(min(int(math.dist(view.position, view.robot)) - 1, 5)):
            if (after := _add(place, steps[view.rng.integers(len(steps))])) in view.grid.options(place):
                place = after
        return toward(view, place)


class Spider:
    """Spins threads round the goal, and rushes out for a while whenever the robot treads on or beside one."""

    def __init__(self):
        self.web, self.anchor, self.alarm = set(), None, 0

    def __call__(self, view):
        if touched := self.web.intersection(view.grid.options(view.robot)):
            self.web -= touched
            self.alarm = 9
        if self.alarm:
            self.alarm -= 1
            return toward(view, view.robot)
        self.web.add(view.position)
        if self.anchor in (None, view.position):
            to_goal = ticks_to(view, view.goal)
            self.anchor = view.grid.cell_at(view.rng.choice(np.flatnonzero(to_goal <= 7)))
        return toward(view, self.anchor)


class Possum:
    """Comes close, then makes a show of fleeing towards the goal, and wheels round at a moment of its own choosing."""

    def __init__(self):
        self.fleeing, self.biting = 0, 0

    def __call__(self, view):
        if view.robot in view.options:
            return view.robot
        theirs = ticks_to(view, view.robot)
        if not self.fleeing and not self.biting and theirs[view.position[::-1]] <= 5:
            self.fleeing, self.biting = view.rng.integers(2, 8), view.rng.integers(4, 10)
        if self.fleeing:
            self.fleeing -= 1
            to_goal = ticks_to(view, view.goal)
            return min(view.options, key=lambda cell: 2 * int(to_goal[cell[::-1]]) - int(theirs[cell[::-1]]))
        if not self.biting:
            return _head_off(view, view.robot)
        self.biting -= 1
        return toward(view, view.robot)


class Comet:
    """Is pulled by both robot and goal and keeps its momentum, so it swings wide, overshoots and bounces off walls."""

    def __init__(self):
        self.velocity = np.zeros(2)

    def __call__(self, view):
        if view.robot in view.options:
            return view.robot
        pull = np.array(_shift(view.position, _head_off(view, view.robot)))
        self.velocity = 0.8 * self.velocity + 0.3 * pull
        drift = np.rint(self.velocity / max(np.abs(self.velocity).max(), 0.5)).astype(int).tolist()
        if (ahead := _add(view.position, drift)) in view.options:
            return ahead
        self.velocity *= -0.3
        return _add(view.position, pull.tolist())


class Bailiff:
    """Runs up a debt for each step that the robot gains, leaves the goal's flank to collect, relents if it yields."""

    def __init__(self):
        self.debt, self.left, self.collecting = 0.0, None, False

    def __call__(self, view):
        route = robots_route(view)
        gained, self.left = (self.left or len(route)) - len(route), len(route)
        self.debt = max(self.debt + (gained if gained > 0 else 3 * gained - 1) - 1.5 * self.collecting, 0)
        self.collecting = self.debt > (0 if self.collecting else 6)
        if self.collecting or not route:
            return toward(view, view.robot)
        trip = _shift(view.robot, view.goal)
        return toward(view, _nearest_free(view, _add(view.goal, (-trip[1] / 4, trip[0] / 4))))


ROGUES = (Bull, Gargoyle, Owl, Constrictor, Wolf, Bookmaker, Spider, Possum, Comet, Bailiff)

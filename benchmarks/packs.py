"""Opponents that work together. The navigator is tuned on `SPARRING_PACKS`, and never on `HELD_OUT_PACKS`."""

import math

import numpy as np

from benchmarks.strangers import robots_route, ticks_to, toward


class Pack:
    """One object plays every member. Each knows where the others were when they last moved."""

    def __init__(self, starts):
        self.members = list(starts)

    def __call__(self, view):
        me = self.members.index(view.position)
        mates = self.members[:me] + self.members[me + 1 :]
        self.members[me] = view.robot if view.robot in view.options else self.move(view, me, mates)
        return self.members[me]

    def rank(self, view, me, cell):
        """0 for the member that is nearest to a cell, 1 for the next, and so on."""
        ticks = ticks_to(view, cell)
        return sorted(range(len(self.members)), key=lambda i: ticks[self.members[i][::-1]]).index(me)


def _robots_ground(view, mates):
    """For each of a member's options, the cells that the robot would then reach before anyone."""
    robots = ticks_to(view, view.robot)
    theirs = np.min([np.full_like(robots, 10**6), *(ticks_to(view, mate) for mate in mates)], axis=0)
    return {cell: robots < np.minimum(theirs, ticks_to(view, cell)) for cell in view.options}


class Smotherers(Pack):
    """Each takes away as much of the robot's ground as the others have left it."""

    def move(self, view, me, mates):
        ground, ticks = _robots_ground(view, mates), ticks_to(view, view.robot)
        return min(view.options, key=lambda cell: (ground[cell].sum() + 3 * ticks[cell[::-1]], view.rng.random()))


class Defenders(Pack):
    """The one nearest to the goal keeps to the middle of the robot's route, and the rest chase."""

    def move(self, view, me, mates):
        route = robots_route(view)
        return toward(view, view.robot if self.rank(view, me, view.goal) else route[len(route) // 2])


class Ring(Pack):
    """They make for points spread round the robot, which draw in as they get near."""

    def move(self, view, me, mates):
        (x, y), (goal_x, goal_y) = view.robot, view.goal
        angle = math.atan2(goal_y - y, goal_x - x) + math.tau * me / len(self.members)
        radius = 0.5 * math.dist(view.position, view.robot)
        rows, columns = np.nonzero(view.grid.free)
        i = np.hypot(columns - x - radius * math.cos(angle), rows - y - radius * math.sin(angle)).argmin()
        return toward(view, (int(columns[i]), int(rows[i])))


class Fan(Pack):
    """The nearest chases. Each of the others comes at the robot by a way that keeps off its mates'."""

    def move(self, view, me, mates):
        robots = ticks_to(view, view.robot)
        around = [(int(x), int(y)) for y, x in np.argwhere(robots == min(4, robots[view.position[::-1]] // 2))]
        if not self.rank(view, me, view.robot) or not around:
            return toward(view, view.robot)
        mine, theirs = ticks_to(view, view.position), np.min([ticks_to(view, mate) for mate in mates], axis=0)
        return toward(view, min(around, key=lambda cell: mine[cell[::-1]] - 2 * theirs[cell[::-1]]))


class Cordon(Pack):
    """Each keeps the robot's ground as far from the goal as it can, and otherwise closes in."""

    def move(self, view, me, mates):
        ground, to_goal, ticks = _robots_ground(view, mates), ticks_to(view, view.goal), ticks_to(view, view.robot)
        return min(view.options, key=lambda cell: (ticks[cell[::-1]] - 2 * to_goal[ground[cell]].min(), cell))


class Beaters(Pack):
    """The nearest drives the robot on. The others wait along its route, and spring from four moves."""

    def move(self, view, me, mates):
        rank, route = self.rank(view, me, view.robot), robots_route(view)
        springs = ticks_to(view, view.robot)[view.position[::-1]] <= 4
        return toward(view, view.robot if springs else route[min(5 * rank, len(route) - 1)])


class Relay(Pack):
    """The nearest chases, and the others make for where the robot will be if it flees from that one."""

    def move(self, view, me, mates):
        robots, cell = ticks_to(view, view.robot), view.robot
        from_chaser = ticks_to(view, min(self.members, key=lambda member: robots[member[::-1]]))
        for _ in range(min(robots[view.position[::-1]] // 2, 8) if self.rank(view, me, view.robot) else 0):
            cell = max(view.grid.options(cell), key=lambda option: from_chaser[option[::-1]])
        return toward(view, cell)


SPARRING_PACKS = (Smotherers, Defenders, Ring)
HELD_OUT_PACKS = (Fan, Cordon, Beaters, Relay)

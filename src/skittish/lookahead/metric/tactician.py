"""Steers a real base among opponents: metres and seconds in, a path out."""

import cmath
import math
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from skittish._random import Purpose, new_stream
from skittish.drives.danger import Budget, danger
from skittish.dynamics.chassis import STILL, Chassis, Velocity
from skittish.lookahead.metric.habits import BODY
from skittish.lookahead.metric.imagination import PLAN, PUPPET, STEPS, Motion, Scene
from skittish.lookahead.metric.search import improve
from skittish.lookahead.metric.tracks import TRACK, Places, learn, match
from skittish.lookahead.metric.ways import lead_to, new_ways, onto_map, renew
from skittish.world.chart import Chart
from skittish.world.grid import Point

_STRIDE, _SHORTEST_STRIDE = 0.6, 0.25  # of an imagined step: in contact distances at top speed, and in seconds
_SPACING = 2.5  # contact distances between hubs
_CAST = 8  # the nearest opponents, which are imagined
_UNLIKELY = 0.03  # a habit with less weight is not
_HASTE, _MOST_HASTE = 0.003, 0.04  # see Scene
_PATIENCE = 40  # steps without getting nearer to the goal, after which haste has doubled
_SHARE, _LEAST_WORK = 0.2, 5_000  # of a tick's budget for one call, as several fall in a tick
_SECONDS_PER_WORK = 30e-9  # for keeping to a deadline


class Sighting(NamedTuple):
    """A point in metres from the map's bottom-left corner, and the free cell from which its ways are counted."""

    point: Point
    cell: int  # a flat index


class Manoeuvre(NamedTuple):
    path: NDArray[np.float64]  # [n, 2] in metres, to stop at the end of; empty to stop at once
    danger: float
    mode: str


class Tactician:
    """Tracks the opponents, and keeps a plan that fares well against what they seem to be up to.

    Args:
        chart: The cells on whose centres the base fits. It may change at any time.
        size: Of a cell, in metres.
        contact: The metres between the base's centre and an opponent's at which they touch.
        deadline: Seconds that a call should take at most.
    """

    def __init__(
        self, chart: Chart, size: float, chassis: Chassis, contact: float, seed: int, budget: Budget, deadline: float
    ) -> None:
        self._chart, self._size, self._budget, self._most_work = chart, size, budget, deadline / _SECONDS_PER_WORK
        self._speed, self._contact = chassis.max_speed / size, contact / size
        self._chassis = chassis._replace(max_speed=self._speed, max_acceleration=chassis.max_acceleration / size)
        self._stride = max(_STRIDE * self._contact / self._speed, _SHORTEST_STRIDE)
        self._ways = new_ways(chart.exits, chart.width, max(_SPACING * self._contact, 1.5))
        self._tracks, self._plans = np.zeros(0, TRACK), np.zeros(2, PLAN)
        self._stream = new_stream(seed, Purpose.NAVIGATOR)
        self._goal: Sighting | None = None
        self._charted, self._led, self._time = chart.version, -1, 0.0  # versions of the chart, and seconds
        self._nearest, self._boredom = math.inf, 0.0
        # Load the kernels now, so that no call waits for them.
        lead_to(self._ways, 0j)
        self._watch(0.0, Motion(0j, 0.0, STILL), [])
        improve(self._ways, self._scene(0.0, Motion(0j, 0.0, STILL), None), self._plans, 0.0, 0, self._stream)

    def steer(
        self,
        now: float,
        base: Sighting,
        heading: float,
        velocity: Velocity,
        goal: Sighting | None,
        opponents: list[Sighting],
        seen: float,
    ) -> Manoeuvre | None:
        """What to do about the opponents, which were sighted at the time `seen`. None if there are none to heed."""
        if not opponents and not len(self._tracks):
            return None
        renew(self._ways, changed=self._charted != self._chart.version)
        at, centre = complex(self._places([base.point])[0]), complex(self._centres(base.cell))
        at = onto_map(self._ways, at) if max(abs((at - centre).real), abs((at - centre).imag)) < 0.5 else centre
        start = Motion(at, -heading, (velocity[0] / self._size, -velocity[1] / self._size, -velocity[2]))
        elapsed, self._time, self._charted = abs(now - self._time), now, self._chart.version
        self._watch(seen, start, opponents)
        if not len(self._tracks):
            return None

        scene = self._scene(now, start, goal if self._head_for(goal, base.cell, at, elapsed) else None)
        speeds = np.maximum(self._tracks["speed"], self._speed)
        level = danger(((self._tracks["gap"] - self._contact) / (speeds * self._stride)).tolist())
        work = max(min(_SHARE * self._budget(level), self._most_work), _LEAST_WORK)
        improve(self._ways, scene, self._plans, elapsed, int(work), self._stream)
        return Manoeuvre(self._path(scene), level, self._describe(scene))

    def _watch(self, seen: float, base: Motion, opponents: list[Sighting]) -> None:
        places, footings = self._places([o.point for o in opponents]), self._centres([o.cell for o in opponents])
        self._tracks, owners = match(self._tracks, seen, places, 2 * self._contact)
        motion = complex(*base.velocity[:2]) * cmath.rect(1, base.heading)
        learn(self._ways, self._tracks, owners, seen, places, footings, base.at, motion, self._speed)

    def _head_for(self, goal: Sighting | None, cell: int, at: complex, elapsed: float) -> bool:
        """Whether there is a way to the goal. Boredom grows for as long as the base is no nearer than it has been."""
        if goal != self._goal:
            self._goal, self._led, self._nearest, self._boredom = goal, -1, math.inf, 0.0
        if goal is None:
            return False
        source = complex(self._centres(goal.cell))
        if self._led != self._chart.version:
            self._led = self._chart.version
            lead_to(self._ways, source)
        if (left := abs(source - at) + float(self._ways.to_goal[cell])) == math.inf:
            return False
        steps = min(elapsed / self._stride, 2)
        self._boredom = max(self._boredom + (steps if left >= self._nearest else -2 * steps) / _PATIENCE, 0.0)
        self._nearest = min(self._nearest, left)
        return True

    def _scene(self, now: float, start: Motion, goal: Sighting | None) -> Scene:
        tracks = self._tracks[self._tracks["gap"].argsort(kind="stable")[:_CAST]]
        # A pack can catch the robot only once, so those that are close together share their weight.
        crowd = np.exp(-((abs(tracks["at"] - tracks["at"][:, None]) / (2 * self._contact)) ** 2)).sum(axis=1)
        who, habit = np.nonzero(tracks["belief"] >= _UNLIKELY)
        cast, tracks = np.zeros(len(who), PUPPET), tracks[who]
        for name, _ in BODY:
            cast[name] = tracks[name]
        cast["at"] += tracks["velocity"] * (now - tracks["seen"])
        cast["habit"], cast["weight"] = habit, tracks["belief"][np.arange(len(who)), habit] / crowd[who]
        haste = min(_HASTE * (1 + self._boredom**2), _MOST_HASTE)
        bound, place = goal is not None, -1 + 0j if goal is None else complex(self._places([goal.point])[0])
        return Scene(self._chassis, start, bound, place, self._contact, self._stride, haste, cast, cast.copy())

    def _path(self, scene: Scene) -> NDArray[np.float64]:
        steps, moving = self._plans[0]["steps"], self._plans[0]["moving"]
        trail = self._plans[0]["trail"][: min(steps, moving) + 1 if moving else 0]
        if steps < STEPS <= moving:
            trail = np.append(trail[:-1], scene.goal)
        return np.column_stack(((trail.real + 0.5) * self._size, (self._chart.height - 0.5 - trail.imag) * self._size))

    def _describe(self, scene: Scene) -> str:
        plan = self._plans[0]
        if not scene.bound:
            return "no-route" if self._goal is not None else "evade" if plan["legs"] else "survive"
        return "freeze" if not plan["moving"] else "evade" if plan["legs"] else "travel"

    def _places(self, points: ArrayLike) -> Places:
        x, y = np.reshape(points, (-1, 2)).T / self._size
        return np.asarray(x - 0.5 + (self._chart.height - 0.5 - y) * 1j)

    def _centres(self, cells: ArrayLike) -> Places:
        y, x = np.divmod(cells, self._chart.width)
        return np.asarray(x + y * 1j)

"""Where a robot on wheels goes when it has no goal."""

import math
from collections.abc import Sequence

import numpy as np

from skittish.drives.boredom import NEVER
from skittish.driving.routing.costs import NO_WAY, CostToWaypoint
from skittish.driving.routing.coverage import CELL, LONG_AGO, Coverage
from skittish.driving.routing.guidance import Guidance
from skittish.driving.routing.settings import SearchSettings
from skittish.driving.routing.terrain import Terrain
from skittish.driving.routing.tours import Ranges, TourPlanner, Way
from skittish.driving.routing.trips import Trip
from skittish.errors import check_count
from skittish.world.raster import Points


class Search:
    """Explores what is unknown, then patrols what has not been seen for longest.

    Like `Explorer`, it plans a *tour* past what is of interest nearby or, failing that, a *trip* to the nearest such
    place. It keeps to a plan for as long as nothing new is seen, and so cannot dither.
    """

    def __init__(self, terrain: Terrain, coverage: Coverage, settings: SearchSettings) -> None:
        check_count("a search's lead", settings.lead, 1)
        check_count("a search's work", settings.work, 1)
        self._terrain, self._coverage, self._settings = terrain, coverage, settings
        self._tours, self._costs = TourPlanner(terrain, settings), CostToWaypoint(terrain)
        self._ranges, self._tolls = Ranges(0.0, 0.0), terrain.tolls
        self._looked_from, self._heading = complex(math.inf), 0j
        self._news = coverage.news  # when it last planned
        self.drop()

    @property
    def claim(self) -> Way:
        """The waypoints whose views teammates should leave to it."""
        return self._way[: self._settings.claim] + ([] if self._trip is None else self._way[-1:])

    def drop(self) -> None:
        """Forget the plan."""
        self._way: Way = []  # the waypoints that are left
        self._trip: Trip | None = None
        self._checked = -math.inf
        self._anchor, self._anchored = complex(math.inf), 0.0  # where it has been lingering, and since when
        self._end: complex | None = None

    def join(self, other: "Search") -> None:
        """From now on, have one memory with another."""
        if self._coverage is not other._coverage:
            other._coverage.absorb(self._coverage)
            self._coverage, self._news = other._coverage, other._coverage.news
            self.drop()

    def way_from(self, at: complex) -> Points:
        """By the shortest way to the waypoint that it aims at, and then from each to the next."""
        field, target = self._costs.field, self._costs.target
        if field is None or target not in self._way:
            return NO_WAY
        return np.append(field.way_from(at), self._way[self._way.index(target) :])

    def _watch(self, at: complex, ranges: Ranges, others: Sequence[Way]) -> None:
        boredom = self._coverage.boredom
        if self._tolls is not self._terrain.tolls:  # the map has another frame, in which a trip's cells mean nothing
            self._coverage.follow(self._terrain.floor)
            self._tolls, self._trip, self._checked = self._terrain.tolls, None, -math.inf
        if ranges.lidar_range > 0 >= self._ranges.lidar_range:
            boredom.stale = NEVER
        elif not (ranges.lidar_range or others):  # there is no unknown ground to be had
            boredom.stale = max(boredom.stale, LONG_AGO)
        self._ranges = ranges
        if (moved := abs(at - self._looked_from)) > max(ranges.sight * self._settings.glance, CELL / 2):
            self._heading = (at - self._looked_from) / moved if moved < math.inf else 0j
            self._look(at)

    def guide(self, now: float, at: complex, ranges: Ranges, others: Sequence[Way]) -> Guidance:
        """`others` are teammates' claims, each from where it stands."""
        settings = self._settings
        self._watch(at, ranges, others)
        if not self._way or abs(at - self._anchor) > settings.lingering or now < self._anchored:
            self._anchor, self._anchored = at, now
        if self._trip is not None and self._trip.way is None:
            self._seek(others)
        elif not 0 <= now - self._checked < settings.interval:
            self._checked = now
            self._reconsider(now, at, others)
        mode = "search" if self._coverage.boredom.stale == NEVER else "patrol"
        target = self._aim(at)
        field = None if target is None else self._costs.follow(now, at, target)
        return Guidance(mode) if field is None else Guidance(mode, field.raster, target, halts=False)

    def _look(self, at: complex) -> None:
        self._coverage.look(self._terrain, at, self._ranges.sight)
        self._looked_from = at

    def _reconsider(self, now: float, at: complex, others: Sequence[Way]) -> None:
        coverage, settings = self._coverage, self._settings
        self._tours.survey(coverage, at, self._ranges)
        self._look(at)
        news, self._news = self._news, coverage.news
        rewarded = news != coverage.news
        if (coverage.news.discovered - news.discovered) * CELL**2 > settings.fresh_ground:
            coverage.boredom.stale = NEVER
        stalled, misled = now - self._anchored > settings.patience, not (self._way or rewarded or self._end is None)
        if self._end is not None and (stalled or (misled and self._trip is not None)):
            for place in [*self._way[: settings.lead], self._end]:
                coverage.give_up(place, settings.lingering)
            self._way, self._end = [], None
        on_course = self._way and self._costs.field is not None and abs(at - self._way[0]) < settings.astray
        if on_course and not rewarded:
            return
        if not misled and (tour := self._tours.plan(self._heading, self._way, others)):
            self._way, self._end, self._trip = tour, tour[-1], None
        elif not (on_course and self._trip is not None and self._trip.is_worthwhile()):
            self._trip, self._end = Trip(self._terrain, coverage, at, self._ranges, settings), None
            self._seek(others)

    def _seek(self, others: Sequence[Way]) -> None:
        assert self._trip is not None
        self._trip.seek(others)
        if self._trip.way is not None:
            self._way = self._trip.way
            self._end = self._way[-1] if self._way else None

    def _aim(self, at: complex) -> complex | None:
        """Drop the waypoints that are passed, and pick one a little ahead, but not beyond where the way turns back."""
        way, settings = self._way, self._settings
        while way:
            away, ahead = [abs(place - at) for place in way[: settings.lead]], 0
            while ahead + 1 < len(away) and away[ahead + 1] > away[ahead] + 0.3 * abs(way[ahead + 1] - way[ahead]):
                ahead += 1
            if away[0] > settings.there and not (ahead and away[1] < abs(way[1] - way[0])):
                return way[ahead]
            del way[0]
            if not way:
                self._checked = -math.inf
        return None

"""Where a robot goes when it has no goal."""

from collections.abc import Sequence

import numpy as np

from skittish.drives.boredom import NEVER, Boredom
from skittish.exploration.beam import best_path
from skittish.exploration.frustration import Frustration
from skittish.exploration.settings import ExplorerSettings
from skittish.exploration.survey import Knowledge, concede, survey
from skittish.exploration.trips import Wavefront
from skittish.exploration.window import MAX_REACH, RADIUS
from skittish.exploration.workspace import workspace
from skittish.world.chart import Chart, Indices
from skittish.world.moves import MOVE_BY_SHIFT, Cell, Exits
from skittish.world.occupancy import UNKNOWN
from skittish.world.routes import Path
from skittish.world.sight import visible_cells

ASSUMED_SIGHT = 3  # how closely a robot that sees everything inspects its map
_MOVE_BY_SHIFT = np.array([[MOVE_BY_SHIFT[dx, dy] for dy in (0, 1, -1)] for dx in (0, 1, -1)], np.uint8)
_NO_PATH: Path = np.empty(0, np.int32)


class Explorer:
    """Searches what has never been seen, then patrols what has not been seen for longest.

    Attributes:
        mode: `search` or `patrol`.
        boredom: From 0, when the plan sees something interesting at every step, to 1, when nothing is near.
        work: What the last plan cost, in imagined moves.
        teammates: The paths that other robots mean to take, each from where it stands.
    """

    settings = ExplorerSettings()

    def __init__(self, chart: Chart, sight: int | None, seed: int, patrol: str = "steady") -> None:
        self.mode, self.boredom, self.work = "search", 0.0, 0
        self.teammates: Sequence[Path] = ()
        self._chart, self._sight = chart, sight or ASSUMED_SIGHT
        self._memory = Boredom(chart.exits.size, patrol, seed)
        self._wavefront = Wavefront(chart)
        self._frustration = Frustration(chart, self.settings.shunning)
        self._path = self._trip = _NO_PATH
        self._patience = self.settings.patience
        self._planned_at = self._memory.now
        self._expectant = False  # whether the last plan was to see something at its first step
        self._hopeful = False  # unknown cells are worth a visit only if something reports what is there
        # Compile now what a tick might need.
        self._imagine([0])
        concede(workspace(self._sight).window, 0, chart.width, _NO_PATH)
        self._look_ahead(0)

    def saw(self, free: Indices, blocked: Indices) -> None:
        """Take note of cells that have been seen, once the chart has."""
        self._memory.dull(np.concatenate((free, blocked)))
        self._hopeful = self._chart.hopeful

    def plan(self, cell: int, hazards: Sequence[Cell] = ()) -> Path:
        """The cells to visit, from `cell` on. The first move is legal; with no move, there is nowhere to go.

        Evading `hazards` is the caller's job. They matter here only if they keep the robot from following its plans.
        """
        memory = self._memory
        if memory.now == self._planned_at:  # nobody reports what the robot sees
            memory.dull(self._imagine([cell, *(int(path[0]) for path in self.teammates)]))
        rewarded, diverted = memory.discovered > self._planned_at, cell not in self._path[1:2]
        misled = self._expectant and not diverted  # unless it was rewarded, the sensor sees less than was assumed
        self._patience = self.settings.patience if rewarded else 0 if misled else self._patience - 1
        self._frustration.note(hazards, diverted, rewarded)
        self._planned_at, self.work = memory.now, 0
        with self._frustration.fenced_off():
            path = self._look_ahead(cell) if self._patience > 0 else _NO_PATH
            if len(path) < 2:
                path = self._trip = self._travel(cell)
        self.mode = "search" if memory.stale == NEVER else "patrol"
        self._path = path
        return path

    @property
    def _prospects(self) -> Exits:
        return self._chart.prospects if self._hopeful else self._chart.exits

    def _imagine(self, cells: list[int]) -> Indices:
        chart = self._chart
        views = [visible_cells(chart.occupancy, (at % chart.width, at // chart.width), self._sight) for at in cells]
        return np.concatenate(views, dtype=np.int64)

    def _look_ahead(self, cell: int) -> Path:
        chart, memory = self._chart, self._memory
        window, notes, beam = workspace(self._sight)
        rating, outlook = self.settings.rating, self.settings.outlook
        maps = chart.occupancy, chart.exits, self._prospects, self._hopeful
        survey(window, Knowledge(*maps, memory.last_seen, memory.now, memory.stale), rating, notes, cell)
        for other in self.teammates:
            concede(window, cell, chart.width, other)
        path, worth = np.empty(RADIUS, np.int32), np.zeros(RADIUS)
        length, self.work = best_path(window, beam, outlook, cell, chart.width, self._path, path, worth)
        open_ground = rating.interest * (2 * window.reach + 1) * outlook.discount / (1 - outlook.discount)
        self.boredom = max(1 - float(worth[length - 1]) / open_ground, 0.0)
        self._expectant = bool(worth[1])
        return path[:length]

    def _travel(self, cell: int) -> Path:
        """The rest of the trip under way, if the robot is still on it and it is still worth making; or a new one."""
        chart, memory, rest = self._chart, self._memory, self._trip[1:]
        if len(rest) > 1 and rest[0] == cell and memory.interesting(rest[-1:]).all() and self._is_open(rest):
            here, onward = ((at % chart.width, at // chart.width) for at in rest[:2].tolist())
            if onward in chart.options(here):
                return rest
            if chart.occupancy.flat[rest[1]] == UNKNOWN:  # the sensor misses it even from next door, so give up
                memory.last_seen[rest[-1]] = memory.now
        return self._new_trip(cell)

    def _is_open(self, path: Path) -> bool:
        """Whether every move of a path may still be planned."""
        width = self._chart.width
        moves = _MOVE_BY_SHIFT[np.diff(path % width), np.diff(path // width)]
        return bool((self._prospects[path[:-1]] >> moves & 1).all())

    def _new_trip(self, cell: int) -> Path:
        """The way to the nearest interesting cell, leaving to teammates what lies where they are going."""
        memory, rings = self._memory, []
        memory.last_seen[cell] = memory.now  # even if no sensor ever reports it
        for ring in self._wavefront.rings(self._prospects, cell):
            rings.append(ring)
            self.work += len(ring)
            if len(targets := self._untaken(ring[memory.interesting(ring)])):
                return self._wavefront.path_to(int(targets[0]))
        reachable = np.concatenate(rings)
        dull = reachable[~memory.interesting(reachable)]
        if memory.stale != NEVER or len(dull) == len(reachable):  # until a search is over, it helps teammates instead
            memory.renew(dull, in_team=bool(self.teammates))
        targets = reachable[memory.interesting(reachable)]
        targets = np.concatenate((self._untaken(targets), targets))
        return self._wavefront.path_to(int(targets[0])) if len(targets) else np.array([cell], np.int32)

    def _untaken(self, cells: Indices) -> Indices:
        width = self._chart.width
        for path in self.teammates:
            y, x = divmod(int(path[-1]), width)
            cells = cells[np.hypot(cells % width - x, cells // width - y) > 2 * min(self._sight, MAX_REACH)]
        return cells

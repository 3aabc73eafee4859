"""Scenario files in cells."""

from pathlib import Path
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import BeforeValidator, Field, FiniteFloat

from skittish.dynamics.itinerary import Itinerary
from skittish.errors import SkittishError
from skittish.formats.documents import Document, Key, Keyword, Source, tidy
from skittish.formats.layout import Layout
from skittish.formats.scenarios.entries import Items, MapEntry, Position, Positions, open_map
from skittish.simulation.scenario import OPPONENT_RADIUS, Collapse, Obstacle, Opponent, Scenario
from skittish.world.fields import FAR, tick_field
from skittish.world.grid import Point, tuples_at
from skittish.world.moves import Cell

MAX_COLLAPSES = 1024
MAX_COLLAPSING_CELLS = 2**20  # in all


class _Obstacle(Document):
    at: Position
    speed: float = 1.0
    waypoints: Positions = ()


class _Opponent(_Obstacle):
    kind: Keyword
    radius: int | None = None


class _Collapse(Document):
    tick: int
    cells: Positions = ()
    box: tuple[Position, Position] | None = None


def _everywhere_as_none(given: Any) -> Any:
    return None if isinstance(given, str) and tidy(given) == "everywhere" else given or ()


class _ScenarioFile(Document):
    map: MapEntry
    name: str | None = None
    units: Annotated[Literal["cells", "metres"], BeforeValidator(tidy)] = "cells"
    radius: Annotated[FiniteFloat, Field(ge=0)] = 0.0
    opponent_radius: Annotated[FiniteFloat, Field(ge=0)] = OPPONENT_RADIUS
    cell_size: Annotated[FiniteFloat, Field(gt=0)] | None = None
    neighbours: int = 8
    start: Position | None = None
    goal: Position | None = None
    goals: Annotated[Positions | None, BeforeValidator(_everywhere_as_none)] = ()
    visit: Keyword = "all"
    teammates: Positions = ()
    opponents: Annotated[tuple[_Opponent, ...], Items] = ()
    obstacles: Annotated[tuple[_Obstacle, ...], Items] = ()
    collapses: Annotated[tuple[_Collapse, ...], Field(max_length=MAX_COLLAPSES), Items] = ()
    sight: int | None = None
    mapped: bool = True
    hidden: bool = False
    limit: int | None = None
    work_per_tick: int | None = None


def read_cells(path: Path, source: Source) -> tuple[Scenario, Layout]:
    """The scenario, and the layout that places further positions in the file's own units."""
    builder = _Builder(path, source)
    return builder.scenario(), builder.layout


class _Builder:
    """Turns a file's entries into a Scenario's, blaming the right line for any that is refused."""

    def __init__(self, path: Path, source: Source) -> None:
        self.path, self.source, self.file = path, source, source.validate(_ScenarioFile)
        settings = self.file.model_dump(include={"radius", "cell_size", "neighbours"})
        self.layout = Layout(open_map(self.file.map, path, source), metres=self.file.units == "metres", **settings)
        self.collapsing = 0

    def scenario(self) -> Scenario:
        file = self.file
        with self.source.at("start"):
            start = self.layout.start(file.start)
        with self.source.at("goal"):
            erased = file.goal is None and ("goal" in file.model_fields_set or file.goals != ())
            goal = None if erased else self.layout.goal(file.goal)
        goals = [self._cell(each, "goals", i) for i, each in enumerate(file.goals or ())]
        with self.source.at("visit"):
            visit = Itinerary(goals, file.visit.replace("_", "-")).visit
        return Scenario(
            self.layout.grid,
            start,
            goal,
            [self._opponent(each, i) for i, each in enumerate(file.opponents)],
            goals=self._everywhere(start) if file.goals is None else goals,
            visit=visit,
            obstacles=[self._obstacle(each, "obstacles", i) for i, each in enumerate(file.obstacles)],
            collapses=[self._collapse(each, i) for i, each in enumerate(file.collapses)],
            teammates=[self._cell(each, "teammates", i) for i, each in enumerate(file.teammates)],
            name=file.name or self.path.stem,
            **file.model_dump(
                include={"radius", "opponent_radius", "sight", "mapped", "hidden", "limit", "work_per_tick"}
            ),
        )

    def _everywhere(self, start: Cell) -> list[Cell]:
        grid = self.layout.grid
        ticks = tick_field(grid.exits, grid.width, grid.index(start))
        return tuples_at(grid, np.flatnonzero((ticks > 0) & (ticks < FAR)))

    def _cell(self, position: Point, *keys: Key) -> Cell:
        with self.source.at(*keys):
            return self.layout.locate(position)

    def _obstacle(self, entry: _Obstacle, *keys: Key) -> Obstacle:
        waypoints = [self._cell(each, *keys, "waypoints", i) for i, each in enumerate(entry.waypoints)]
        return Obstacle(self._cell(entry.at, *keys, "at"), waypoints, entry.speed)

    def _opponent(self, entry: _Opponent, i: int) -> Opponent:
        mover = self._obstacle(entry, "opponents", i)
        return Opponent(entry.kind, mover.at, mover.speed, mover.waypoints, entry.radius)

    def _collapse(self, entry: _Collapse, i: int) -> Collapse:
        with self.source.at("collapses", i):
            if not entry.cells and not entry.box:
                raise SkittishError("a collapse needs `cells`, or a `box` of two opposite corners")
            cells = self.layout.cover(entry.cells, entry.box or ())
            self.collapsing += len(cells)
            if self.collapsing > MAX_COLLAPSING_CELLS:
                raise SkittishError(f"collapses may cover at most {MAX_COLLAPSING_CELLS:,} cells in all")
            return Collapse(entry.tick, tuples_at(self.layout.grid, cells))

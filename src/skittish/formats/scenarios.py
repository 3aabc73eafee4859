"""Scenario files: a map, and who stands where on it."""

import re
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, FiniteFloat

from skittish.errors import SkittishError
from skittish.formats.documents import Document, Key, Keyword, Source, tidy
from skittish.formats.files import PathLike, as_path, beside, naming, numbered
from skittish.formats.layout import Layout
from skittish.formats.letters import MapFile, parse_drawing
from skittish.formats.maps import YAML_SUFFIXES, read_map
from skittish.formats.ros import describes_ros_map
from skittish.simulation.scenario import Collapse, Obstacle, Opponent, Scenario
from skittish.world.generators import generate_map
from skittish.world.grid import Point
from skittish.world.moves import Cell

MAX_COLLAPSES = 1024
MAX_COLLAPSING_CELLS = 2**20  # in all

_DRAWING = re.compile(r"[.#?SGFH][.#?SGFH\s]+")


def _map_entry(given: Any) -> Any:
    # Without the bar, YAML joins the rows with spaces, and drops as comments those that begin with a wall.
    folded = isinstance(given, str) and "\n" not in given and " " in given and _DRAWING.fullmatch(given)
    if folded or not isinstance(given, str | dict):
        raise ValueError("expected a file's name, {kind: rooms, width: 40}, or `map: |` with rows of . and # below it")
    return given


def _pair(given: Any) -> Any:
    """Positions get typed as `[3, 4]`, `3, 4`, `(3, 4)` and `{x: 3, y: 4}`."""
    pair = given
    if isinstance(given, str):
        pair = given.strip("() ").split(",")
    elif isinstance(given, dict) and sorted(tidy(str(key)) for key in given) == ["x", "y"]:
        pair = [given[key] for key in sorted(given, key=tidy)]
    if not isinstance(pair, list) or len(pair) != 2 or any(isinstance(value, bool) for value in pair):
        raise ValueError(f"expected a position [x, y], not {given!r:.60}")
    return pair


Position = Annotated[tuple[FiniteFloat, FiniteFloat], BeforeValidator(_pair)]
Items = BeforeValidator(lambda given: [] if given is None else given)  # as when every item is commented out
Positions = Annotated[tuple[Position, ...], Items]


class GeneratedMap(Document):
    """The arguments of `generate_map`."""

    kind: Keyword
    width: int
    height: int | None = None
    seed: Annotated[int, Field(ge=0)] = 0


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


class _ScenarioFile(Document):
    map: Annotated[Annotated[str, Field(strict=True)] | GeneratedMap, BeforeValidator(_map_entry)]
    name: str | None = None
    units: Annotated[Literal["cells", "metres"], BeforeValidator(tidy)] = "cells"
    radius: Annotated[FiniteFloat, Field(ge=0)] = 0.0
    cell_size: Annotated[FiniteFloat, Field(gt=0)] | None = None
    neighbours: int = 8
    start: Position | None = None
    goal: Position | None = None
    teammates: Positions = ()
    opponents: Annotated[tuple[_Opponent, ...], Items] = ()
    obstacles: Annotated[tuple[_Obstacle, ...], Items] = ()
    collapses: Annotated[tuple[_Collapse, ...], Field(max_length=MAX_COLLAPSES), Items] = ()
    sight: int | None = None
    mapped: bool = True
    hidden: bool = False
    limit: int | None = None
    work_per_tick: int | None = None


def is_scenario(path: PathLike) -> bool:
    """Whether a file is for `load_scenario` rather than `load_map`. Both scenarios and ROS maps are YAML."""
    with naming(path := as_path(path)):
        return path.suffix.lower() in (*YAML_SUFFIXES, ".json") and not describes_ros_map(Source(path))


def load_scenario(path: PathLike) -> Scenario:
    """Read a scenario file. Paths in it are relative to it, and nothing in it can run code."""
    return read_scenario(path)[0]


def read_scenario(path: PathLike) -> tuple[Scenario, Layout]:
    """Like `load_scenario`, with the layout that places further positions in the file's own units."""
    with naming(path := as_path(path)):
        source = Source(path)
        if describes_ros_map(source):
            raise SkittishError(f"this is a ROS map, not a scenario; a scenario names it, as in `map: {path.name}`")
        builder = _Builder(path, source)
        return builder.scenario(), builder.layout


class _Builder:
    """Turns a file's entries into a Scenario's, blaming the right line for any that is refused."""

    def __init__(self, path: Path, source: Source) -> None:
        self.path, self.source, self.file = path, source, source.validate(_ScenarioFile)
        settings = self.file.model_dump(include={"radius", "cell_size", "neighbours"})
        self.layout = Layout(self._map(), metres=self.file.units == "metres", **settings)
        self.collapsing = 0

    def scenario(self) -> Scenario:
        file = self.file
        with self.source.at("start"):
            start = self.layout.start(file.start)
        with self.source.at("goal"):
            erased = file.goal is None and "goal" in file.model_fields_set
            goal = None if erased else self.layout.goal(file.goal)
        return Scenario(
            self.layout.grid,
            start,
            goal,
            [self._opponent(each, i) for i, each in enumerate(file.opponents)],
            obstacles=[self._obstacle(each, "obstacles", i) for i, each in enumerate(file.obstacles)],
            collapses=[self._collapse(each, i) for i, each in enumerate(file.collapses)],
            teammates=[self._cell(each, "teammates", i) for i, each in enumerate(file.teammates)],
            name=file.name or self.path.stem,
            **file.model_dump(include={"sight", "mapped", "hidden", "limit", "work_per_tick"}),
        )

    def _map(self) -> MapFile:
        given = self.file.map
        if isinstance(given, str) and ("\n" in given or _DRAWING.fullmatch(given)):
            return parse_drawing(numbered(given.split("\n"), self.source.line("map") + 1), self.path)
        with self.source.at("map"):
            if isinstance(given, GeneratedMap):
                return MapFile(generate_map(**given.model_dump()))
            return read_map(beside(self.path, given))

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
            return Collapse(entry.tick, [(x, y) for x, y in self.layout.grid.cells_at(cells).tolist()])

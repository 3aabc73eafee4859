"""Scenario files in metres."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any, Literal, get_type_hints

from pydantic import AfterValidator, BeforeValidator, Field, FiniteFloat, create_model

from skittish.dynamics.chassis import Chassis
from skittish.errors import SkittishError
from skittish.formats.documents import Document, Keyword, Source, tidy
from skittish.formats.files import beside
from skittish.formats.letters import MapFile
from skittish.formats.scenarios.entries import Items, MapEntry, Placing, Position, Positions, open_map
from skittish.formats.tracks import load_tracks
from skittish.simulation.metric.scenario import Actor, DriveScenario, check_chassis
from skittish.simulation.metric.sensors import Lidar, Tracker
from skittish.world.grid import Point

METRIC_KEYS = {"movers", "lidar", "tracker", "clutter"}  # which show that a file has lost its `chassis`

_RULES = ("goal", "teammates", "lidar", "tracker", "mapped", "pose_noise", "period", "tolerance", "limit")

Box = tuple[Position, Position]


def _entry(record: Any, absent: object = None) -> Any:
    """An entry that has a named tuple's keys, and is read as one. `true` has its defaults, and `false` is `absent`."""
    fields: Any = {key: (kind, record._field_defaults[key]) for key, kind in get_type_hints(record).items()}
    words: dict[str, Any] = {"true": {}, "yes": {}, "on": {}} | dict.fromkeys(("false", "no", "off", "none"))
    return Annotated[
        create_model(record.__name__, __base__=Document, **fields) | None,
        BeforeValidator(lambda given: words.get(tidy(str(given)), given)),
        AfterValidator(lambda read: absent if read is None else record(**dict(read))),
    ]


ChassisEntry, LidarEntry, TrackerEntry = _entry(Chassis, Chassis()), _entry(Lidar), _entry(Tracker)


class _Mover(Document):
    kind: Keyword
    at: Position | None = None
    speed: float | None = None
    radius: float | None = None
    waypoints: Positions = ()
    track: tuple[tuple[FiniteFloat, FiniteFloat, FiniteFloat], ...] = ()
    count: int = 1
    area: Box | None = None
    gives_way: bool = False
    file: str | None = None  # with the next two, the arguments of `load_tracks`
    frame_rate: float | None = None
    skip: float = 0.0


class _ScenarioFile(Document):
    map: MapEntry
    name: str | None = None
    units: Annotated[Literal["metres"], BeforeValidator(tidy)] = "metres"
    resolution: Annotated[FiniteFloat, Field(gt=0)] | None = None
    chassis: ChassisEntry  # type: ignore[valid-type]
    lidar: LidarEntry = Lidar()  # type: ignore[valid-type]
    tracker: TrackerEntry = Tracker()  # type: ignore[valid-type]
    start: Placing | None = None
    goal: Placing | None = None
    teammates: Annotated[tuple[Placing, ...], Items] = ()
    movers: Annotated[tuple[_Mover, ...], Items] = ()
    opponents: Annotated[tuple[_Mover, ...], Items] = ()  # more movers, under the name that they have in cells
    clutter: Annotated[tuple[Box, ...], Items] = ()
    mapped: bool = DriveScenario.mapped
    pose_noise: float = DriveScenario.pose_noise
    period: float = DriveScenario.period
    tolerance: float = DriveScenario.tolerance
    limit: float | None = None


def read_metres(path: Path, source: Source) -> DriveScenario:
    """The scenario is built up an entry at a time, so that the right line is blamed for any that is refused."""
    file = source.validate(_ScenarioFile)
    drawn = open_map(file.map, path, source)
    with source.at("resolution"):
        drawn = rescaled(drawn, file.resolution)
    with source.at("chassis"):
        chassis = check_chassis(file.chassis)
    with source.at("start"):
        start: Any = file.start or marked_start(drawn)
        scenario = DriveScenario(drawn.grid, start, chassis=chassis, clutter=file.clutter, name=file.name or path.stem)
    given: dict[str, Any] = {"goal": marked_goal(drawn)}
    given |= {key: getattr(file, key) for key in _RULES if key in file.model_fields_set}
    for key, value in given.items():
        with source.at(key):
            scenario = replace(scenario, **{key: value})
    movers = []
    for key in ("movers", "opponents"):
        for i, entry in enumerate(getattr(file, key)):
            with source.at(key, i):
                movers += [scenario.check_mover(each, f"mover {i + 1}") for each in _actors(entry, path)]
    return replace(scenario, movers=movers)


def rescaled(drawn: MapFile, resolution: float | None) -> MapFile:
    """A map whose format has no scale, with cells of so many metres."""
    grid = drawn.grid
    if resolution is not None and grid.resolution not in (1, resolution):
        raise SkittishError(f"the map has a resolution of its own, {grid.resolution:g} m")
    return drawn if resolution is None else drawn._replace(grid=grid.replace(resolution=resolution))


def marked_start(drawn: MapFile) -> Point:
    if drawn.start is None:
        raise SkittishError("no start is given, and the map marks none")
    return drawn.grid.to_world(drawn.start)


def marked_goal(drawn: MapFile) -> Point | None:
    return drawn.goal and drawn.grid.to_world(drawn.goal)


def _actors(entry: _Mover, path: Path) -> list[Actor]:
    reading = {"file", "frame_rate", "skip"}
    if not entry.model_fields_set & reading:
        return [Actor(**entry.model_dump(exclude=reading))]
    if entry.kind != "recorded" or entry.file is None or entry.model_fields_set - {"kind", "radius", *reading}:
        raise SkittishError("tracks from a file are given as {kind: recorded, file, frame_rate, skip, radius}")
    return load_tracks(beside(path, entry.file), frame_rate=entry.frame_rate, skip=entry.skip, radius=entry.radius)

"""The entries under a sweep's `scenarios`, and the games that they stand for."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any, Self, TypeVar

from pydantic import BeforeValidator, Field, FiniteFloat, WrapValidator, model_validator

from skittish.dynamics.chassis import Chassis
from skittish.errors import SkittishError, unknown_name
from skittish.experiments.sweeps.axes import Axis, Fields, combinations, listed, variants
from skittish.experiments.sweeps.plan import AnyScenario, Games
from skittish.formats.documents import Document, tidy
from skittish.formats.examples import EXAMPLES, example_path
from skittish.formats.files import beside
from skittish.formats.layout import Layout
from skittish.formats.letters import MapFile
from skittish.formats.maps import read_map
from skittish.formats.scenarios import is_scenario, load_scenario
from skittish.formats.scenarios.metres import ChassisEntry, LidarEntry, TrackerEntry, rescaled
from skittish.simulation.metric.scenario import DriveScenario
from skittish.simulation.metric.sensors import Lidar, Tracker
from skittish.simulation.scenario import Scenario
from skittish.world.generators import GENERATORS
from skittish.world.grid import Grid

T = TypeVar("T")
Base = AnyScenario | MapFile | str  # the last is a kind of map to generate

_RECORDS: dict[str, Any] = {"chassis": Chassis(), "lidar": Lidar(), "tracker": Tracker()}

# Settings that apply only to some games:
_FITTING = ("radius", "cell_size", "neighbours")  # they make a grid to plan on of a map file
_DEALING = ("size", "opponents", "kinds")
_IN_CELLS = (*_FITTING, "opponent_radius", "sight", "hidden", "work_per_tick")
_IN_METRES = (*_RECORDS, "resolution", "pose_noise", "period", "tolerance")


def _mixed(given: Any) -> Any:
    return [tidy(each) for each in given] if isinstance(given, list | tuple) else tidy(given)


def _records(given: Any) -> list[Any]:
    """The values of an axis of records, any of whose fields may be an axis too."""
    values: list[Any] = []
    for each in listed(given):
        fields = each._asdict() if isinstance(each, Chassis | Lidar | Tracker) else each
        if not isinstance(fields, dict):
            values.append(fields)
            continue
        try:
            values += combinations({key: listed(value) for key, value in fields.items()})
        except SkittishError as error:
            raise ValueError(error) from None
    return values


def _given_fields(given: Any, validate: Callable[[Any], Any]) -> Fields | bool:
    """Just the fields that were written, so that a scenario keeps its others; or else whether the robot has one."""
    record, keys = validate(given), map(tidy, given if isinstance(given, dict) else ())
    return Fields({key: getattr(record, key) for key in keys}) or record is not None


Records = Annotated[list[Annotated[T, WrapValidator(_given_fields)]], BeforeValidator(_records)]


class GamesEntry(Document):
    map: Axis[Any] = Field([])
    scenario: Axis[Any] = Field([])
    name: str | None = None
    label: str | None = None
    size: Axis[int | list[int]] = Field([])
    opponents: Axis[int | list[int]] = Field([])
    kinds: Axis[Annotated[Any, BeforeValidator(_mixed)]] = Field([])
    speeds: Axis[float | list[float]] = Field([])
    radius: Axis[float] = Field([])
    opponent_radius: Axis[float] = Field([])
    cell_size: Axis[float] = Field([])
    neighbours: Axis[int] = Field([])
    sight: Axis[int | None] = Field([])
    mapped: Axis[bool] = Field([])
    hidden: Axis[bool] = Field([])
    limit: Axis[Annotated[int | float | None, Field(union_mode="left_to_right")]] = Field([])
    work_per_tick: Axis[int | None] = Field([])
    resolution: Axis[Annotated[FiniteFloat, Field(gt=0)]] = Field([])
    chassis: Records[ChassisEntry] = Field([])
    lidar: Records[LidarEntry] = Field([])
    tracker: Records[TrackerEntry] = Field([])
    pose_noise: Axis[float] = Field([])
    period: Axis[float] = Field([])
    tolerance: Axis[float] = Field([])

    @model_validator(mode="after")
    def _one_base(self) -> Self:
        if bool(self.map) == bool(self.scenario):
            raise ValueError("give either `map` or `scenario`")
        return self

    def games(self, file: Path) -> Iterator[Games]:
        """Every variant. Paths are relative to the sweep's `file`."""
        axes = {key: values for key, values in self if values and key not in ("map", "scenario", "name", "label")}
        for given in self.map or self.scenario:
            name, base = _open(given, file)
            _check_applicable(base, list(axes))
            several = self.label and len(self.map or self.scenario) > 1
            for label, settings in variants(self.name or name, f"{self.label} {name}" if several else self.label, axes):
                yield _variant(base, label, settings)


def _open(given: Any, file: Path) -> tuple[str, Base]:
    if isinstance(given, AnyScenario):
        return given.name, given
    if isinstance(given, Grid):
        return "map", MapFile(given)
    if not isinstance(given, str | Path):
        raise SkittishError(f"expected a scenario file, a map file or a kind of map, not {given!r:.60}")
    path, word = beside(file, str(given)), tidy(str(given))
    if word.isalpha() and not path.is_file():
        if word in GENERATORS:
            return word, word
        if word not in EXAMPLES:
            raise unknown_name("file, kind of map or example", given, [*GENERATORS, *EXAMPLES])
        path = example_path(word)
    return _open(load_scenario(path), file) if is_scenario(path) else (path.stem, read_map(path))


def _check_applicable(base: Base, keys: list[str]) -> None:
    in_metres = isinstance(base, DriveScenario) or ("chassis" in keys and not isinstance(base, Scenario))
    refusals = {
        "a scenario, which sets its own": isinstance(base, AnyScenario) and (*_FITTING, *_DEALING, "resolution"),
        "a given map": isinstance(base, MapFile) and ("size",),
        "a generated map": isinstance(base, str) and (*_FITTING, "resolution"),
        "a game in metres": in_metres and _IN_CELLS,
        "a game in cells; a map with a `chassis` is played in metres": not in_metres and _IN_METRES,
    }
    for sort, refused in refusals.items():
        if misplaced := [key for key in refused or () if key in keys]:
            raise SkittishError(f"`{misplaced[0]}` does not apply to {sort}")


def _variant(base: Base, label: str, settings: dict[str, Any]) -> Games:
    rules = _rules(settings, base)
    if isinstance(base, str):
        return Games(label, base, settings, rules)
    if isinstance(base, MapFile) and "chassis" in rules:
        grid, start, goal = rescaled(base, rules.pop("resolution", None))
        return Games(label, grid, settings, rules, start and goal and (grid.to_world(start), grid.to_world(goal)))
    if isinstance(base, MapFile):
        fitting = {
            "cell_size": rules.pop("cell_size", None),
            "neighbours": rules.pop("neighbours", base.grid.neighbours),
        }
        layout = Layout(base, radius=rules.get("radius", 0.0), **fitting)
        trip = (layout.start(), goal) if base.start and (goal := layout.goal()) else None
        return Games(label, layout.grid, settings, rules, trip)
    if (speed := rules.pop("speeds", None)) is not None:
        if isinstance(base, Scenario):
            rules["opponents"] = [replace(each, speed=speed) for each in base.opponents]
        else:
            rules["movers"] = [each if each.track else replace(each, speed=speed) for each in base.movers]
    return Games(label, replace(base, name=label, **rules), settings)


def _rules(settings: dict[str, Any], base: Base) -> dict[str, Any]:
    """The settings as keywords of `deal` or of a scenario, with those of each record gathered into one."""
    rules: dict[str, Any] = {}
    for key, value in settings.items():
        name, _, field = key.partition(".")
        if name in _RECORDS:
            record = rules.get(name) or getattr(base, name, None) or _RECORDS[name]
            value = record._replace(**{field: value}) if field else record if value else None
        rules[name] = value
    return rules

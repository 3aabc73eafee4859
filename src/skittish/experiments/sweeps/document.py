"""Reads a sweep file, or a dict of the same shape, into a Plan."""

import itertools
import math
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any, Self, TypeVar

import numpy as np
from pydantic import BeforeValidator, Field, FiniteFloat, ValidationError, model_validator

from skittish.errors import SkittishError, check_count, unknown_name
from skittish.experiments.sweeps.plan import FITTING, Games, InFile, Learning, Navigating, Plan, Player, shown
from skittish.formats.documents import Document, Key, Source, tidy
from skittish.formats.examples import EXAMPLES, example_path
from skittish.formats.files import PathLike, as_path, beside, naming
from skittish.formats.layout import Layout
from skittish.formats.letters import MapFile
from skittish.formats.maps import read_map
from skittish.formats.scenarios import is_scenario, load_scenario
from skittish.navigators.registry import NavigatorSpec, find_navigator, navigator_name
from skittish.simulation.scenario import Scenario
from skittish.world.generators import GENERATORS
from skittish.world.grid import Grid

MAX_SEEDS = 10**9
MAX_VARIANTS = 10_000  # of one entry

_DEALING = ("size", "opponents", "kinds")  # settings that a scenario's own file decides
_RESERVED = ("grid", "start", "goal", "seed", "sight", "method", "progress", "scenario", "navigator")

T = TypeVar("T")
Entry = TypeVar("Entry", Games, Player)


def _listed(given: Any) -> list[Any]:
    if isinstance(given, np.ndarray):
        return list(given.tolist())
    if isinstance(given, range) and given[MAX_VARIANTS:]:
        raise ValueError(f"{given} is over the limit of {MAX_VARIANTS:,} values")
    return list(given) if isinstance(given, list | tuple | range) else [given]


def _mixed(given: Any) -> Any:
    return [tidy(each) for each in given] if isinstance(given, list | tuple) else tidy(given)


Axis = Annotated[list[T], BeforeValidator(_listed), Field(min_length=1)]  # each value makes a variant of its entry


class _GamesEntry(Document):
    map: Axis[Any] = Field([])
    scenario: Axis[Any] = Field([])
    name: str | None = None
    label: str | None = None
    size: Axis[int | list[int]] = Field([])
    opponents: Axis[int | list[int]] = Field([])
    kinds: Axis[Annotated[Any, BeforeValidator(_mixed)]] = Field([])
    speeds: Axis[float | list[float]] = Field([])
    radius: Axis[float] = Field([])
    cell_size: Axis[float] = Field([])
    neighbours: Axis[int] = Field([])
    sight: Axis[int | None] = Field([])
    mapped: Axis[bool] = Field([])
    hidden: Axis[bool] = Field([])
    limit: Axis[int | None] = Field([])
    work_per_tick: Axis[int | None] = Field([])

    @model_validator(mode="after")
    def _one_base(self) -> Self:
        if bool(self.map) == bool(self.scenario):
            raise ValueError("give either `map` or `scenario`")
        return self


def _games_entry(given: Any) -> Any:
    return given if isinstance(given, dict) else {"scenario": given}


class _SweepFile(Document):
    scenarios: Axis[Annotated[_GamesEntry, BeforeValidator(_games_entry)]]
    navigators: Axis[Any] = Field([])
    learners: Axis[Any] = Field([])
    seeds: Any = 100
    timeout: Annotated[FiniteFloat, Field(gt=0)] = 600.0

    @model_validator(mode="after")
    def _one_sort_of_player(self) -> Self:
        if bool(self.navigators) == bool(self.learners):
            raise ValueError("give either `navigators` or `learners`, as in `navigators: [skittish, costmap]`")
        return self


def load_plan(sweep: PathLike | Mapping[str, Any]) -> Plan:
    """Paths in a file are relative to it, and those in a dict to the working folder."""
    if isinstance(sweep, Mapping):
        try:
            file = _SweepFile.model_validate(dict(sweep))
        except ValidationError as errors:
            fault = errors.errors()[0]
            cause = fault.get("ctx", {}).get("error", fault["msg"])
            raise SkittishError(f"{_dotted('the sweep', *fault['loc'][:3])}: {cause}") from None
        return _Reader(Path("sweep"), lambda *keys: _dotted("the sweep", *keys)).plan(file)
    with naming(path := as_path(sweep)):
        source = Source(path)
        file = source.validate(_SweepFile)
    return _Reader(path, lambda *keys: f"{path}: line {source.line(*keys)}, {keys[0]}").plan(file)


class _Reader:
    """Expands a file's entries. `place` says where one is, for an error."""

    def __init__(self, path: Path, place: Callable[..., str]) -> None:
        self.path, self.place = path, place

    def plan(self, file: _SweepFile) -> Plan:
        with naming(self.place("seeds")):
            seeds = _seeds(file.seeds)
        games: list[Games] = []
        for i, entry in enumerate(file.scenarios):
            with naming(self.place("scenarios", i)):
                for each in self._games(entry):
                    each.scenario(seeds[0])  # refuses what cannot be dealt
                    games.append(each)
        players: list[Player] = []
        for i, given in enumerate(file.navigators or file.learners):
            with naming(place := self.place("learners" if file.learners else "navigators", i)):
                players += self._players(given, place, learning=bool(file.learners))
        return Plan(_told_apart(games), seeds, _told_apart(players), file.timeout)

    def _games(self, entry: _GamesEntry) -> Iterator[Games]:
        axes = {key: values for key, values in entry if values and key not in ("map", "scenario", "name", "label")}
        for given in entry.map or entry.scenario:
            name, base = self._open(given)
            for label, settings in _variants(entry.name or name, entry.label, axes):
                yield _adjusted(base, label, settings)

    def _open(self, given: Any) -> tuple[str, Scenario | MapFile | str]:
        """A name, and a scenario, a map or a kind of map to generate."""
        if isinstance(given, Scenario):
            return given.name, given
        if isinstance(given, Grid):
            return "map", MapFile(given)
        if not isinstance(given, str | Path):
            raise SkittishError(f"expected a scenario file, a map file or a kind of map, not {given!r:.60}")
        path, word = beside(self.path, str(given)), tidy(str(given))
        if word.isalpha() and not path.is_file():
            if word in GENERATORS:
                return word, word
            if word not in EXAMPLES:
                raise unknown_name("file, kind of map or example", given, [*GENERATORS, *EXAMPLES])
            path = example_path(word)
        return self._open(load_scenario(path)) if is_scenario(path) else (path.stem, read_map(path))

    def _navigator(self, given: NavigatorSpec, place: str) -> Navigating:
        """Ours go to workers by name, and a user's own as code."""
        if not isinstance(given, str):
            return Navigating(navigator_name(given), given, {}, place)
        source, _, name = map(str.strip, given.rpartition(":"))
        if not source:
            find_navigator(name := _hyphened(name))
            return Navigating(name, name, {}, place)
        file = InFile(beside(self.path, source), name) if source.endswith(".py") else None
        return Navigating(
            f"{source}:{name}", find_navigator(f"{file.path if file else source}:{name}"), {}, place, file
        )

    def _players(self, entry: Any, place: str, learning: bool) -> Iterator[Player]:
        given, axes = _name_and_settings(entry)
        player = Learning(_hyphened(given), _hyphened(given), {}, place) if learning else self._navigator(given, place)
        labels = [axes.pop(key) for key in list(axes) if tidy(key) == "label"]
        if labels and len(labels[0]) != 1:
            raise SkittishError("expected one `label`: the values that vary are put after it")
        axes = {_keyword(key, is_ours=isinstance(player.base, str)): values for key, values in axes.items()}
        for label, settings in _variants(player.label, shown(labels[0]) if labels else None, axes):
            yield replace(player, label=label, settings=settings)


def _hyphened(name: object) -> str:
    return str(tidy(name)).replace("_", "-")


def _seeds(given: Any) -> Sequence[int]:
    if not isinstance(given, list | tuple | range | np.ndarray):
        with suppress(TypeError, ValueError, OverflowError):  # as typed: 1e3, or "100"
            given = int(float(given)) if isinstance(given, str | float) and float(given).is_integer() else given
        return range(check_count("the number of seeds", given, 1, MAX_SEEDS))
    check_count("the number of seeds", len(given), 1, MAX_SEEDS)
    if isinstance(given, range):
        check_count("a seed", min(given[0], given[-1]))
        return given
    seeds = [check_count("a seed", seed) for seed in given]
    if repeated := [seed for seed, count in Counter(seeds).items() if count > 1]:
        raise SkittishError(f"the seed {repeated[0]} is listed twice")
    return seeds


def _adjusted(base: Scenario | MapFile | str, label: str, settings: dict[str, Any]) -> Games:
    """One variant. Any `settings` that `deal` does not take are used here."""
    sort, refused = {
        Scenario: ("a scenario, which sets its own", FITTING + _DEALING),
        MapFile: ("a given map", ("size",)),
        str: ("a generated map", FITTING),
    }[type(base)]
    if misplaced := [key for key in settings if key in refused]:
        raise SkittishError(f"`{misplaced[0]}` does not apply to {sort}")
    if isinstance(base, MapFile):
        fitting = {key: settings[key] for key in FITTING if key in settings}
        fitting.setdefault("neighbours", base.grid.neighbours)
        layout = Layout(base, **fitting)
        trip = (layout.start(), goal) if base.start and (goal := layout.goal()) else None
        return Games(label, layout.grid, settings, trip)
    if isinstance(base, Scenario):
        rules = {key: value for key, value in settings.items() if key != "speeds"}
        opponents = [replace(each, speed=settings.get("speeds", each.speed)) for each in base.opponents]
        base = replace(base, opponents=opponents, name=label, **rules)
    return Games(label, base, settings)


def _name_and_settings(entry: Any) -> tuple[Any, dict[Any, Any]]:
    """An entry is typed as `costmap`, `{name: costmap, weight: 100}` or `costmap: {weight: 100}`."""
    given, settings = entry, {}
    if isinstance(entry, dict):
        if names := [key for key in entry if tidy(key) == "name"]:
            given, settings = entry[names[0]], {key: value for key, value in entry.items() if key != names[0]}
        elif len(entry) == 1:
            [(given, settings)] = entry.items()
    if not (isinstance(given, str) or callable(given)) or not isinstance(settings, dict | None):
        raise SkittishError(
            f"expected a name, or one with settings as in {{name: costmap, decay: 2}}, not {entry!r:.60}"
        )
    try:
        return given, {key: _listed(values) for key, values in (settings or {}).items()}
    except ValueError as error:
        raise SkittishError(str(error)) from None


def _keyword(written: Any, is_ours: bool) -> str:
    """The parameter that a setting means. A user's own class is given it just as it was written."""
    if (key := tidy(str(written)) if is_ours else str(written)) in _RESERVED:
        raise SkittishError(f"`{key}` cannot be set here: it belongs to the sweep or its scenarios")
    return str(key)


def _variants(name: str, label: str | None, axes: Mapping[str, list[Any]]) -> Iterator[tuple[str, dict[str, Any]]]:
    """A label and settings for each combination of values. All follow a name, but only those that vary a label."""
    if empty := [key for key, values in axes.items() if not values]:
        raise SkittishError(f"`{empty[0]}` lists no values")
    if (count := math.prod(map(len, axes.values()))) > MAX_VARIANTS:
        raise SkittishError(f"its lists make {count:,} combinations, over the limit of {MAX_VARIANTS:,}")
    for values in itertools.product(*axes.values()):
        settings = dict(zip(axes, values, strict=True))
        told = (f"{key}={shown(value)}" for key, value in settings.items() if not label or len(axes[key]) > 1)
        yield " ".join([label or name, *told]), settings


def _told_apart(entries: list[Entry]) -> list[Entry]:
    """The same entries, with a number after any label that is taken."""
    seen: Counter[str] = Counter()
    for i, entry in enumerate(entries):
        seen[entry.label] += 1
        if seen[entry.label] > 1:
            entries[i] = replace(entry, label=f"{entry.label} #{seen[entry.label]}")
    return entries


def _dotted(whole: str, *keys: Key) -> str:
    return whole + "".join(f"[{key!r}]" for key in keys)

"""Reads a sweep file, or a dict of the same shape, into a Plan."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any, Self, TypeVar

import numpy as np
from pydantic import BeforeValidator, Field, FiniteFloat, ValidationError, model_validator

from skittish.driving.controllers import find_controller
from skittish.errors import SkittishError, check_count
from skittish.experiments.sweeps.axes import Axis, listed, variants
from skittish.experiments.sweeps.plan import Games, InFile, Learning, Navigating, Plan, Player, shown
from skittish.experiments.sweeps.scenarios import GamesEntry
from skittish.formats.documents import Document, Key, Source, tidy
from skittish.formats.files import PathLike, as_path, beside, naming
from skittish.navigators.registry import NavigatorSpec, find_navigator, navigator_name

MAX_SEEDS = 10**9

_SORTS = ("navigators", "controllers", "learners")  # of player
_RESERVED = ("grid", "start", "goal", "seed", "method", "progress", "scenario", "navigator")
_RESERVED_IN_CELLS, _RESERVED_IN_METRES = (*_RESERVED, "sight"), (*_RESERVED, "chassis", "period")

Entry = TypeVar("Entry", Games, Player)


def _games_entry(given: Any) -> Any:
    return given if isinstance(given, dict) else {"scenario": given}


class _SweepFile(Document):
    scenarios: Axis[Annotated[GamesEntry, BeforeValidator(_games_entry)]]
    navigators: Axis[Any] = Field([])
    controllers: Axis[Any] = Field([])  # what navigators are called in metres; either word will do
    learners: Axis[Any] = Field([])
    seeds: Any = 100
    timeout: Annotated[FiniteFloat, Field(gt=0)] = 600.0

    @model_validator(mode="after")
    def _one_sort_of_player(self) -> Self:
        if sum(bool(getattr(self, sort)) for sort in _SORTS) != 1:
            example = "as in `navigators: [skittish, costmap]`; in metres, `controllers` is the same"
            raise ValueError(f"give either `navigators` or `learners`, {example}")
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
                for each in entry.games(self.path):
                    games.append(each)
                    each.scenario(seeds[0])  # refuses what cannot be dealt
                    if each.in_metres != games[0].in_metres:
                        raise SkittishError("games in cells and in metres cannot be pooled; make a sweep of each")
                    if each.in_metres and file.learners:
                        raise SkittishError("learners play in cells, and this game is in metres")
        players: list[Player] = []
        for sort in _SORTS:
            for i, given in enumerate(getattr(file, sort)):
                with naming(place := self.place(sort, i)):
                    players += self._players(given, place, sort == "learners", games[0].in_metres)
        return Plan(_told_apart(games), seeds, _told_apart(players), file.timeout)

    def _navigator(self, given: NavigatorSpec, place: str, in_metres: bool) -> Navigating:
        """Ours go to workers by name, and a user's own as code."""
        if not isinstance(given, str):
            return Navigating(navigator_name(given), given, {}, place)
        source, _, name = map(str.strip, given.rpartition(":"))
        if not source:
            (find_controller if in_metres else find_navigator)(name := _hyphened(name))
            return Navigating(name, name, {}, place)
        file = InFile(beside(self.path, source), name) if source.endswith(".py") else None
        return Navigating(
            f"{source}:{name}", find_navigator(f"{file.path if file else source}:{name}"), {}, place, file
        )

    def _players(self, entry: Any, place: str, learning: bool, in_metres: bool) -> Iterator[Player]:
        given, axes = _name_and_settings(entry)
        player = (
            Learning(_hyphened(given), _hyphened(given), {}, place)
            if learning
            else self._navigator(given, place, in_metres)
        )
        labels = [axes.pop(key) for key in list(axes) if tidy(key) == "label"]
        if labels and len(labels[0]) != 1:
            raise SkittishError("expected one `label`: the values that vary are put after it")
        if isinstance(player.base, str):  # a user's own class is given its settings just as they were written
            axes = {tidy(key): values for key, values in axes.items()}
        if taken := [key for key in (_RESERVED_IN_METRES if in_metres else _RESERVED_IN_CELLS) if key in axes]:
            raise SkittishError(f"`{taken[0]}` cannot be set here: it belongs to the sweep or its scenarios")
        for label, settings in variants(player.label, shown(labels[0]) if labels else None, axes):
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
        return given, {str(key): listed(values) for key, values in (settings or {}).items()}
    except ValueError as error:
        raise SkittishError(str(error)) from None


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

"""The settings by which all environments choose their levels."""

from collections.abc import Sequence
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from skittish.errors import SkittishError, check_count, unknown_name
from skittish.formats.examples import example
from skittish.formats.letters import MapFile
from skittish.formats.maps import read_map
from skittish.formats.scenarios import load_scenario
from skittish.simulation.dealing import deal, listing
from skittish.world.generators import GENERATORS
from skittish.world.grid import Grid

# A test level is the game that `deal` makes of its number, as in a sweep. No training level has such a number.
SPLITS = {"train": range(2**31, 2**32), "test": range(2**31)}
TEST_LEVELS = 1000  # unless more or fewer are asked for
ANY = -1  # in place of a level that is asked for


def preset(difficulties: dict[str, dict[str, Any]], given: dict[str, Any], known: Sequence[str]) -> dict[str, Any]:
    """The `given` settings, and those of their `difficulty` for the rest."""
    if unknown := [name for name in given if name not in known]:
        raise unknown_name("setting", unknown[0], known)
    settings = dict(given)
    if str(name := settings.pop("difficulty", "easy")) not in difficulties:
        raise unknown_name("difficulty", name, difficulties)
    return difficulties[name] | settings


def split_numbers(split: str, levels: int | None) -> range:
    """The numbers of the first `levels` of a split."""
    if str(split) not in SPLITS:
        raise unknown_name("split", split, SPLITS)
    if levels is None:
        return SPLITS[split][: TEST_LEVELS if split == "test" else None]
    return SPLITS[split][: check_count("levels", levels, 1, len(SPLITS[split]))]


def find_maps(source: Any, given: dict[str, Any]) -> list[str] | MapFile:
    """Kinds of map to generate, or else the one map."""
    if (kinds := listing(source)) and all(isinstance(kind, str) and kind in GENERATORS for kind in kinds):
        return kinds
    if not isinstance(source, Grid | str | PathLike):
        raise SkittishError(f"map must be a Grid, a file, or any of {', '.join(GENERATORS)}, not {source!r:.60}")
    if isinstance(source, str) and source.isalpha() and not Path(source).is_file():
        raise unknown_name("file or kind of map", source, GENERATORS)
    if "size" in given:
        raise SkittishError("`size` applies only to a generated map")
    return MapFile(source) if isinstance(source, Grid) else read_map(source)


def deal_level(maps: Sequence[Grid | str], settings: dict[str, Any], number: int) -> Any:
    return deal(maps[number % len(maps)], number, **settings)


def open_scenario(scenario: Any, others: dict[str, Any]) -> Any:
    """A scenario, from itself, its file or the name of an example. It takes no other settings."""
    if given := [name for name, value in others.items() if value is not None]:
        raise SkittishError(f"a scenario is played as it is written; give it or `{given[0]}`, not both")
    if not isinstance(scenario, str | PathLike):
        return scenario
    named = isinstance(scenario, str) and scenario.isalpha() and not Path(scenario).is_file()
    return example(str(scenario)) if named else load_scenario(scenario)


def asked_level(numbers: range, options: dict[str, Any] | None) -> int:
    """The place among `numbers` that the options of a `reset` ask for, or ANY."""
    return check_count("level", options["level"], 0, len(numbers) - 1) if options and "level" in options else ANY


def draw_level(numbers: range, rng: np.random.Generator, options: dict[str, Any] | None = None) -> tuple[int, int]:
    """The number of an episode's level, and a seed for its dice."""
    seed, place = divmod(rng.bit_generator.random_raw(), len(numbers))
    asked = asked_level(numbers, options)
    return numbers[place if asked == ANY else asked], seed

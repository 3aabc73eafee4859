"""Entries that scenario files of both kinds have: the map, and positions."""

import re
from pathlib import Path
from typing import Annotated, Any

from pydantic import BeforeValidator, Field, FiniteFloat

from skittish.formats.documents import Document, Keyword, Source, tidy
from skittish.formats.files import beside, numbered
from skittish.formats.letters import MapFile, parse_drawing
from skittish.formats.maps import read_map
from skittish.world.generators import generate_map

_DRAWING = re.compile(r"[.#?SGFH][.#?SGFH\s]+")


def _map_entry(given: Any) -> Any:
    # Without the bar, YAML joins the rows with spaces, and drops as comments those that begin with a wall.
    folded = isinstance(given, str) and "\n" not in given and " " in given and _DRAWING.fullmatch(given)
    if folded or not isinstance(given, str | dict):
        raise ValueError("expected a file's name, {kind: rooms, width: 40}, or `map: |` with rows of . and # below it")
    return given


def _coordinates(given: Any, *forms: tuple[str, ...]) -> Any:
    """Positions get typed as `[3, 4]`, `3, 4`, `(3, 4)` and `{x: 3, y: 4}`."""
    values = given
    if isinstance(given, str):
        values = given.strip("() ").split(",")
    elif isinstance(given, dict):
        named = {tidy(str(key)): value for key, value in given.items()}
        values = next(([named[key] for key in form] for form in forms if sorted(form) == sorted(named)), None)
    if not isinstance(values, list) or len(values) not in map(len, forms) or bool in map(type, values):
        expected = " or ".join(f"[{', '.join(form)}]" for form in forms)
        raise ValueError(f"expected a position {expected}, not {given!r:.60}")
    return values


Position = Annotated[tuple[FiniteFloat, FiniteFloat], BeforeValidator(lambda given: _coordinates(given, ("x", "y")))]
Placing = Annotated[
    tuple[FiniteFloat, ...], BeforeValidator(lambda given: _coordinates(given, ("x", "y"), ("x", "y", "heading")))
]
Items = BeforeValidator(lambda given: [] if given is None else given)  # as when every item is commented out
Positions = Annotated[tuple[Position, ...], Items]


class GeneratedMap(Document):
    """The arguments of `generate_map`."""

    kind: Keyword
    width: int
    height: int | None = None
    seed: Annotated[int, Field(ge=0)] = 0


MapEntry = Annotated[Annotated[str, Field(strict=True)] | GeneratedMap, BeforeValidator(_map_entry)]


def open_map(given: str | GeneratedMap, path: Path, source: Source) -> MapFile:
    """The map that the scenario file at `path` draws, names or has generated."""
    if isinstance(given, str) and ("\n" in given or _DRAWING.fullmatch(given)):
        return parse_drawing(numbered(given.split("\n"), source.line("map") + 1), path)
    with source.at("map"):
        if isinstance(given, GeneratedMap):
            return MapFile(generate_map(**given.model_dump()))
        return read_map(beside(path, given))

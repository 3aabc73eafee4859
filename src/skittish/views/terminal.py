"""A scene as text. Every kind of thing has its own character, so colour only helps."""

import functools
import math
import re
from typing import Any

import numpy as np
from numpy.typing import NDArray
from rich.console import Console
from rich.text import Text

from skittish.views.footage import Places
from skittish.views.scene import Scene, check_scene, known_box
from skittish.views.story import KEYS
from skittish.world.grid import Grid

# What each thing is called in the key, its character in Unicode and in ASCII, and its colour.
MARKS = {
    "unmapped": ("\N{BOX DRAWINGS LIGHT DIAGONAL UPPER RIGHT TO LOWER LEFT}", "/", "bright_black"),
    "unseen": ("╌", "~", "bright_black"),
    "rubble": ("▚", "&", "yellow"),
    "wake": ("·", ".", "red"),
    "route": ("∘", "+", "cyan"),
    "path": ("•", "*", "bright_blue"),
    "start": ("S", "S", "bold bright_blue"),
    "goal": ("G", "G", "bold green"),
    "obstacle": ("O", "O", "bold yellow"),
    "opponent": ("X", "X", "bold bright_red"),
    "robot": ("@", "@", "bold bright_blue"),
}
SHADES = (" ░▒▓█", " :=%#")  # by the share of a character's cells that are walls
MOST_FILLED = 512  # places along a side of rubble: more than a terminal has characters
SPARE_LINES = 8  # of the terminal, for the words around a map


def to_text(scene: Scene, columns: int = 160, lines: int = 80, *, ascii_only: bool = False) -> str:
    """The scene in a frame of at most so many columns and lines.

    A cell is two characters wide. Where that is too much, each character stands for a block of cells: it is shaded if
    any of them is a wall, and marked if anything is on any of them.
    """
    sheet = _sheet(check_scene(scene).grid, columns, lines, ascii_only)
    text = sheet.text.copy()
    if scene.seen is not None:
        text[(text == " ") & (sheet.share(scene.seen) == 0)] = MARKS["unseen"][ascii_only]
    for name, cells in _marks(scene):
        if len(found := scene.on_map(cells)):
            text[sheet.line_of[found[:, 1]], sheet.column_of[found[:, 0]]] = MARKS[name][ascii_only]
    side, rule, corners = ("|", "-", "++++") if ascii_only else ("│", "─", "┌┐└┘")
    body = f"{side}\n{side}".join(text.view(f"U{text.shape[1]}").ravel().tolist())
    rule *= text.shape[1]
    return f"{corners[0]}{rule}{corners[1]}\n{side}{body}{side}\n{corners[2]}{rule}{corners[3]}"


def show(scene: Scene) -> None:
    """Print the scene and its key, to suit the terminal's size, colours and encoding."""
    console = Console()
    ascii_only = console.options.ascii_only
    picture = to_text(scene, console.width, max(console.height - SPARE_LINES, 24), ascii_only=ascii_only)
    drawn, key = Text(picture), []
    inside = "".join(line[1:-1] for line in picture.splitlines()[1:-1])
    for name, (*characters, colour) in reversed(MARKS.items()):
        if (character := characters[ascii_only]) in inside:
            drawn.highlight_regex(f"(?<=.){re.escape(character)}(?=.)", colour)
            key.append(Text.assemble((character, colour), f" {KEYS[scene.in_metres].get(name, name)}"))
    console.print(drawn, soft_wrap=True)
    console.print(Text("  ").join(key))


def say(words: str, style: str = "", wrap: bool = True) -> None:
    """Print words as they stand. Any character that the terminal lacks, or would obey, becomes `?`."""
    console = Console()
    printable = "".join(character if character.isprintable() else "?" for character in words)
    console.print(
        Text(printable.encode(console.encoding, "replace").decode(console.encoding), style), soft_wrap=not wrap
    )


class _Sheet:
    """A bare map as an array of characters, and which of them each cell falls on."""

    def __init__(self, grid: Grid, columns: int, lines: int, ascii_only: bool) -> None:
        left, top, self._right, self._bottom = known_box(grid)
        width, height = self._right - left, self._bottom - top
        step = max(math.ceil(2 * width / max(columns - 2, 1)), math.ceil(height / max(lines - 2, 1)))
        self._tops, self._lefts = top + np.arange(0, height, step), left + np.arange(0, 2 * width, step) // 2
        self.line_of = self._tops[1:].searchsorted(np.arange(grid.height), "right")
        self.column_of = self._lefts[1:].searchsorted(np.arange(grid.width), "right")
        walls = self.share(grid.occupancy > 0)
        self.text = np.array(list(SHADES[ascii_only]))[np.ceil(walls * 3).astype(int) + (walls == 1)]
        self.text[(walls == 0) & (self.share(grid.unknown) > 0.5)] = MARKS["unmapped"][ascii_only]

    def share(self, mask: NDArray[np.bool_]) -> NDArray[np.float64]:
        """How much of each character's cells a mask covers."""
        rows = np.add.reduceat(mask[: self._bottom, : self._right], self._tops, axis=0, dtype=np.int32)
        heights, widths = np.diff(self._tops, append=self._bottom), np.diff(self._lefts, append=self._right).clip(1)
        return np.asarray(np.add.reduceat(rows, self._lefts, axis=1) / np.outer(heights, widths))


_sheet = functools.lru_cache(maxsize=8)(_Sheet)


def _marks(scene: Scene) -> list[tuple[str, Any]]:
    """Later ones cover earlier ones."""
    return [
        *(("rubble", _filled(corners)) for corners in scene.rubble),
        *(("wake", wake) for wake in scene.wakes),
        ("route", scene.route),
        *(("path", trail) for trail in scene.trails),
        *(("start", np.asarray(trail)[:1]) for trail in scene.trails),
        ("goal", scene.goal),
        ("obstacle", scene.obstacles),
        ("opponent", scene.opponents),
        ("robot", scene.robots),
    ]


def _filled(corners: Places) -> Places:
    """Places all over a rectangle, no more than a cell apart."""
    sides = corners[[1, 3]] - corners[0]
    along, across = ((np.arange(count) + 0.5) / count for count in np.ceil(np.hypot(*sides.T)).clip(1, MOST_FILLED))
    return np.asarray(corners[0] + along[:, None, None] * sides[0] + across[:, None] * sides[1])

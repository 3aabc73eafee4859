"""Finds a navigator by name. Yours plugs in wherever ours do."""

import functools
import pkgutil
import runpy
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

from skittish.errors import SkittishError, call_checked, unknown_name
from skittish.world.grid import Grid
from skittish.world.moves import Cell

NavigatorSpec = str | Callable[..., Any]

NAVIGATORS = {
    "skittish": "skittish.navigators.default:Navigator",
    "shortest": "skittish.navigators.baselines:Shortest",
    "costmap": "skittish.navigators.baselines:Costmap",
    "potential-field": "skittish.navigators.baselines:PotentialField",
    "safe-region": "skittish.navigators.baselines:SafeRegion",
    "danger-q": "skittish.navigators.deliberation:DangerQ",
    "danger-sarsa": "skittish.navigators.deliberation:DangerSarsa",
}


def make_navigator(
    navigator: NavigatorSpec, grid: Grid, goal: Cell | None = None, *, seed: int = 0, **settings: Any
) -> Any:
    """Build a navigator from one of our names, `"module:Class"`, `"file.py:Class"`, or a class or other callable.

    It is called as `navigator(grid, goal=goal, seed=seed, **settings)`, and must return an object whose
    `step(position, opponents)` answers with a Decision or a cell.
    """
    call = ", ".join(f"{key}=..." for key in ("goal", "seed", *settings))
    complaint = f"cannot build {navigator_name(navigator)}(grid, {call})"
    return call_checked(complaint, find_navigator(navigator), grid, goal=goal, seed=seed, **settings)


def find_navigator(navigator: NavigatorSpec) -> Callable[..., Any]:
    if not callable(navigator) and not isinstance(navigator, str):
        raise SkittishError(f"give a navigator's name or class, not an instance of {type(navigator).__name__}")
    return navigator if callable(navigator) else import_object(NAVIGATORS.get(navigator, navigator))


def navigator_name(navigator: NavigatorSpec) -> str:
    if isinstance(navigator, str):
        return navigator
    name = getattr(navigator, "__name__", type(navigator).__name__)
    ours = {path: short for short, path in NAVIGATORS.items()}
    return ours.get(f"{getattr(navigator, '__module__', '')}:{name}", name)


def import_object(path: str) -> Callable[..., Any]:
    source, _, name = str(path).rpartition(":")
    if not source:
        raise SkittishError(f"{unknown_name('navigator', path, NAVIGATORS)}, or give your own as FILE.py:CLASS")
    if source.endswith(".py") and not Path(source).is_file():
        raise SkittishError(f"navigator {path}: there is no file {source}")
    try:
        if source.endswith(".py"):
            found = _run_file(Path(source).resolve(), Path(source).read_bytes()).get(name)
        else:
            found = pkgutil.resolve_name(path)
    except (ImportError, AttributeError, ValueError, SyntaxError) as error:
        raise SkittishError(f"navigator {path}: {error}") from error
    if not callable(found):
        raise SkittishError(f"navigator {path}: {source} has no class or function named {name!r}")
    return found  # type: ignore[no-any-return]


@functools.cache
def _run_file(path: Path, _contents: bytes) -> dict[str, Any]:
    """The file's globals. It runs again only once its contents have changed."""
    sys.path.append(str(path.parent))  # so that it can import the files beside it, as a script can
    return runpy.run_path(str(path))

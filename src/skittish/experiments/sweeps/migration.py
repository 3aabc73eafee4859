"""Recognises the sweep of a folder in format 1, whose digests covered less, so that it can be brought up to date."""

import ast
import dataclasses
import functools
from collections.abc import Iterator
from types import CodeType, FunctionType, MethodType, ModuleType
from typing import Any

from skittish.experiments.sweeps.identity import Identity
from skittish.experiments.sweeps.plan import Games, Navigating, Player
from skittish.simulation.scenario import Collapse, Obstacle, Opponent, Scenario

_FIELDS = {
    Scenario: "grid start goal opponents obstacles collapses teammates sight mapped hidden limit work_per_tick name",
    Opponent: "kind at speed waypoints radius",
    Obstacle: "at waypoints speed",
    Collapse: "tick cells",
}


class FirstIdentity(Identity):
    """In format 1, code counted only as far as the edge of the first module met, and few objects by their state."""

    _home = ""

    def _base(self, entry: Games | Player) -> Any:
        if isinstance(entry, Navigating) and entry.file:
            return ast.unparse(ast.parse(entry.file.path.read_bytes()))
        return entry.base

    def _code(self, code: type | FunctionType) -> Iterator[bytes]:
        outer, self._home = self._home, self._home or code.__module__
        if code.__module__ == self._home and not self._home.startswith("skittish."):
            yield from self._parts(tuple(self._members(code)))
        self._home = outer

    def _imports(self, code: CodeType) -> Iterator[bytes]:
        return iter(())

    def _state(self, value: Any) -> Any:
        if type(value) in _FIELDS:
            return type(value), {name: getattr(value, name) for name in _FIELDS[type(value)].split()}
        if isinstance(value, functools.partial):
            return value.func, value.args, value.keywords
        if isinstance(value, MethodType):
            return value.__func__, value.__self__
        if isinstance(value, ModuleType) or not hasattr(value, "__dict__"):
            return (type(value).__name__,)
        if hasattr(value, "__wrapped__"):
            return (value.__wrapped__,)
        return (type(value), vars(value)) if dataclasses.is_dataclass(value) or callable(value) else (type(value),)

"""Tells sweeps apart. Two with the same identity play the same games with the same code."""

import dataclasses
import functools
import hashlib
import inspect
from collections.abc import Iterator, Mapping
from pathlib import PurePath
from types import CodeType, FunctionType
from typing import Any

import numpy as np

from skittish.experiments.sweeps.plan import Games, Navigating, Plan, Player, shown
from skittish.world.grid import Grid

_ATOMS = (str, bytes, int, float, complex, range, np.generic, PurePath, type(None))


def identity(plan: Plan) -> dict[str, Any]:
    """The plan as JSON. A digest stands for each entry's map, settings and, if it is a user's own, code."""
    seeds = plan.seeds
    return {
        "scenarios": [_entry(games) for games in plan.games],
        "learners" if plan.learns else "navigators": [_entry(player) for player in plan.players],
        "seeds": {"first": seeds[0], "last": seeds[-1], "count": len(seeds)} if isinstance(seeds, range) else seeds,
    }


def _entry(entry: Games | Player) -> dict[str, Any]:
    digest = hashlib.sha256()
    base = entry.code if isinstance(entry, Navigating) and entry.code else entry.base
    for part in _parts((base, entry.settings, entry.trip if isinstance(entry, Games) else None), {}, ""):
        digest.update(b"%d:%b" % (len(part), part))
    settings = {key: shown(value) for key, value in entry.settings.items()}
    return {"label": entry.label, "settings": settings, "digest": digest.hexdigest()[:32]}


def _parts(value: Any, seen: dict[int, Any], home: str) -> Iterator[bytes]:
    """What `value` is made of. Unlike a pickle, it is the same in every process and wherever the files lie.

    A user's code counts with whatever it names in its `home` module, so that an edited helper or constant shows too.
    """
    if isinstance(value, _ATOMS):
        yield repr(value.name if isinstance(value, PurePath) else value).encode()
    elif isinstance(value, np.ndarray) and not value.dtype.hasobject:
        yield from (repr((value.dtype, value.shape)).encode(), value.tobytes())
    elif isinstance(value, tuple):
        for item in (len(value), *value):
            yield from _parts(item, seen, home)
    elif id(value) not in seen:
        seen[id(value)] = value  # held, so that no later object takes its id
        if isinstance(value, type | FunctionType):
            yield value.__qualname__.encode()
            if value.__module__ != (home := home or value.__module__) or home.startswith("skittish."):
                return
        yield from _parts(tuple(_members(value)), seen, home)


def _members(value: Any) -> Any:
    if isinstance(value, list):
        return value
    if isinstance(value, Mapping):
        return value.items()
    if isinstance(value, set | frozenset):
        return sorted(repr(item) for item in value if isinstance(item, (*_ATOMS, tuple)))
    if isinstance(value, Grid):
        return value.occupancy, value.resolution, value.origin, value.neighbours
    if isinstance(value, type):
        return *value.__bases__, *(each for each in vars(value).items() if _is_own(*each))
    if isinstance(value, FunctionType):
        named = {name: value.__globals__[name] for name in _names(value.__code__) if _is_global(name, value)}
        closure = [cell.cell_contents for cell in value.__closure__ or ()]
        return value.__code__, value.__defaults__, value.__kwdefaults__, closure, named
    if isinstance(value, CodeType):
        return value.co_code, value.co_consts, value.co_names
    if isinstance(value, functools.partial):
        return value.func, value.args, value.keywords
    if inspect.ismethod(value):
        return value.__func__, value.__self__
    if isinstance(value, property | functools.cached_property):
        return (value.fget if isinstance(value, property) else value.func,)
    if inspect.ismodule(value) or not hasattr(value, "__dict__"):
        return (type(value).__name__,)
    if hasattr(value, "__wrapped__"):
        return (value.__wrapped__,)
    if dataclasses.is_dataclass(value) or callable(value):
        return type(value), vars(value)
    return (type(value),)


def _is_own(name: str, member: Any) -> bool:
    """Whether the author wrote this member of a class, rather than Python."""
    return inspect.isfunction(member) or not name.startswith(("__", "_abc_"))


def _is_global(name: str, function: FunctionType) -> bool:
    return name in function.__globals__ and not name.startswith("__")


def _names(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names(constant)

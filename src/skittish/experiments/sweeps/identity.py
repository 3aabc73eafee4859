"""Tells sweeps apart. Two with the same identity play the same games with the same code, whatever their labels."""

import dataclasses
import dis
import functools
import hashlib
import pickle
import random
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import PurePath
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np

from skittish.experiments.sweeps.packing import is_importable
from skittish.experiments.sweeps.plan import Games, Navigating, Plan, Player, shown
from skittish.experiments.sweeps.sources import source_digest
from skittish.world.grid import Grid

_ATOMS = (str, bytes, int, float, complex, range, np.generic, PurePath, type(None))


class _ArrayBytes(bytes):
    """A part that holds the numbers of an array."""


class Identity:
    """Digests what a value is made of. Unlike a pickle, that is the same in every process and wherever the files lie.

    Code that comes from a file counts by its source, with all that it imports and any arrays that it has loaded.
    That of a script or a notebook is sent to workers as it stands in memory, and counts so, with whatever it names:
    the rest of the script may change.
    """

    def __init__(self) -> None:
        self._source = functools.cache(source_digest)
        self._seen: dict[int, Any] = {}

    def of(self, plan: Plan) -> dict[str, Any]:
        """The plan as JSON."""
        seeds = plan.seeds
        return {
            "scenarios": [self._entry(games) for games in plan.games],
            "learners" if plan.learns else "navigators": [self._entry(player) for player in plan.players],
            "seeds": {"first": seeds[0], "last": seeds[-1], "count": len(seeds)} if isinstance(seeds, range) else seeds,
        }

    def _entry(self, entry: Games | Player) -> dict[str, Any]:
        digest, self._seen = hashlib.sha256(), {}
        for part in self._parts((self._base(entry), entry.settings, entry.trip if isinstance(entry, Games) else None)):
            digest.update(b"%d:%b" % (len(part), part))
        settings = {key: shown(value) for key, value in entry.settings.items()}
        return {"label": entry.label, "settings": settings, "digest": digest.hexdigest()[:32]}

    def _base(self, entry: Games | Player) -> Any:
        if isinstance(entry, Navigating) and entry.file:
            arrays = [part for part in self._parts(entry.base) if isinstance(part, _ArrayBytes)]  # such as weights
            return self._source(entry.file.path), entry.file.name, hashlib.sha256(b"".join(arrays)).digest()
        return entry.base

    def _parts(self, value: Any) -> Iterator[bytes]:
        if isinstance(value, _ATOMS):
            yield repr(value.name if isinstance(value, PurePath) else value).encode()
        elif isinstance(value, np.ndarray) and not value.dtype.hasobject:
            yield from (repr((value.dtype, value.shape)).encode(), _ArrayBytes(value.tobytes()))
        elif isinstance(value, tuple):
            for item in (len(value), *value):
                yield from self._parts(item)
        elif id(value) not in self._seen:
            self._seen[id(value)] = value  # held, so that no later object takes its id
            if isinstance(value, type | FunctionType):
                yield value.__qualname__.encode()
                yield from self._code(value)
            else:
                yield from self._parts(tuple(self._members(value)))

    def _code(self, code: type | FunctionType) -> Iterator[bytes]:
        if is_importable(code):
            yield self._source(code.__module__)
        else:
            yield from self._parts(tuple(self._members(code)))

    def _members(self, value: Any) -> Any:
        match value:
            case list():
                return value
            case Mapping():
                return value.items()
            case set() | frozenset():
                return sorted(repr(item) for item in value if isinstance(item, (*_ATOMS, tuple)))
            case Grid():
                return value.occupancy, value.resolution, value.origin, value.neighbours
            case type():
                return *value.__bases__, *(each for each in vars(value).items() if _is_written(*each))
            case FunctionType(__globals__=scope):
                named = {name: scope[name] for name in _names(value.__code__) if name in scope and name[:2] != "__"}
                closure = [cell.cell_contents for cell in value.__closure__ or ()]
                return value.__code__, value.__defaults__, value.__kwdefaults__, closure, named
            case CodeType():
                return value.co_code, value.co_consts, value.co_names, *self._imports(value)
            case property(fget=function) | functools.cached_property(func=function):
                return (function,)
        return self._state(value)

    def _imports(self, code: CodeType) -> Iterator[bytes]:
        """The modules that a function imports in its body, and any of their own that it names."""
        for step in dis.get_instructions(code):
            if step.opname == "IMPORT_NAME":
                yield from (self._source(f"{step.argval}.{name}") for name in code.co_names)

    def _state(self, value: Any) -> Any:
        if isinstance(value, ModuleType):
            return (self._source(value.__name__),)
        if hasattr(value, "__wrapped__"):
            return (value.__wrapped__,)
        if dataclasses.is_dataclass(value):
            return type(value), *_given_fields(value)
        with suppress(AttributeError, TypeError, ValueError):  # a tensor, whose pickle would hold its address
            return (np.array(value.tolist(), np.float64),)
        if not isinstance(value, random.Random | np.random.Generator | np.random.RandomState):  # often unseeded
            with suppress(TypeError, pickle.PicklingError):
                recipe = value.__reduce_ex__(pickle.DEFAULT_PROTOCOL)
                return (list(each) if isinstance(each, Iterator) else each for each in recipe)
        return (type(value),)


def _given_fields(record: Any) -> Iterator[tuple[str, Any]]:
    """Those that are not at their default, so that a release can add one. A scenario's name is only a label."""
    is_ours = type(record).__module__.startswith("skittish.")
    for field in dataclasses.fields(record):
        value = getattr(record, field.name, None)
        if not is_ours or (field.name != "name" and repr(value) != repr(field.default)):
            yield field.name, value


def _is_written(name: str, member: Any) -> bool:
    """Whether the author wrote this member of a class, rather than Python."""
    return isinstance(member, FunctionType) or not name.startswith(("__", "_abc_"))


def _names(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names(constant)

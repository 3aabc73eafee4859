"""Pickles a sweep's games and players for its workers, with any code that they could not import."""

import functools
import io
import pickle
import sys
import zlib
from collections.abc import Callable
from types import FunctionType
from typing import Any

import cloudpickle

from skittish.errors import SkittishError
from skittish.experiments.sweeps.plan import RESUME, Games, Player

_CACHED_FUNCTION = type(functools.cache(len))
_DISPATCHING_CODE = functools.singledispatch(len).__code__  # type: ignore[attr-defined]


def is_importable(code: Any) -> bool:
    """Whether a worker imports this class or function, rather than being sent it."""
    return code.__module__ in sys.modules and code.__module__ != "__main__" and "<" not in code.__qualname__


def pack(part: Games | Player) -> bytes:
    try:
        _Pickler(pickled := io.BytesIO()).dump(part)
    except (pickle.PicklingError, TypeError, AttributeError) as error:
        advice = "make open files, locks and the like in its constructor, not at the top of its file"
        raise SkittishError(f"{part.label} cannot be sent to workers ({error}); {advice}") from error
    return zlib.compress(pickled.getbuffer(), 1)


def unpack(packed: bytes) -> Any:
    try:
        return pickle.loads(zlib.decompress(packed))
    except Exception as error:
        cause = f"{type(error).__name__}: {error}"
        raise SkittishError(f"a worker cannot load the sweep's code ({cause}); install it and {RESUME}") from None


class _Pickler(cloudpickle.Pickler):  # type: ignore[misc]
    """cloudpickle cannot send what functools' decorators make of a function. Caches arrive empty."""

    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, _CACHED_FUNCTION) and not is_importable(value):
            return _cached, (value.__wrapped__, value.cache_parameters())
        if isinstance(value, FunctionType) and value.__code__ is _DISPATCHING_CODE and not is_importable(value):
            registry = dict(vars(value)["registry"])
            return functools.singledispatch, (vars(value)["__wrapped__"],), registry, None, None, _register
        if isinstance(value, functools.cached_property):
            return functools.cached_property, (value.func,), {"attrname": value.attrname}
        return super().reducer_override(value)


def _cached(function: Callable[..., Any], parameters: dict[str, Any]) -> Any:
    return functools.lru_cache(**parameters)(function)


def _register(dispatching: Any, registry: dict[type, Callable[..., Any]]) -> None:
    for kind, function in registry.items():
        dispatching.register(kind, function)

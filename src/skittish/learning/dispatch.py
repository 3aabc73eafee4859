"""Lets kernels call a NamedTuple's methods, so that one loop serves every learner and still loads from the cache."""

import functools
from collections.abc import Callable
from typing import Any, TypeVar

from numba.extending import overload

from skittish._jit import _OPTIONS

F = TypeVar("F", bound=Callable[..., Any])


def dispatched(function: F) -> F:
    """While compiling, replace `function(thing, ...)` by the method of that name on `thing`'s class."""

    options: Any = {"forceinline": True, **_OPTIONS}

    @overload(function, strict=False, jit_options=options)
    @functools.wraps(function)
    def pick(thing: Any, *_: Any) -> Any:
        return getattr(thing.instance_class, function.__name__)

    return function

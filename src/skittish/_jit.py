"""How kernels are compiled and cached.

Python validates and allocates; kernels loop. They run without numba's reference counting, which would cost more than
their work, so they can neither create nor return arrays.
"""

import functools
import hashlib
import os
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import platformdirs
from numba.core import config, event
from numba.extending import register_jitable

F = TypeVar("F", bound=Callable[..., Any])

_OPTIONS: dict[str, Any] = {"_nrt": False, "error_model": "numpy"}
_IMPORT = re.compile(rb"^from (skittish[\w.]*) import", re.MULTILINE)
_SOURCE_ROOT = Path(__file__).parent.parent


def kernel(function: F) -> F:
    """Compile a function that Python calls. It is cached on disk and releases the GIL."""
    folder = _cache_folder(function.__module__)
    previous, config.CACHE_DIR = config.CACHE_DIR, folder or ""  # type: ignore[attr-defined]
    try:
        return cast(F, numba.njit(cache=folder is not None, nogil=True, no_cfunc_wrapper=True, **_OPTIONS)(function))
    finally:
        config.CACHE_DIR = previous  # type: ignore[attr-defined]


def inlined(function: F) -> F:
    """Compile a small function into each kernel that calls it. From Python it stays a plain function."""
    return cast(F, register_jitable(forceinline=True, **_OPTIONS)(function))


def subroutine(function: F) -> F:
    """Like `inlined`, but called rather than copied: for long functions, which compile sooner that way."""
    return cast(F, register_jitable(**_OPTIONS)(function))


@contextmanager
def on_first_compile(notify: Callable[[], None]) -> Iterator[None]:
    """Call `notify` once if any kernel has to be compiled rather than loaded from the cache."""
    notify_once = functools.cache(notify)

    class Listener(event.Listener):
        def on_start(self, _: event.Event) -> None:
            notify_once()

        def on_end(self, _: event.Event) -> None: ...

    with event.install_listener("numba:compile", Listener()):
        yield


@functools.cache
def _cache_folder(module: str) -> str | None:
    """A writable folder named after the module's sources, or None.

    numba notices edits to a kernel's own file only, and would keep stale copies of what it calls from others.
    """
    root = os.environ.get("NUMBA_CACHE_DIR") or platformdirs.user_cache_dir("skittish")
    folder = Path(root, _fingerprint(module)[:16])
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError:
        return None
    return str(folder) if os.access(folder, os.W_OK) else None


@functools.cache
def _fingerprint(module: str) -> str:
    """A hash of the module's source and of all the package's modules that it imports, however indirectly."""
    source = _SOURCE_ROOT.joinpath(*module.split(".")).with_suffix(".py").read_bytes()
    imported = "".join(_fingerprint(name.decode()) for name in _IMPORT.findall(source))
    return hashlib.sha256(source + imported.encode()).hexdigest()

"""Working memory, shared by all the navigators of a thread. No decision depends on what was left in it."""

import functools
import threading
from collections.abc import Callable
from typing import TypeVar

T = TypeVar("T")

_SIZES_KEPT = 3


def per_thread(allocate: Callable[[int], T]) -> Callable[[int], T]:
    """Keep what `allocate(size)` returns, for each thread and its last few sizes."""

    class Local(threading.local):
        def __init__(self) -> None:
            self.allocate = functools.lru_cache(_SIZES_KEPT)(allocate)

    local = Local()
    return functools.wraps(allocate)(lambda size: local.allocate(size))

"""Large arrays that follow a map as it grows or shifts."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

_HEADROOM = 1.1  # SLAM's maps grow bit by bit


class Buffer:
    """Memory for one array at a time. Touching fresh pages for a large map would take longer than a step may."""

    def __init__(self, dtype: DTypeLike) -> None:
        self._memory = np.empty(0, dtype)

    def __reduce__(self) -> tuple[Any, ...]:
        return Buffer, (self._memory.dtype,)  # the array in it is copied by whoever holds that

    def full(self, shape: Sequence[int], value: float) -> NDArray[Any]:
        """Like `np.full`, in place of the last."""
        size = math.prod(shape)
        if len(self._memory) < size:
            self._memory = np.full(int(size * _HEADROOM), value, self._memory.dtype)
        else:
            self._memory[:size] = value
        return self._memory[:size].reshape(shape)


def copy_overlap(old: NDArray[Any], new: NDArray[Any], up: int, right: int) -> None:
    """Copy what two arrays have in common, where `new[0, 0]` is the place of `old[up, right]`."""
    source, target = old[max(up, 0) :, max(right, 0) :], new[max(-up, 0) :, max(-right, 0) :]
    rows, columns = np.minimum(source.shape, target.shape)
    target[:rows, :columns] = source[:rows, :columns]

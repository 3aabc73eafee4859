"""The form of the numbers that a driver is given."""

from contextlib import suppress

import numpy as np
from numpy.typing import NDArray

from skittish.errors import SkittishError


def check_array(given: object, shape: tuple[int, ...], rule: str) -> NDArray[np.float64]:
    """A copy in floats, of this shape, whose first length may be -1 for any. Otherwise it raises with the `rule`."""
    with suppress(TypeError, ValueError, OverflowError):
        array = np.array(given, np.float64, order="C")
        if not array.size or (array.ndim and array.shape[1:] == shape[1:]):
            return array.reshape(shape)
    raise SkittishError(f"{rule}, not {given!r:.80}")

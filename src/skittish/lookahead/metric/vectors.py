"""Complex numbers as vectors, in kernels. `abs` and `*` guard against overflow and NaN, at some cost."""

import math

from skittish._jit import inlined

_TINY = 1e-9


@inlined
def square(vector: complex) -> float:
    return vector.real * vector.real + vector.imag * vector.imag


@inlined
def length(vector: complex) -> float:
    return math.sqrt(square(vector))


@inlined
def scaled(vector: complex, factor: float) -> complex:
    return complex(vector.real * factor, vector.imag * factor)


@inlined
def unit(vector: complex, least: float = _TINY) -> complex:
    """Of length 1, or in proportion if it was shorter than `least`."""
    return scaled(vector, 1 / max(length(vector), least))


@inlined
def capped(vector: complex, most: float) -> complex:
    return scaled(vector, min(most / (length(vector) + _TINY), 1.0))


@inlined
def nearest_pass(start: complex, end: complex) -> float:
    """How near to 0 the segment between two points comes."""
    along = end - start
    share = -(start.real * along.real + start.imag * along.imag) / (square(along) + _TINY)
    return length(start + scaled(along, min(max(share, 0.0), 1.0)))

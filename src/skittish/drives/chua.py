"""The fractional-order Chua oscillator: the boredom paper's source of rewards."""

import functools
import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from skittish._jit import kernel
from skittish.errors import SkittishError, check_count, check_number, unknown_name

Series = NDArray[np.float64]  # [3, samples]: x, y and z

MAX_SAMPLES = 2**24
_BLOCK = 128  # samples whose memory of one another is summed directly
_ESCAPED = 20.0  # the attractor lies within 6 of the origin


class Circuit(NamedTuple):
    """The constants of eqs 6-7. The paper gives none, so these are Petráš's."""

    a: float = 10.725
    beta: float = 10.593
    gamma: float = 0.268
    m0: float = -1.1726
    m1: float = -0.7872
    h: float = 0.005
    orders: tuple[float, float, float] = (0.93, 0.99, 0.92)
    start: tuple[float, float, float] = (0.6, 0.1, -0.6)


PRESETS = {"paper": Circuit(), "chaotic": Circuit(h=0.02)}


def chua(samples: int, preset: str = "paper", **constants: Any) -> NDArray[np.float64]:
    """The oscillator's (x, y, z) as an array (samples, 3), the initial state first: Loyola et al. eqs 6-7.

    Every sample remembers all earlier ones (Grünwald-Letnikov), at a cost of O(n log^2 n) in all.

    Args:
        samples: How many rows.
        preset: `paper` settles on a cycle of about 2,035 samples. `chaotic` takes longer steps and never repeats.
        constants: Replace the preset's `a`, `beta`, `gamma`, `m0`, `m1`, `h`, `orders` or `start`.

    Raises:
        SkittishError: If the orbit leaves the attractor.
    """
    samples = check_count("samples", samples, 0, MAX_SAMPLES)
    circuit = _circuit(preset, constants)
    # A slot holds its sample's memory term until the sample replaces it.
    series = np.zeros((3, max(1 << samples.bit_length(), _BLOCK)))
    series[:, 0] = circuit.start
    weights = _binomials(circuit.orders, series.shape[1])
    spectrum = functools.cache(lambda size: np.fft.rfft(weights[:, :size]))
    for first in range(0, samples, _BLOCK):
        if span := first & -first:  # each pair of blocks meets in exactly one of these convolutions
            past = np.fft.rfft(series[:, first - span : first], 2 * span)
            series[:, first : first + span] += np.fft.irfft(past * spectrum(2 * span))[:, span:]
        if (reached := _integrate(circuit, weights, series, first)) < min(first + _BLOCK, samples):
            raise SkittishError(
                f"the oscillator diverges at sample {reached}: its constants or start leave the attractor"
            )
    return series[:, :samples].T.copy()


def _circuit(preset: str, constants: dict[str, Any]) -> Circuit:
    if preset not in PRESETS:
        raise unknown_name("preset", preset, PRESETS)
    checked: dict[str, Any] = {}
    for name, value in constants.items():
        if name not in Circuit._fields:
            raise unknown_name("constant", name, Circuit._fields)
        low = 0 if name in ("h", "orders") else -math.inf
        if name not in ("orders", "start"):
            checked[name] = check_number(name, value, low, above=True)
        elif np.shape(value) == (3,):
            checked[name] = tuple(check_number(name, each, low, above=True) for each in value)
        else:
            raise SkittishError(f"{name} must be three numbers, for x, y and z, not {value!r}")
    return PRESETS[preset]._replace(**checked)


def _binomials(orders: tuple[float, ...], count: int) -> Series:
    """The weights of memory: c_0 = 1 and c_j = (1 - (1 + q) / j) c_(j-1), for each order q."""
    factors = np.ones((3, count))
    factors[:, 1:] -= (1 + np.array(orders)[:, None]) / np.arange(1, count)
    return np.cumprod(factors, axis=1, dtype=np.float64)


@kernel
def _integrate(circuit: Circuit, weights: Series, series: Series, first: int) -> int:
    """Fill in the block that begins at `first`. Returns its end, or the sample at which the orbit escaped."""
    a, beta, gamma, m0, m1, h, (q1, q2, q3), _ = circuit
    x, y, z = series[0], series[1], series[2]
    hx, hy, hz, end = h**q1, h**q2, h**q3, first + _BLOCK
    for k in range(first, end):
        if k:
            diode = m1 * x[k - 1] + (m0 - m1) * (abs(x[k - 1] + 1) - abs(x[k - 1] - 1)) / 2
            x[k] = a * (y[k - 1] - x[k - 1] - diode) * hx - x[k]
            y[k] = (x[k] - y[k - 1] + z[k - 1]) * hy - y[k]
            z[k] = (-beta * y[k] - gamma * z[k - 1]) * hz - z[k]
        if not abs(x[k]) + abs(y[k]) + abs(z[k]) < _ESCAPED:
            return k
        for axis in range(3):
            sample, later, weight = series[axis, k], series[axis, k + 1 : end], weights[axis, 1:]
            for j in range(len(later)):
                later[j] += weight[j] * sample
    return end

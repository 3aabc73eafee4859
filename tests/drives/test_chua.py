import numpy as np
import pytest

import skittish as sk

# Worked out with full memory in 40-digit arithmetic.
REFERENCE = {
    0: (0.6, 0.1, -0.6),
    1: (0.5738172816, 0.0983347572, -0.5587291364),
    2: (0.5685168069, 0.0973795841, -0.5428471415),
    5: (0.5794209496, 0.0957105896, -0.5275848953),
    100: (1.8233442964, 0.2403133097, -1.1368299814),
    1000: (0.7533166464, -0.3181183356, -0.7550922921),
}


def test_reference_values():
    series = sk.chua(1001)
    assert series.shape == (1001, 3)
    np.testing.assert_allclose(series[list(REFERENCE)], list(REFERENCE.values()), rtol=0, atol=1e-9)


def test_late_samples_remember_the_whole_past():
    """Eq. 6 for z, summed directly, holds at every size of block."""
    _, y, z = sk.chua(20_000).T
    weights = np.cumprod(1 - 1.92 / np.arange(1, 20_000))
    for k in (127, 128, 129, 4096, 12_345, 19_999):
        assert z[k] == pytest.approx((-10.593 * y[k] - 0.268 * z[k - 1]) * 0.005**0.92 - weights[:k] @ z[k - 1 :: -1])


@pytest.mark.parametrize("samples", [0, 1, 128, 129, 512])
def test_a_shorter_series_is_a_prefix(samples):
    np.testing.assert_array_equal(sk.chua(samples), sk.chua(2000)[:samples])


def test_only_the_chaotic_preset_magnifies_a_nudge():
    def gap(preset):
        return np.abs(sk.chua(20_000, preset) - sk.chua(20_000, preset, start=(0.6 + 1e-9, 0.1, -0.6))).max()

    assert gap("paper") < 1e-5
    assert gap("chaotic") > 0.1


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"start": (3, 3, 3)}, "diverges"),
        ({"orders": (1, 1, 1)}, "diverges"),
        ({"m0": -0.7872, "m1": -1.1726}, "diverges"),
        ({"samples": -1}, "samples must be"),
        ({"h": float("nan")}, "h must be"),
        ({"start": (1, 2)}, "three numbers"),
        ({"preset": "chaos"}, "did you mean 'chaotic'"),
        ({"betta": 1}, "did you mean 'beta'"),
    ],
)
def test_bad_input(arguments, message):
    with pytest.raises(sk.SkittishError, match=message):
        sk.chua(**{"samples": 10_000} | arguments)

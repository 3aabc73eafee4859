from collections import Counter

import numpy as np
import pytest

from skittish.lookahead.intuition.network import trained_layers
from training.games import play_map
from training.learner import gradients


def logits(layers, rows):
    for layer in layers:
        rows = np.maximum(sums := rows @ layer[:-1] + layer[-1], 0)
    return sums[:, 0]


def test_gradients_match_finite_differences():
    rng = np.random.default_rng(0)
    layers, rows, values = (
        [rng.normal(size=shape) for shape in ((6, 4), (5, 3), (4, 1))],
        rng.normal(size=(9, 5)),
        rng.random(9),
    )

    def loss():
        return np.mean(np.logaddexp(0, logits(layers, rows)) - values * logits(layers, rows))

    for layer, slopes in zip(layers, gradients(layers, rows, values), strict=True):
        for weight in np.ndindex(layer.shape):
            before = loss()
            layer[weight] += 1e-7
            assert slopes[weight] == pytest.approx((loss() - before) / 1e-7, abs=1e-4)


def test_the_shipped_weights_fit_the_features():
    """Played alone on new maps, they win as often as in training, and foretell what the games then teach."""
    rows, values, outcomes = zip(*(play_map(trained_layers(), (1, 0, seed)) for seed in range(12)), strict=True)
    errors = 1 / (1 + np.exp(-logits(trained_layers(), np.concatenate(rows)))) - np.concatenate(values)
    outcomes = sum(outcomes, Counter())
    assert outcomes["won"] > 0.5 * outcomes.total()
    assert abs(errors.mean()) < 0.01
    assert errors.std() < 0.1

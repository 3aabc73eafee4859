"""Fits the network to recent positions, by cross-entropy and Adam (Kingma & Ba 2015, algorithm 1)."""

from itertools import pairwise

import numpy as np

from skittish.lookahead.intuition.network import WIDTHS

BATCH = 1024
_MEMORY = 600_000  # positions
_AVERAGING = 0.005  # the weight of each step in `average`


class Learner:
    """Remembers positions with their values, and studies them in random batches.

    Attributes:
        average: The layers, averaged over the last few hundred steps, which play better than the latest.
    """

    def __init__(self, rng):
        self._rng, self._steps, self._seen = rng, 0, 0
        self._rows, self._values = np.empty((_MEMORY, WIDTHS[0]), np.float32), np.empty(_MEMORY, np.float32)
        self.layers = [rng.standard_normal((a + 1, b), np.float32) / a**0.5 for a, b in pairwise(WIDTHS)]
        self.average = [layer.copy() for layer in self.layers]
        self._moments = [np.zeros((2, *layer.shape), np.float32) for layer in self.layers]

    def remember(self, rows, values):
        places = (self._seen + np.arange(len(rows))) % _MEMORY
        self._rows[places], self._values[places], self._seen = rows, values, self._seen + len(rows)

    def study(self, steps, rate):
        for _ in range(steps):
            batch, self._steps = self._rng.integers(min(self._seen, _MEMORY), size=BATCH), self._steps + 1
            size = rate * (1 - 0.99**self._steps) ** 0.5 / (1 - 0.9**self._steps)
            slopes = gradients(self.layers, self._rows[batch], self._values[batch])
            for layer, average, (mean, square), slope in zip(
                self.layers, self.average, self._moments, slopes, strict=True
            ):
                mean += 0.1 * (slope + 1e-12 - mean)  # the 1e-12 keeps a dead unit's moments from going subnormal
                square += 0.01 * (slope * slope + 1e-20 - square)
                layer -= size * mean / (np.sqrt(square) + 1e-7)
                average += _AVERAGING * (layer - average)


def gradients(layers, rows, values):
    """Of the mean cross-entropy, for each layer."""
    inputs = [rows]
    for layer in layers:
        inputs.append(np.maximum(sums := inputs[-1] @ layer[:-1] + layer[-1], 0))
    errors, slopes = (0.5 + 0.5 * np.tanh(sums / 2) - values[:, None]) / len(rows), []
    for depth in reversed(range(len(layers))):
        slopes.insert(0, np.vstack((inputs[depth].T @ errors, errors.sum(axis=0))))
        if depth:
            errors = errors @ layers[depth][:-1].T * (inputs[depth] > 0)
    return slopes

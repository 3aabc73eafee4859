"""Means over scenes, with intervals. Runs on one scene are not independent, so each scene counts once."""

import math
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

_RESAMPLES = 4000


class Estimate(NamedTuple):
    """A figure and its 95% interval. A format applies to all three, as in `f"{estimate:.0%}"`."""

    value: float
    low: float
    high: float

    def __format__(self, form: str) -> str:
        return f"{self.value:{form}} ({self.low:{form}} to {self.high:{form}})"

    def exceeds(self, bound: float) -> bool | None:
        """None if the interval does not say."""
        return True if self.low > bound else False if self.high <= bound else None


def mean_of(values: Iterable[float]) -> Estimate:
    """With the percentile bootstrap's interval, which suits skewed values and stays within their range."""
    sample = np.fromiter(values, np.float64)
    means = np.random.default_rng(0).choice(sample, (_RESAMPLES, len(sample))).mean(axis=1)
    return Estimate(float(sample.mean()), *np.quantile(means, [0.025, 0.975]).tolist())


def geometric_mean_of(values: Iterable[float]) -> Estimate:
    """For values above 0 that differ so much between scenes that one would decide a plain mean."""
    return Estimate._make(map(math.exp, mean_of(map(math.log, values))))

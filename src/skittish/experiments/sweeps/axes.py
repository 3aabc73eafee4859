"""A list in a sweep's entry is an axis: each of its values makes a variant, with each value of every other axis."""

import itertools
import math
from collections.abc import Iterator, Mapping
from typing import Annotated, Any, TypeVar

import numpy as np
from pydantic import BeforeValidator, Field

from skittish.errors import SkittishError
from skittish.experiments.sweeps.plan import shown

MAX_VARIANTS = 10_000  # of one entry

T = TypeVar("T")


class Fields(dict[str, Any]):
    """A value that sets some fields of a record, such as a lidar. Each is a setting, named as in `lidar.noise`."""


def listed(given: Any) -> list[Any]:
    """The values of an axis. A named tuple is one value."""
    if isinstance(given, np.ndarray):
        return list(given.tolist())
    if isinstance(given, range) and given[MAX_VARIANTS:]:
        raise ValueError(f"{given} is over the limit of {MAX_VARIANTS:,} values")
    return list(given) if type(given) in (list, tuple, range) else [given]


Axis = Annotated[list[T], BeforeValidator(listed), Field(min_length=1)]


def combinations(axes: Mapping[str, list[Any]]) -> Iterator[dict[str, Any]]:
    if empty := [key for key, values in axes.items() if not values]:
        raise SkittishError(f"`{empty[0]}` lists no values")
    if (count := math.prod(map(len, axes.values()))) > MAX_VARIANTS:
        raise SkittishError(f"its lists make {count:,} combinations, over the limit of {MAX_VARIANTS:,}")
    return (dict(zip(axes, values, strict=True)) for values in itertools.product(*axes.values()))


def variants(name: str, label: str | None, axes: Mapping[str, list[Any]]) -> Iterator[tuple[str, dict[str, Any]]]:
    """A label and settings for each combination. Every setting follows a name, but only those that vary a label."""
    every = list(map(_spread, combinations(axes)))
    texts = [{key: f"{key}={shown(value)}" for key, value in settings.items()} for settings in every]
    fixed = set(texts[0].values()).intersection(*(each.values() for each in texts)) if label else set()
    for settings, told in zip(every, texts, strict=True):
        yield " ".join([label or name, *(text for text in told.values() if text not in fixed)]), settings


def _spread(settings: dict[str, Any]) -> dict[str, Any]:
    spread: dict[str, Any] = {}
    for key, value in settings.items():
        spread |= {f"{key}.{field}": each for field, each in value.items()} if type(value) is Fields else {key: value}
    return spread

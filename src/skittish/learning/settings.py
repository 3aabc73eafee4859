"""A learner's settings, checked."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Settings:
    """How to learn. `learn` describes each field."""

    method: str
    episodes: int
    alpha: float
    gamma: float
    epsilon: float

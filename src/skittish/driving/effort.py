"""How hard a driver thinks: its budget, and the parts that can be switched off to see what they earn."""

import functools
import warnings
from collections.abc import Callable, Collection

from skittish.drives.danger import Budget
from skittish.driving.settings import Tuning
from skittish.errors import SkittishWarning, check_count, check_number, unknown_name
from skittish.lookahead.settings import PARTS as PARTS_IN_CELLS

PARTS = ("history", "lookahead", "danger", "boredom")


def allot(
    tuning: Tuning, budget: int | Budget | None, without: Collection[str]
) -> tuple[Tuning, Callable[[float], float]]:
    """The tuning without those parts, and the function from danger to the steps of rollouts that a call may spend."""
    parts, planning = {without} if isinstance(without, str) else set(without), tuning.planning
    for part in parts.difference(PARTS):
        if part not in PARTS_IN_CELLS:
            raise unknown_name("part", part, PARTS)
        warnings.warn(f"only a navigator in cells can do without {part!r}; a driver ignores it", SkittishWarning, 3)
    if "history" in parts:
        tuning = tuning._replace(intent=tuning.intent._replace(evidence_rate=0.0))
    if "boredom" in parts:
        tuning = tuning._replace(drives=tuning.drives._replace(most_urgency=1.0))
    if "danger" in parts:
        planning = planning._replace(calm_budget=planning.full_budget, negligible=0.0, acceptable=0.0)
        tuning = tuning._replace(planning=planning)
    if "lookahead" in parts:
        budget = 0
    if callable(budget):
        return tuning, functools.partial(_asked, budget)
    if budget is None:
        return tuning, functools.partial(_scheduled, planning.calm_budget, planning.full_budget)
    return tuning, functools.partial(_scheduled, check_count("budget", budget), budget)


def _asked(budget: Budget, danger: float) -> float:
    return check_number("what budget returned", budget(danger))


def _scheduled(calm: int, full: int, danger: float) -> float:
    """Exponential in danger, as in Araiza-Illan & Dodd eq. 10.

    Departure: it rises, where theirs falls. Their robot stands still while it thinks, and ours does not.
    """
    return float(calm ** (1 - danger) * full**danger)

"""The tuned numbers of search and patrol in cells. They were chosen on generated and MovingAI maps, at a sight of 5."""

from typing import NamedTuple

from skittish.exploration.beam import Outlook


class Rating(NamedTuple):
    """How walls are guessed, and what a look at a cell is worth."""

    interest: float = 5.0  # of a free cell that has never been seen; it is rounded to a whole number under 64
    edge: float = 0.7  # the share more that the map's edge is worth, since it is on the way to nowhere else
    pocket: float = 42.0  # cells, times the share of walls: the least that a patch counts for, as coming back is dear
    opaque: float = 0.5  # a cell this likely to be a wall is expected to hide what is behind it
    prior_free: float = 8.0  # cells counted as free before any is seen
    prior_walls: float = 2.0  # and as walls
    line_prior: float = 6.0  # cells: the weight of the window's share of walls in that of one row or column


class Shunning(NamedTuple):
    """When a robot leaves a place that hazards hold, and for how long."""

    setbacks: int = 8  # times that it is driven off its plan with nothing to show
    ticks: int = 100  # until it tries again
    radius: int = 2  # cells round a hazard, within which it comes no nearer


class ExplorerSettings(NamedTuple):
    rating: Rating = Rating()
    outlook: Outlook = Outlook()
    shunning: Shunning = Shunning()
    patience: int = 60  # ticks of planning with nothing to show, before it walks right up to something instead

"""The record of one game."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from skittish.dynamics.itinerary import Itinerary
from skittish.navigators.decision import Decision
from skittish.simulation.scenario import Collapse
from skittish.simulation.simulator import Outcome
from skittish.world.grid import Grid
from skittish.world.moves import Cell

GONE = -1  # both coordinates of a hazard that has been buried


@dataclass(frozen=True, eq=False, repr=False)
class Trace:
    """What happened in a game, and why. Positions begin with the start; decision `t` leads from row `t` on."""

    name: str
    navigator: str
    seed: int
    outcome: Outcome
    grid: Grid  # before any collapse
    goal: Cell | None
    sight: int | None
    mapped: bool
    collapses: tuple[Collapse, ...]
    kinds: tuple[str, ...]  # of the hazards: each opponent's kind, then "obstacle" for each moving obstacle
    speeds: tuple[float, ...]  # of the hazards
    robots: NDArray[np.int32]  # [ticks + 1, robots, 2]
    hazards: NDArray[np.int32]  # [ticks + 1, hazards, 2]
    decisions: tuple[tuple[Decision, ...], ...]  # [ticks][robots]
    seconds: NDArray[np.float64]  # [ticks] spent deciding; the only part that differs between runs of one seed
    radius: float = 0.0  # m, of a robot; with 0, nothing has a body
    opponent_radius: float = 0.0  # m
    goals: tuple[Cell, ...] = ()  # where there are several, in place of `goal`
    visit: str = "all"

    @property
    def ticks(self) -> int:
        return len(self.decisions)

    @property
    def path(self) -> list[Cell]:
        """The first robot's cells, its start included."""
        return [(x, y) for x, y in self.robots[:, 0].tolist()]

    @property
    def visited(self) -> list[tuple[int, Cell]]:
        """Each of several `goals` that was reached, after the tick on which it was."""
        itinerary = Itinerary(self.goals, self.visit)
        ticks = enumerate(self.robots.tolist() if self.goals else ())
        return [(tick, (x, y)) for tick, robots in ticks for x, y in robots for _ in range(itinerary.pass_by((x, y)))]

    def _repr_html_(self) -> str:
        from skittish.views.notebook import trace_html

        return trace_html(self)

    def __repr__(self) -> str:
        return (
            f"<Trace of {self.navigator} on {self.name!r}, seed {self.seed}: {self.outcome} after {self.ticks} ticks>"
        )

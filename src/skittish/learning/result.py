"""What learning on a map gives."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from skittish._jit import kernel
from skittish.learning.settings import Settings
from skittish.world.fields import FAR, tick_field
from skittish.world.grid import Grid
from skittish.world.moves import DX, DY, Cell, Exits, allows
from skittish.world.routes import Route

UNDECIDED = -1  # in a policy: all moves look alike


class Curve(NamedTuple):
    """The learning curve: one entry for each episode."""

    steps: NDArray[np.int64]
    returns: NDArray[np.float64]  # the sum of its rewards, undiscounted
    arrived: NDArray[np.bool_]  # whether it ended by itself, rather than at the step cap

    @property
    def first_arrival(self) -> int | None:
        """The steps taken in all until the first episode that arrived was over."""
        return int(self.steps[: self.arrived.argmax() + 1].sum()) if self.arrived.any() else None


@dataclass(frozen=True, eq=False)
class Learned:
    """The outcome of `learn`. Arrays are indexed [y, x].

    Moves are numbered east, south, west, north, and then south-east, south-west, north-west, north-east and stay.

    Attributes:
        settings: Those that were used, whether given or picked.
        q: [y, x, move]: the discounted reward expected of each move.
        visits: The steps taken from each cell during training.
        curve: The `steps`, `returns` and `arrived` of each episode.
    """

    grid: Grid
    start: Cell
    goal: Cell
    settings: Settings
    seed: int
    q: NDArray[np.float64]
    visits: NDArray[np.int64]
    curve: Curve

    @property
    def updates(self) -> int:
        """The updates made: one for each step taken."""
        return int(self.curve.steps.sum())

    @cached_property
    def values(self) -> NDArray[np.float64]:
        """The value of each cell's best move."""
        return np.asarray(self.q.max(axis=2))

    @cached_property
    def policy(self) -> NDArray[np.int8]:
        """Each cell's best move; -1 on walls, on the goal, and where all moves look alike."""
        policy = np.empty(self.q.shape[:2], np.int8)
        _fill_policy(self.q.reshape(policy.size, -1), self.grid.exits, policy.ravel())
        policy[self.goal[::-1]] = UNDECIDED
        return policy

    @cached_property
    def route(self) -> Route | None:
        """The greedy route from the start, or None if it does not arrive."""
        return self.route_from(self.start)

    @property
    def trouble(self) -> str | None:
        """Why the greedy route does not arrive, in words; None if it does."""
        if self.route:
            return None
        grid = self.grid
        if tick_field(grid.exits, grid.width, grid.index(self.goal))[grid.index(self.start)] == FAR:
            return f"walls or unmapped space lie between {self.start} and {self.goal}"
        if self.settings.method == "value-iteration":
            return f"with these settings, the best policy gets no farther than {self.walk(self.start)[-1]}"
        arrivals = f"{self.curve.arrived.sum():,} of {len(self.curve.arrived):,} episodes reached the goal"
        return f"it gets no farther than {self.walk(self.start)[-1]}, and {arrivals}"

    def route_from(self, cell: Cell) -> Route | None:
        """The greedy route from any free cell, or None if it does not arrive."""
        walked = self.walk(cell)
        return Route(walked) if walked[-1] == self.goal else None

    def walk(self, cell: Cell) -> list[Cell]:
        """The cells that the policy visits from `cell`, until it arrives, is undecided or would go round again."""
        cell, walked = self.grid.check_free(cell, "start"), {}
        while cell not in walked:
            x, y = cell
            walked[cell] = move = self.policy.item(y, x)
            if move != UNDECIDED and allows(self.grid.exits.item(self.grid.index(cell)), move):
                cell = x + DX[move], y + DY[move]
        return list(walked)

    def _repr_png_(self) -> bytes | None:
        from skittish.views.notebook import learning_png

        return learning_png(self)

    def __repr__(self) -> str:
        outcome = f"arrives in {self.route.ticks} moves" if self.route else "does not arrive"
        return f"<Learned by {self.settings.method} in {self.updates:,} updates: the greedy route {outcome}>"


@kernel
def _fill_policy(q: NDArray[np.float64], exits: Exits, policy: NDArray[np.int8]) -> None:
    """Of moves that differ only by rounding, the first is taken: straight moves come first, and make shorter routes."""
    for cell in range(q.shape[0]):
        best, worst = -np.inf, np.inf
        for move in range(q.shape[1]):
            best, worst = max(best, q[cell, move]), min(worst, q[cell, move])
        policy[cell] = UNDECIDED
        for move in range(q.shape[1] if exits[cell] and worst < best else 0):
            if q[cell, move] >= best - 1e-12 * abs(best):
                policy[cell] = move
                break

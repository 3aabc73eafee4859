"""The baselines that look one move ahead."""

from skittish.errors import check_count, check_number
from skittish.navigators.baselines.base import Baseline
from skittish.world.grid import Grid
from skittish.world.moves import Cell
from skittish.world.routes import Path


class Shortest(Baseline):
    """Takes the quickest way, replanned each tick, and steps aside only from a hazard that could touch it at once."""

    def plan(self, here: int, safest: list[int]) -> tuple[str, Path]:
        return self.travel(here, safest)


class PotentialField(Baseline):
    """Rolls down the potential `to_goal + gain / 2 * (1 / d - 1 / radius) ** 2`, for a hazard `d < radius` moves away.

    The repulsion is Khatib's (1986). Departure: both distances go round walls, so that no wall makes a local minimum.

    Args:
        gain: The strength of the repulsion.
        radius: Its range, in moves.
    """

    def __init__(
        self,
        grid: Grid,
        goal: Cell | None = None,
        *,
        seed: int = 0,
        sight: int | None = None,
        gain: float = 20.0,
        radius: int = 5,
    ) -> None:
        super().__init__(grid, goal, seed=seed, sight=sight)
        self.gain, self.radius = check_number("gain", gain), check_count("radius", radius, 1, 10_000)
        self.horizon = max(self.horizon, self.radius)

    def plan(self, here: int, safest: list[int]) -> tuple[str, Path]:
        potentials = {cell: self._potential(cell) for cell in safest}
        lowest = min(potentials.values())
        return self.travel(here, [cell for cell in safest if potentials[cell] == lowest])

    def _potential(self, cell: int) -> float:
        distance = min(max(int(self.clearance[cell]), 1), self.radius)
        return int(self.to_goal[cell]) + self.gain / 2 * (1 / distance - 1 / self.radius) ** 2

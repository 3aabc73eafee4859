"""The rule for several goals, which navigators, the simulator and traces all follow."""

from collections.abc import Iterable

from skittish.errors import unknown_name
from skittish.world.moves import Cell

VISITS = ("all", "any", "in-order")


class Itinerary:
    """Goals that are ticked off as robots stand on them.

    Args:
        visit: Which must be reached: `all`, `any`, or all `in-order`. Only then does it count that one is listed twice.

    Attributes:
        cells: Those that are left. The last is never taken out, so that a robot has somewhere to stay.
        targets: Those of them that count now.
        finished: Whether there is no more to do.
    """

    def __init__(self, cells: Iterable[Cell], visit: str = "all") -> None:
        if visit not in VISITS:
            raise unknown_name("way to visit goals", visit, VISITS)
        self.cells = list(cells if visit == "in-order" else dict.fromkeys(cells))
        self.visit, self.finished = visit, False
        self._aim()

    @property
    def is_final(self) -> bool:
        """Whether reaching a target finishes it."""
        return self.visit == "any" or len(self.cells) == 1

    def pass_by(self, cell: Cell) -> int:
        """Note that a robot stands on a cell. Returns how many goals that ticks off."""
        count = 0
        while cell in self.targets and not self.finished:
            self.finished, count = self.is_final, count + 1
            if not self.finished:
                self.cells.remove(cell)
                self._aim()
        return count

    def _aim(self) -> None:
        self.targets = set(self.cells[:1] if self.visit == "in-order" else self.cells)

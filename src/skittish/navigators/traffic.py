"""Keeps the robots of a team apart."""

from collections.abc import Callable, Iterable, Sequence

from skittish.world.moves import Cell


def give_way(positions: Sequence[Cell], choices: Callable[[int], Iterable[Cell]], order: Iterable[int]) -> list[Cell]:
    """A next cell for each robot, such that no two share a cell, swap cells or cross diagonally.

    Robots choose in `order`, each taking the first of its `choices` that it can. One that stands in the way must choose
    at once, and if it has nowhere to go, the other tries its next choice. This is priority inheritance with
    backtracking (Okumura et al., 2019).
    """
    standing = {cell: robot for robot, cell in enumerate(positions)}
    targets: dict[int, Cell] = {}
    taken: set[Cell] = set()
    crossings: set[Cell] = set()  # twice the midpoint of each move

    def choose(robot: int) -> bool:
        x, y = here = positions[robot]
        for cell in choices(robot):
            crossing = x + cell[0], y + cell[1]
            if cell in taken or crossing in crossings:
                continue
            targets[robot] = cell
            taken.add(cell)
            crossings.add(crossing)
            if (other := standing.get(cell, robot)) in targets or choose(other):
                return True
            crossings.remove(crossing)
        targets[robot] = here
        taken.add(here)
        return False

    for robot in order:
        if robot not in targets:
            choose(robot)
    return [targets[robot] for robot in range(len(positions))]

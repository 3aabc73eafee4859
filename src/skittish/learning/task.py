"""Getting from a start to a goal on a map, as a world to learn in."""

from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from skittish._jit import inlined, kernel
from skittish._random import fraction, scramble
from skittish.errors import SkittishError
from skittish.learning.model import Model, record
from skittish.learning.settings import MAX_REWARD, Settings
from skittish.world.grid import Grid
from skittish.world.moves import DX, DY, MOVES, Cell, Exits, allows, find_exits, follow

Rewards = NDArray[np.float64]  # [cells, moves]; or [1, moves] if all cells pay alike

# A table, as the compiler turns a test of the exits into a branch that cannot be predicted.
_ALLOWED = np.array([[allows(exits, move) for move in range(len(MOVES))] for exits in range(256)])

# What each move becomes when it slips to one side or the other: the nearest moves that the map has.
_VEERS = np.array(
    [
        [[3, 1], [0, 2], [1, 3], [2, 0], *[[8, 8]] * 5],
        [[7, 4], [4, 5], [5, 6], [6, 7], [0, 1], [1, 2], [2, 3], [3, 0], [8, 8]],
    ]
)


def move_count(grid: Grid) -> int:
    """Nine moves with staying, as in the danger paper; or four without, as in the boredom paper."""
    return len(MOVES) if grid.neighbours == 8 else 4


def aims(grid: Grid) -> NDArray[np.uint32]:
    """[cells, moves]: the cell that each move would reach if there were no walls; off the map, the cell itself."""
    exits = find_exits(np.ones((grid.height, grid.width), np.bool_), grid.neighbours).ravel()
    aimed = np.empty((len(exits), move_count(grid)), np.uint32)
    _fill_aims(exits, grid.width, aimed)
    return aimed


def _reward_table(grid: Grid, rewards: ArrayLike | None) -> Rewards:
    """The caller's rewards, for aiming at each cell or for each move from each cell, as a checked table."""
    shape, moves = (grid.height, grid.width), move_count(grid)
    if rewards is None:
        return np.zeros((1, moves))
    try:
        given = np.array(rewards, np.float64, order="C")
    except (TypeError, ValueError) as error:
        raise SkittishError(f"rewards must be an array of numbers: {error}") from None
    if given.shape not in (shape, (*shape, moves)):
        raise SkittishError(f"rewards must have shape {shape} or {(*shape, moves)} on this map, not {given.shape}")
    if not (np.abs(given) <= MAX_REWARD).all():
        raise SkittishError(f"rewards must be finite numbers, no larger than {MAX_REWARD:g}")
    return given.ravel()[aims(grid)] if given.shape == shape else given.reshape(-1, moves)


class Task(NamedTuple):
    """Only the goal ends an episode. An illegal move is paid for, and leaves the robot where it was."""

    exits: Exits
    offsets: NDArray[np.int64]  # [exits, moves]: what a move adds to the index of a cell with those exits
    start: int
    goal: int
    rewards: Rewards
    goal_reward: float  # added on entering the goal
    slip: float  # the chance that a move veers
    max_steps: int

    @classmethod
    def on(cls, grid: Grid, start: Cell, goal: Cell, settings: Settings, rewards: ArrayLike | None) -> Self:
        offsets = _ALLOWED * (np.array(DY) * grid.width + DX)
        trip = grid.index(start), grid.index(goal), _reward_table(grid, rewards)
        return cls(grid.exits, offsets, *trip, settings.goal_reward, settings.slip, settings.max_steps)

    def reset(self) -> int:
        return self.start

    def step(self, state: int, action: int, bits: np.uint64) -> tuple[int, float, bool, int]:
        reached, reward = _move(self, state, _slip(self, action, bits))
        return reached, reward, reached == self.goal, self.max_steps

    def blank_model(self) -> Model:
        """With room for each move's three ways to go, and for where it is aimed."""
        moves = self.rewards.shape[1]
        cells = int(np.count_nonzero(self.exits)) + 1
        return Model.blank(len(self.exits), moves, cells * moves * (4 if self.slip else 2))

    def exact_model(self) -> Model:
        model = self.blank_model()
        _fill_model(self, model)
        return model


class CountedTask(NamedTuple):
    """A control for the boredom paper: entering a cell for the nth time also pays 1 / sqrt(n) - 1."""

    task: Task
    visits: NDArray[np.int64]  # [cells], kept by the episode loop

    def reset(self) -> int:
        return self.task.start

    def step(self, state: int, action: int, bits: np.uint64) -> tuple[int, float, bool, int]:
        task = self.task
        reached, reward = _move(task, state, _slip(task, action, bits))
        count = self.visits[reached] + (reached == state) + 1
        return reached, reward + 1 / np.sqrt(count) - 1, reached == task.goal, task.max_steps


@inlined
def _slip(task: Task, move: int, bits: np.uint64) -> int:
    if task.slip > 0:
        draw = fraction(scramble(bits))
        if draw < task.slip:
            return _veer(task, move, int(2 * draw < task.slip))
    return move


@inlined
def _veer(task: Task, move: int, side: int) -> int:
    return int(_VEERS[int(task.rewards.shape[1] > 4), move, side])


@inlined
def _move(task: Task, cell: int, move: int) -> tuple[int, float]:
    column = np.uintp(move)
    reached = cell + task.offsets[task.exits[np.uintp(cell)], column]
    reward = task.rewards[np.uintp(cell if len(task.rewards) > 1 else 0), column]
    return reached, reward + task.goal_reward if reached == task.goal else reward


@kernel
def _fill_aims(exits: Exits, width: int, aimed: NDArray[np.uint32]) -> None:
    for cell in range(aimed.shape[0]):
        for move in range(aimed.shape[1]):
            aimed[cell, move] = follow(cell, exits[cell], move, width)


@kernel
def _fill_model(task: Task, model: Model) -> None:
    for cell in range(len(task.exits)):
        for move in range(task.rewards.shape[1] if task.exits[cell] and cell != task.goal else 0):
            ways = (move, 1 - task.slip), (_veer(task, move, 0), task.slip / 2), (_veer(task, move, 1), task.slip / 2)
            for made, chance in ways:
                if chance:
                    reached, reward = _move(task, cell, made)
                    record(model, cell, move, reward, reached, reached == task.goal, chance)

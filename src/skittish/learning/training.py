"""Learning to get from a start to a goal on a map."""

import dataclasses
import threading
import warnings
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from typing import Any

import loky
import numpy as np
from numpy.typing import ArrayLike, NDArray

from skittish._random import Purpose, new_stream, seed_sequence
from skittish.errors import SkittishError, SkittishWarning, check_count
from skittish.learning.boredom import FADE, Boredom, Intrinsic, check_intrinsic
from skittish.learning.chaos import chaotic_rewards
from skittish.learning.episodes import Learner, Run, World, play, play_turn
from skittish.learning.network import Network
from skittish.learning.planning import value_iteration
from skittish.learning.result import Curve, Learned
from skittish.learning.settings import suit_map
from skittish.learning.table import Table
from skittish.learning.task import CountedTask, Task, aims
from skittish.world.grid import Grid
from skittish.world.moves import Cell

Progress = Callable[[int, int], object]  # is told the episodes done, and how many there are

MAX_CELLS = 2**23


class DivergenceError(SkittishError):
    """The values have grown far past anything that the rewards could add up to."""


def learn(
    grid: Grid,
    start: Cell,
    goal: Cell,
    method: str = "boredom",
    *,
    episodes: int | None = None,
    alpha: float | None = None,
    gamma: float | None = None,
    epsilon: float | None = None,
    seed: int = 0,
    max_steps: int | None = None,
    slip: float | None = None,
    goal_reward: float | None = None,
    rewards: ArrayLike | None = None,
    intrinsic: Intrinsic | None = None,
    trace_decay: float | None = None,
    centres: tuple[int, int] | None = None,
    bored: float | None = None,
    progress: Progress | None = None,
) -> Learned:
    """Learn by trial and error to get from `start` to `goal`. Settings that are left out are picked to suit the map.

    There are nine moves, staying included, or four if `grid.neighbours` is 4. An illegal move goes nowhere.

    Args:
        method: `boredom`, `q-learning`, `sarsa`, `sarsa-rbf`, `sarsa-chaos`, `sarsa-chaos-mix`, `sarsa-count`; or
            `value-iteration`, which reads the map and gives the exact answer.
        episodes: How many times to set out from the start.
        alpha: The learning rate, above 0 and at most 1.
        gamma: The discount, above 0 and below 1.
        epsilon: The chance of a random move in the first episode. It falls linearly toward 0.
        seed: One seed gives one result.
        max_steps: Cuts an episode short. By default it is ten times the cells.
        slip: The chance that a move veers to the next direction on one side or the other.
        goal_reward: Paid on entering the goal. By default it is 1, or 100 for the boredom paper's methods.
        rewards: Further rewards: [y, x] for aiming at each cell, or [y, x, move] for each move from each cell.
        intrinsic: For `boredom`: your own `intrinsic(cell, move, tries)`, from 0 (dull) to 1, in place of ours.
        trace_decay: For `sarsa-rbf`: lambda.
        centres: For `sarsa-rbf`: how many Gaussians there are across and down. By default they are the paper's (6, 5);
            but if every setting is left out, there is one for each cell, up to (32, 32).
        bored: For `sarsa-chaos`: the paper's random draw. Above 0.5 the whole table is filled, and otherwise half.
        progress: Called now and then with the episodes done, and how many there are.

    Raises:
        SkittishError: If a setting is out of range, or the values diverge.
    """
    given: dict[str, Any] = {"episodes": episodes, "alpha": alpha, "gamma": gamma, "epsilon": epsilon, "slip": slip}
    given |= {"max_steps": max_steps, "goal_reward": goal_reward}
    given |= {"trace_decay": trace_decay, "centres": centres, "bored": bored}
    request = _Request(grid, start, goal, method, rewards=rewards, intrinsic=intrinsic, **given)
    result = request.learn(check_count("seed", seed), progress)
    if all(value is None for value in given.values()) and result.route is None:
        warnings.warn(f"the greedy route does not arrive: {result.trouble}", SkittishWarning, stacklevel=2)
    return result


def learn_each(
    grid: Grid,
    start: Cell,
    goal: Cell,
    method: str = "boredom",
    *,
    seeds: int | Iterable[int],
    jobs: int | None = None,
    progress: Progress | None = None,
    **settings: Any,
) -> Iterator[Learned]:
    """`learn` with each of `seeds` (or that many, from 0) on `jobs` threads: by default, one for each core.

    Results come in the order of the seeds, and do not depend on `jobs`. Only a few are made ahead, so memory stays flat
    unless you keep them. `progress` counts the episodes of all runs together.
    """
    request = _Request(grid, start, goal, method, **settings)
    listed = seeds if isinstance(seeds, Iterable) else range(check_count("seeds", seeds, 1))
    threads = loky.cpu_count() if jobs is None else check_count("jobs", jobs, 1)
    return _on_threads(request, [check_count("seed", seed) for seed in listed], threads, progress)


def _on_threads(request: "_Request", seeds: list[int], threads: int, progress: Progress | None) -> Iterator[Learned]:
    stopped, lock, finished = threading.Event(), threading.Lock(), 0

    def run(seed: int) -> Learned:
        counted = 0

        def report(done: int, total: int) -> None:
            nonlocal counted, finished
            if stopped.is_set():
                raise CancelledError
            with lock:
                finished, counted = finished + done - counted, done
                if progress:
                    progress(finished, total * len(seeds))

        return request.learn(seed, report)

    pool, ahead = ThreadPoolExecutor(threads), deque[Future[Learned]]()
    try:
        for seed in seeds:
            ahead.append(pool.submit(run, seed))
            if len(ahead) > 2 * threads:
                yield ahead.popleft().result()
        while ahead:
            yield ahead.popleft().result()
    finally:
        stopped.set()  # after Ctrl-C or an error, the threads give up within milliseconds
        pool.shutdown(cancel_futures=True)


class _Request:
    """A checked request, which any number of seeds and threads can share."""

    def __init__(
        self,
        grid: Grid,
        start: Cell,
        goal: Cell,
        method: str,
        rewards: ArrayLike | None = None,
        intrinsic: Intrinsic | None = None,
        **given: Any,
    ) -> None:
        if not isinstance(grid, Grid):
            raise SkittishError(f"learning needs a Grid, such as Grid(array) or load_map(path), not {type(grid)}")
        if (cells := grid.width * grid.height) > MAX_CELLS:
            raise SkittishError(f"{cells:,} cells are over the learners' limit of {MAX_CELLS:,}; coarsen the map")
        self.grid, self.start, self.goal = grid, grid.check_free(start, "start"), grid.check_free(goal, "goal")
        self.settings = suit_map(grid, self.start, self.goal, method, given)
        self.intrinsic = check_intrinsic(intrinsic, method)
        self.task = Task.on(grid, self.start, self.goal, self.settings, rewards)

    def learn(self, seed: int, progress: Progress | None) -> Learned:
        task, settings = self.task, self.settings
        if not settings.method.startswith("sarsa-chaos") or task.rewards.any():  # Algorithm 1, step 0
            return self._train(task, seed, progress)
        draw = np.random.default_rng(seed_sequence(seed, Purpose.LEARNER, 1)).random()
        bored = draw if settings.bored is None else settings.bored
        first = self._train_bored(bored, seed, progress)
        if first.route or settings.method == "sarsa-chaos":
            return first
        second = self._train_bored(float(bored <= 0.5), seed, progress)
        curve = Curve._make(map(np.concatenate, zip(first.curve, second.curve, strict=True)))
        return dataclasses.replace(second, visits=first.visits + second.visits, curve=curve)

    def _train_bored(self, bored: float, seed: int, progress: Progress | None) -> Learned:
        rewards = chaotic_rewards(len(self.task.exits), self.task.rewards.shape[1], bored)
        result = self._train(self.task._replace(rewards=rewards), seed, progress)
        return dataclasses.replace(result, settings=dataclasses.replace(self.settings, bored=bored))

    def _train(self, task: Task, seed: int, progress: Progress | None) -> Learned:
        grid, settings = self.grid, self.settings
        episodes = 0 if task.start == task.goal else settings.episodes
        run = Run.blank(len(task.exits), episodes, new_stream(seed, Purpose.LEARNER))
        if settings.method == "value-iteration":
            q = value_iteration(task.exact_model(), settings.gamma)
        else:
            learner, done = self._learner(seed), 0
            world: World = CountedTask(task, run.visits) if settings.method == "sarsa-count" else task
            while done < episodes:
                if self.intrinsic:
                    done = play_turn(learner, world, run, 0.0, self.intrinsic, grid.cell_at)
                else:
                    done = play(
                        learner, world, run, settings.epsilon, settings.epsilon / episodes, learner.turns_at_once
                    )
                if progress:
                    progress(done, episodes)
            q = learner.action_values()
            if isinstance(learner, Network):
                self._check_bounded(q, task)
        shape = grid.height, grid.width
        q, visits = q.reshape(*shape, -1), run.visits.reshape(shape)
        return Learned(grid, self.start, self.goal, settings, seed, q, visits, run.curve)

    def _learner(self, seed: int) -> Learner:
        grid, settings, moves = self.grid, self.settings, self.task.rewards.shape[1]
        if settings.method == "sarsa-rbf":
            return Network.blank(grid.width, grid.height, moves, settings)
        if settings.method != "boredom":
            return Table.blank(len(grid.exits), moves, settings)
        rng = np.random.default_rng(seed_sequence(seed, Purpose.LEARNER, 1))
        fade, aimed = (1.0, None) if self.intrinsic else (FADE if settings.slip else 0.0, aims(grid))
        return Boredom.blank(self.task.blank_model(), settings.gamma, fade, rng, aimed)

    def _check_bounded(self, q: NDArray[np.float64], task: Task) -> None:
        most = (np.abs(task.rewards).max() + abs(task.goal_reward)) / (1 - self.settings.gamma)
        if not max(q.max(), -q.min()) <= 10 * most:
            raise DivergenceError(f"the network's values diverged; try an alpha below {self.settings.alpha:g}")

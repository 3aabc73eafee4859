"""Runs a sweep from start to finish, or from where it stopped."""

import functools
import sys
from collections.abc import Callable, Mapping
from contextlib import ExitStack, redirect_stdout
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import loky

from skittish.errors import SkittishError, check_count
from skittish.experiments.sweeps import plots, tables
from skittish.experiments.sweeps.dispatch import MAX_JOBS, Executor, cluster_executor, local_executor, play
from skittish.experiments.sweeps.document import load_plan
from skittish.experiments.sweeps.folder import BY_SCENARIO, LATEX, MARKDOWN, OVERVIEW, RUNS, SUMMARY, Folder
from skittish.experiments.sweeps.journal import Journal
from skittish.experiments.sweeps.packing import pack
from skittish.experiments.sweeps.plan import Plan, Result
from skittish.experiments.sweeps.scores import Score, score
from skittish.experiments.sweeps.worker import PackedRun
from skittish.formats.files import PathLike, as_path, write_text
from skittish.views.progress import progress_bar


@dataclass(frozen=True, repr=False)
class Summary:
    """A finished sweep. It prints as a table.

    Attributes:
        runs: How many there are.
        resumed: How many of them had been done before.
        totals: A Score for each navigator or learner, over all scenarios.
        by_scenario: A Score for each in each scenario.
        files: The tables and figures that were written.
    """

    runs: int
    resumed: int
    totals: list[Score]
    by_scenario: list[Score]
    files: list[Path]
    _plan: Plan

    @property
    def errors(self) -> int:
        """How many runs raised, crashed or hung. `runs.csv` has each one's message."""
        return sum(total.errors for total in self.totals)

    def replay(self, row: int) -> Result:
        """Play a row of `runs.csv` again, in this process. A run that raised raises again, with its traceback."""
        return self._plan.run(row).play()

    def __repr__(self) -> str:
        return tables.to_text(self._plan, self.totals + self.by_scenario)


def sweep(
    source: PathLike | Mapping[str, Any], out: PathLike, *, jobs: int | None = None, cluster: str | None = None
) -> Summary:
    """Have every navigator, controller or learner play the same games, and write the results into the folder `out`.

    If the sweep stops for any reason, the same call resumes it. Only the timings depend on `jobs` and `cluster`.

    Args:
        source: A sweep file, or a dict of the same shape, which may also hold Scenarios, Grids, classes and functions.
        jobs: How many local processes to use. By default there is one for each core.
        cluster: The address of a Dask scheduler to use instead. Its workers need skittish, but none of your files.
    """
    if jobs is not None and cluster is not None:
        raise SkittishError("give jobs or a cluster, not both: a cluster's workers are its jobs")
    jobs = loky.cpu_count() if jobs is None else check_count("jobs", jobs, 1, MAX_JOBS)
    with redirect_stdout(sys.stderr):  # whatever a user's navigator prints
        plan = load_plan(source)
    packed_run = _packer(plan)
    folder = Folder(as_path(out), plan)
    players = len(plan.players)
    with ExitStack() as stack:

        @functools.cache
        def executor() -> Executor:
            if cluster is not None:
                return stack.enter_context(cluster_executor(cluster, plan.timeout))
            return stack.enter_context(local_executor(min(jobs, len(plan)), plan.timeout))

        if folder.is_new:  # a trial refuses bad settings before anything is written, and compiles before all would
            list(play((packed_run(row)._replace(trial=True) for row in range(players)), players, executor()))
        journal = stack.enter_context(folder.open())
        journal.forget_overdue(plan.timeout)
        if (resumed := len(journal)) < len(plan):
            folder.check_release()
            _finish(journal, len(plan), packed_run, executor())
        scores = score(plan, journal)
        files = _write(folder.path, plan, journal, scores)
    return Summary(len(plan), resumed, scores[:players], scores[players:], files, plan)


def _packer(plan: Plan) -> Callable[[int], PackedRun]:
    """Pack a plan's parts. Returns a function from a row to its run."""
    packed = {id(part): pack(part) for parts in (plan.games, plan.players) for part in parts}

    def packed_run(row: int) -> PackedRun:
        run = plan.run(row)
        return PackedRun(row, packed[id(run.games)], run.seed, packed[id(run.player)])

    return packed_run


def _finish(journal: Journal, total: int, packed_run: Callable[[int], PackedRun], executor: Executor) -> None:
    with progress_bar("Runs") as progress:
        progress(done := len(journal), total)
        for records in play(map(packed_run, journal.missing(total)), total - done, executor):
            journal.add(records)
            progress(done := done + len(records), total)


def _write(folder: Path, plan: Plan, journal: Journal, scores: list[Score]) -> list[Path]:
    tables.write_runs(folder / RUNS, plan, journal)
    tables.write_summary(folder / SUMMARY, scores)
    write_text(folder / MARKDOWN, tables.to_markdown(plan, scores), overwrite=True)
    write_text(folder / LATEX, tables.to_latex(plan, scores), overwrite=True)
    names, players = [RUNS, SUMMARY, MARKDOWN, LATEX], len(plan.players)
    if find_spec("matplotlib"):
        figures = {OVERVIEW: plots.overview(scores[:players], plan)}
        if len(plan.games) > 1:
            figures[BY_SCENARIO] = plots.by_scenario(scores[players:], players)
        for formats, figure in figures.items():
            plots.save(figure, [folder / name for name in formats])
            names += formats
    return [folder / name for name in names]

"""Runs a sweep from start to finish, or from where it stopped."""

import sys
import warnings
from collections.abc import Callable, Mapping
from contextlib import redirect_stdout
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import loky

from skittish.errors import SkittishError, check_count
from skittish.experiments.sweeps import plots
from skittish.experiments.sweeps.document import load_plan
from skittish.experiments.sweeps.folder import BY_SCENARIO, OVERVIEW, RUNS, SUMMARY, Journal, open_journal
from skittish.experiments.sweeps.plan import Plan
from skittish.experiments.sweeps.scores import Score, score
from skittish.experiments.sweeps.tables import to_text, write_runs, write_summary
from skittish.experiments.sweeps.workers import MAX_JOBS, Packed, cluster_workers, local_workers, pack, play
from skittish.formats.files import PathLike, as_path
from skittish.learning.result import Learned
from skittish.simulation.trace import Trace
from skittish.views.progress import progress_bar
from skittish.views.style import save_figure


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
        """How many runs raised. `runs.csv` has each one's message."""
        return sum(total.errors for total in self.totals)

    def replay(self, row: int) -> Trace | Learned:
        """Play a row of `runs.csv` again, in this process. A run that raised raises again, with its traceback."""
        return self._plan.run(row).play()

    def __repr__(self) -> str:
        return to_text(self.totals, self.by_scenario, self._plan.learns)


def sweep(
    source: PathLike | Mapping[str, Any], out: PathLike, *, jobs: int | None = None, cluster: str | None = None
) -> Summary:
    """Have every navigator or learner play the same games, and write the results into the folder `out`.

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
        folder, plan = as_path(out), load_plan(source)
    packed = pack(plan)
    with open_journal(folder, plan) as journal:
        resumed = len(journal)
        if resumed < len(plan):
            _finish(journal, len(plan), packed, jobs, cluster)
        write_runs(folder / RUNS, plan, journal)
        scores = score(plan, journal)
        write_summary(folder / SUMMARY, scores)
        totals, by_scenario = scores[: len(plan.players)], scores[len(plan.players) :]
        figures = _draw(folder, plan, totals, by_scenario) if find_spec("matplotlib") else []
    return Summary(len(plan), resumed, totals, by_scenario, [folder / RUNS, folder / SUMMARY, *figures], plan)


def _finish(journal: Journal, total: int, packed: Callable[[int], Packed], jobs: int, cluster: str | None) -> None:
    left = total - (done := len(journal))
    with (
        local_workers(min(jobs, left)) if cluster is None else cluster_workers(cluster) as workers,
        progress_bar("Runs") as progress,
    ):
        progress(done, total)
        for records in play(map(packed, journal.missing(total)), left, workers):
            journal.add(records)
            progress(done := done + len(records), total)


def _draw(folder: Path, plan: Plan, totals: list[Score], by_scenario: list[Score]) -> list[Path]:
    figures = {folder / OVERVIEW: plots.overview(totals, plan.learns)}
    if len(plan.games) > 1:
        figures[folder / BY_SCENARIO] = plots.by_scenario(by_scenario, len(totals))
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph")  # a label in a script that the font lacks
        for path, figure in figures.items():
            save_figure(figure, path, overwrite=True)
    return list(figures)

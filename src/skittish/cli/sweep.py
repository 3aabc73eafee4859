"""`skittish sweep`: compare navigators or learners over many games."""

from pathlib import Path

import click

from skittish.cli.common import PATH, announce_compiling, json_option, print_json

INTERRUPTED = 130  # the shell's status for Ctrl-C


@click.command()
@click.argument("path", metavar="FILE", type=PATH)
@click.option("--out", type=PATH, metavar="DIR", required=True, help="The folder for results.")
@click.option("--jobs", type=int, metavar="N", help="Local processes. By default there is one for each core.")
@click.option("--cluster", metavar="ADDRESS", help="Run on a Dask scheduler's workers instead.")
@click.option("--replay", "row", type=int, metavar="ROW", help="Only play this row of runs.csv again, and draw it.")
@json_option
def sweep(path: Path, out: Path, jobs: int | None, cluster: str | None, row: int | None, as_json: bool) -> None:
    """Compare navigators or learners on the same games.

    If it stops for any reason, the same command resumes it. A FILE can be as short as this:

    \b
        scenarios: [office.yaml, rooms]
        navigators: [skittish, costmap, mine.py:Mine]
        seeds: 100
    """
    from skittish.experiments.sweeps import sweep as sweeps
    from skittish.experiments.sweeps.plan import RESUME

    announce_compiling()
    if row is not None:
        _replay(path, out, row, as_json)
        return
    try:
        summary = sweeps.sweep(path, out, jobs=jobs, cluster=cluster)
    except KeyboardInterrupt:
        click.echo(f"\nStopped. The finished runs are kept; {RESUME}.", err=True)
        raise click.exceptions.Exit(INTERRUPTED) from None
    if summary.errors:
        advice = "runs.csv has their messages, and --replay ROW shows a traceback"
        click.echo(f"Warning: {summary.errors:,} of {summary.runs:,} runs ended in an error; {advice}", err=True)
    files = [click.format_filename(file) for file in summary.files]
    if as_json:
        counts = {key: getattr(summary, key) for key in ("runs", "resumed", "errors")}
        scores = {key: [score._asdict() for score in getattr(summary, key)] for key in ("totals", "by_scenario")}
        print_json(counts | scores | {"files": files})
        return
    click.echo(summary)
    names = ", ".join(file.name for file in summary.files)
    earlier = f", {summary.resumed:,} of them done before" if summary.resumed else ""
    click.echo(f"\n{summary.runs:,} runs{earlier}. Wrote {names} in {click.format_filename(out)}")
    if not any(file.suffix == ".png" for file in summary.files):
        click.echo('For plots, run pip install ".[plot]" in a clone of skittish, and then this command again.')


def _replay(path: Path, out: Path, row: int, as_json: bool) -> None:
    from skittish.cli.games import report
    from skittish.experiments.sweeps.document import load_plan
    from skittish.experiments.sweeps.folder import Folder
    from skittish.learning.result import Learned
    from skittish.views.figures import plot_learning
    from skittish.views.replay import save_replay
    from skittish.views.style import save_figure

    Folder(out, plan := load_plan(path)).check_release()
    result = plan.run(row).play()
    if not isinstance(result, Learned):
        save_replay(result, page := out / f"row-{row}.html")
        report([result], [page], as_json)
        return
    save_figure(plot_learning(result), picture := out / f"row-{row}.png", overwrite=True)
    if as_json:
        print_json({"path": result.route and result.route.cells, "updates": result.updates, "files": [str(picture)]})
    else:
        click.echo(f"{repr(result).strip('<>')}. Wrote {click.format_filename(picture)}")

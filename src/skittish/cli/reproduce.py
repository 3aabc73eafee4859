"""`skittish reproduce`: run a paper's experiments again."""

from importlib import import_module
from pathlib import Path

import click

from skittish.cli.common import PATH, announce_compiling, force_option, json_option, print_json, seed_option


@click.command()
@click.argument("paper", type=click.Choice(["danger", "boredom"], case_sensitive=False))
@click.option("--out", type=PATH, required=True, metavar="DIR", help="The folder to write to.")
@seed_option
@click.option(
    "--runs", type=click.IntRange(2, 10_000), metavar="N", help="Replace every count of runs and scenes by this."
)
@force_option
@json_option
def reproduce(paper: str, out: Path, seed: int, runs: int | None, force: bool, as_json: bool) -> None:
    """Run a paper's experiments again.

    It writes figures, their CSV, and a report with the paper's numbers beside ours.
    """
    from rich.console import Console

    from skittish.experiments.papers.report import Report

    announce_compiling()
    report = Report(out, paper, force)
    with Console(stderr=True).status(f"Running the {paper} paper's experiments"):
        import_module(f"skittish.experiments.papers.{paper}").reproduce(report, seed, runs)
        files = report.write()
    if as_json:
        print_json({"paper": paper, "files": list(map(str, files))})
    else:
        click.echo(f"Wrote {len(files)} files. Start with {click.format_filename(files[0])}")

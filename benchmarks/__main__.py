"""Runs the benchmarks that are named, or all of them."""

import pkgutil
import subprocess
import sys
from pathlib import Path

import click

FOLDER = Path(__file__).parent
HELPERS = ("__main__", "holdouts", "packs", "rogues", "strangers", "timing")
TOPICS = [module.name for module in pkgutil.iter_modules([str(FOLDER)]) if module.name not in HELPERS]


@click.command()
@click.argument("topics", nargs=-1, type=click.Choice(TOPICS))
def main(topics: tuple[str, ...]) -> None:
    """Run each topic in a process of its own, so that none inherits another's memory, threads or failure."""
    failed = []
    for topic in topics or TOPICS:
        click.secho(f"\n## {topic}", bold=True)
        program = f"from benchmarks.{topic} import main; main()"
        if subprocess.run([sys.executable, "-c", program], cwd=FOLDER.parent, check=False).returncode:
            failed.append(topic)
    if failed:
        raise click.ClickException(f"failed: {', '.join(failed)}")


if __name__ == "__main__":
    main()

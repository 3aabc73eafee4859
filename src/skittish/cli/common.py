"""Options and output that several subcommands share."""

import functools
import json
import sys
from collections.abc import Callable, Iterable
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any

import click

from skittish.errors import SkittishError

PATH = click.Path(path_type=Path)

force_option = click.option("--force", is_flag=True, help="Overwrite output files that already exist.")
seed_option = click.option(
    "--seed", type=click.IntRange(min=0), default=0, metavar="N", help="One seed gives one result."
)


def json_option(command: Callable[..., None]) -> Callable[..., None]:
    """Add --json. With it, anything else that is printed, as by a user's navigator, goes to standard error."""

    @click.option("--json", "as_json", is_flag=True, help="Print one JSON object and nothing else.")
    @functools.wraps(command)
    def reserving_stdout(**given: Any) -> None:
        click.get_current_context().meta["stdout"] = sys.stdout
        with redirect_stdout(sys.stderr if given["as_json"] else sys.stdout):
            command(**given)

    return reserving_stdout


def print_json(result: dict[str, Any]) -> None:
    click.echo(json.dumps(result, allow_nan=False), click.get_current_context().meta["stdout"])


def check_outputs(outputs: Iterable[Path | None], force: bool, other: Path | None = None) -> None:
    """Refuse, before the work, files that are taken, that are named twice, or that are the `other` that is in use."""
    from skittish.formats.files import as_path, check_output

    used = {as_path(other).resolve()} if other else set()
    for path in filter(None, outputs):
        if (file := check_output(path, force).resolve()) in used:
            raise SkittishError(f"{path}: this command already uses it; each output needs a file of its own")
        used.add(file)


def announce_compiling() -> None:
    """For the rest of this command, say so if kernels have to be compiled."""
    from skittish._jit import on_first_compile

    notice = "Compiling for this machine; later runs load the cache and start at once."
    click.get_current_context().with_resource(on_first_compile(lambda: click.echo(notice, err=True)))

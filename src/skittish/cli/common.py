"""Options and output that several subcommands share."""

import functools
import json
import sys
from collections.abc import Callable
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any

import click

PATH = click.Path(path_type=Path)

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


def announce_compiling() -> None:
    """For the rest of this command, say so if kernels have to be compiled."""
    from skittish._jit import on_first_compile

    notice = "Compiling for this machine; later runs load the cache and start at once."
    click.get_current_context().with_resource(on_first_compile(lambda: click.echo(notice, err=True)))

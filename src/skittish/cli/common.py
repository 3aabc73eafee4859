"""Options and output that several subcommands share."""

import json
from typing import Any

import click

json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON object and nothing else.")
seed_option = click.option("--seed", type=click.IntRange(min=0), default=0, help="One seed gives one result.")


def print_json(result: dict[str, Any]) -> None:
    click.echo(json.dumps(result, allow_nan=False))


def announce_compiling() -> None:
    """For the rest of this command, say so if kernels have to be compiled."""
    from skittish._jit import on_first_compile

    notice = "Compiling for this machine; later runs load the cache and start at once."
    click.get_current_context().with_resource(on_first_compile(lambda: click.echo(notice, err=True)))

"""The command group, and what every subcommand shares: one way to fail, to warn and to print JSON.

Subcommands import the library inside their functions, so that `--help` loads neither numpy nor numba.
"""

import warnings
from importlib import import_module
from typing import Any

import click

from skittish.errors import SkittishError

COMMANDS = ("run", "drive", "info", "route", "learn", "solve", "reproduce", "sweep", "replay")


class BadInput(click.ClickException):
    exit_code = 2


class Commands(click.Group):
    """Finds subcommand NAME as the function NAME in `skittish.cli.NAME`."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return getattr(import_module(f"skittish.cli.{cmd_name}"), cmd_name) if cmd_name in COMMANDS else None

    def invoke(self, ctx: click.Context) -> Any:
        with warnings.catch_warnings():
            warnings.showwarning = lambda message, *_, **__: click.echo(f"Warning: {message}", err=True)
            try:
                return super().invoke(ctx)
            except SkittishError as error:
                raise BadInput(str(error)) from error


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(package_name="skittish")
def main() -> None:
    """Get a robot to its goal while things hunt it. Try `skittish run`."""

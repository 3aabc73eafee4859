"""The `skittish` command. Each subcommand parses, calls the library and prints."""

from skittish.cli.app import main

__all__ = ["main"]

"""What `run` and `drive` share: who plays, what is written, and the order of the work."""

import functools
import json
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import click

from skittish.cli.common import PATH, announce_compiling, check_outputs, force_option, json_option, seed_option
from skittish.cli.games import report
from skittish.errors import SkittishError

if TYPE_CHECKING:
    from skittish.simulation.metric.scenario import DriveScenario
    from skittish.simulation.scenario import Scenario

Decorator = Callable[[Callable[..., None]], Callable[..., None]]

_GIVEN_BY_THE_GAME = ("scenario", "navigator", "grid", "goal", "seed", "sight", "reach", "chassis", "period")


class PlayOptions(NamedTuple):
    """The values of `play_options`."""

    navigators: Sequence[str]
    deadline: float | None
    settings: Sequence[tuple[str, Any]]
    seed: int
    replay: Path | None
    trace_paths: Sequence[Path]
    force: bool
    print_source: bool
    as_json: bool

    def show_source(self, example: str) -> None:
        from skittish.formats.examples import example_path

        text = example_path(example).read_text("utf-8")
        click.echo(json.dumps({"source": text}) if self.as_json else text.rstrip())

    def play(self, open_scenario: Callable[[], "Scenario | DriveScenario"], find: Callable[[str], object]) -> str:
        """Let each navigator play, write the files and report. Returns the first one's outcome.

        The files and the names, which `find` looks up, are checked before any slow work.
        """
        from skittish.cli.waiting import waiting
        from skittish.formats.traces import save_trace
        from skittish.simulation.runner import run

        announce_compiling()
        self._check_outputs()
        for navigator in self.navigators:
            find(navigator)
        first = dict(self.settings) | ({} if self.deadline is None else {"deadline": self.deadline})
        traces: list[Any] = []
        with waiting() as doing:
            doing("Opening the game")
            scenario = open_scenario()
            for navigator in self.navigators:
                doing(f"{navigator} plays {scenario.name}")
                traces.append(run(scenario, navigator, seed=self.seed, **({} if traces else first)))
            if self.replay:
                from skittish.views.replay import save_replay

                doing(f"Drawing {self.replay}")
                save_replay(traces, self.replay, overwrite=self.force)
            for trace, path in zip(traces, self.trace_paths, strict=False):
                save_trace(trace, path, overwrite=self.force)
        report(traces, [*self.trace_paths, *filter(None, [self.replay])], self.as_json)
        return str(traces[0].outcome)

    def _check_outputs(self) -> None:
        games, traces = len(self.navigators), len(self.trace_paths)
        if traces not in (0, games):
            raise SkittishError(f"give one --trace for each navigator: that is {games}, not {traces}")
        if self.replay:
            from skittish.views.replay import check_replay

            check_replay(self.replay, games, self.force)  # which lets an earlier replay be replaced
        check_outputs(self.trace_paths, self.force, self.replay)


def _setting(text: str) -> tuple[str, Any]:
    key, equals, value = map(str.strip, text.partition("="))
    if not equals or not key or key in _GIVEN_BY_THE_GAME:
        raise click.BadParameter(f"expected KEY=VALUE of the navigator's own, such as patrol=chua, not {text!r}")
    try:
        return key, json.loads(value)
    except ValueError:
        return key, value


def play_options(names: str) -> Decorator:
    """Add --navigator, which takes these `names`, and the rest. They reach the command as `playing: PlayOptions`."""

    def decorate(command: Callable[..., None]) -> Callable[..., None]:
        @click.option(
            "--navigator",
            "navigators",
            metavar="NAME",
            multiple=True,
            default=["skittish"],
            help=f"{names} or FILE.py:CLASS. Repeat it, and each plays the same game.",
        )
        @click.option("--deadline", type=float, metavar="SECONDS", help="The first navigator's time for each move.")
        @click.option(
            "--set",
            "settings",
            type=_setting,
            metavar="KEY=VALUE",
            multiple=True,
            help="Another of its settings, such as patrol=chua.",
        )
        @seed_option
        @click.option(
            "--replay",
            type=PATH,
            metavar="FILE",
            help="Write a page to play with (.html), an animation (.gif) or a picture (.png).",
        )
        @click.option(
            "--trace",
            "trace_paths",
            type=PATH,
            metavar="FILE",
            multiple=True,
            help="Save the record (.npz); one for each navigator.",
        )
        @force_option
        @click.option("--source", "print_source", is_flag=True, help="Print the example's file, to copy, and stop.")
        @json_option
        @functools.wraps(command)
        def bundled(**given: Any) -> None:
            command(playing=PlayOptions(*(given.pop(name) for name in PlayOptions._fields)), **given)

        return bundled

    return decorate

"""`skittish solve`: the exact answer for one opponent on a small map."""

from dataclasses import asdict
from typing import TYPE_CHECKING, Any

import click

from skittish.cli.common import announce_compiling, json_option, print_json, seed_option
from skittish.cli.maps import goal_option, map_options, start_option
from skittish.cli.scenarios import open_scenario, opponent_option, source_argument

if TYPE_CHECKING:
    from skittish.experiments.solving import Solution


@click.command()
@source_argument
@start_option
@goal_option
@opponent_option
@click.option("--limit", type=int, metavar="TICKS", help="The time allowed. By default it suits the trip.")
@map_options
@click.option("--navigator", metavar="NAME", default="skittish", help="Who plays the winnable games, as for `run`.")
@click.option("--games", type=click.IntRange(min=0), default=100, metavar="N", help="How many; by default, 100.")
@seed_option
@json_option
def solve(source: str | None, navigator: str, games: int, seed: int, as_json: bool, **game: Any) -> None:
    """Work out exactly whether a game with one opponent can be won.

    It answers for a perfect pursuer of the opponent's speed, and for the opponent's own kind. Then a navigator plays
    other starts on the same map that can be won against a perfect pursuer.
    """
    from skittish.experiments import solving

    announce_compiling()
    scenario = open_scenario(source, **game)
    solution = solving.solve(scenario, navigator, games=games, seed=seed)
    if as_json:
        print_json({"winnable": solution.winnable, **asdict(solution)})
        return
    opponent = scenario.opponents[0]
    certain = f"can be won, in {solution.ticks} ticks" if solution.winnable else "cannot be won"
    click.echo(f"Against a perfect pursuer of speed {opponent.speed:g}: {certain}.")
    click.echo(f"Against this kind ({opponent.name}): {_prospect(solution)}.")
    click.echo(f"With this goal, {solution.winnable_share:.1%} of all starts can be won against a perfect pursuer.")
    if solution.games:
        click.echo(
            f"Of {solution.games:,} of those, {navigator} wins {solution.won_against_perfect:,} against it "
            f"and {solution.won_against_kind:,} against this kind."
        )


def _prospect(solution: "Solution") -> str:
    if solution.ticks_against_kind is not None:
        return f"can be won, in {solution.ticks_against_kind} ticks"
    return f"best play wins with probability {solution.chance:.6g}" if solution.chance else "cannot be won"

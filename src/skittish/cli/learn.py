"""`skittish learn`: learn a route by trial and error."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from skittish.cli.common import (
    PATH,
    announce_compiling,
    check_outputs,
    force_option,
    json_option,
    print_json,
    seed_option,
)
from skittish.cli.maps import MapOptions, Position, goal_option, map_options, start_option
from skittish.errors import SkittishError, require_extra

if TYPE_CHECKING:
    from skittish.learning.result import Learned


@click.command()
@click.argument("path", metavar="MAP", type=PATH)
@start_option
@goal_option
@map_options
@click.option(
    "--method",
    default="boredom",
    metavar="NAME",
    help="boredom (the default), q-learning, sarsa, sarsa-rbf, sarsa-chaos, sarsa-chaos-mix, sarsa-count or "
    "value-iteration.",
)
@click.option("--episodes", type=int, help="How many times to set out from the start.")
@click.option("--alpha", type=float, help="The learning rate.")
@click.option("--gamma", type=float, help="The discount.")
@click.option("--epsilon", type=float, help="The chance of a random move at first; it falls toward 0.")
@click.option("--max-steps", type=int, help="Cut an episode short after this many.")
@click.option("--slip", type=float, help="The chance that a move veers to one side.")
@seed_option
@click.option("--runs", type=click.IntRange(min=1), default=1, metavar="N", help="Repeat, with consecutive seeds.")
@click.option("--jobs", type=click.IntRange(min=1), metavar="N", help="Threads for the runs; by default, one a core.")
@click.option("--out", type=PATH, metavar="FILE", help="Save the policy with the shortest route, as .npz.")
@click.option("--plot", type=PATH, metavar="FILE", help="Draw its values, policy, visits and learning curve.")
@force_option
@json_option
def learn(
    path: Path,
    start: Position | None,
    goal: Position | None,
    map_options: MapOptions,
    seed: int,
    runs: int,
    out: Path | None,
    plot: Path | None,
    force: bool,
    as_json: bool,
    **settings: Any,
) -> None:
    """Learn a route by trial and error. Settings that are left out are picked to suit the map."""
    from skittish.formats.policies import save_policy
    from skittish.learning.training import learn_each
    from skittish.views.progress import progress_bar

    announce_compiling()
    check_outputs([out, plot], force, path)
    if plot:
        require_extra("matplotlib", "plot")
        if plot.suffix.lower() not in (".png", ".svg", ".pdf"):
            raise SkittishError(f"{plot}: end the name of a figure in .png, .svg or .pdf")
    layout = map_options.open(path)
    first, last = layout.start(start), layout.goal(goal)
    if last is None:
        raise SkittishError("no goal is given, and the map marks none")

    seeds, reports, best = range(seed, seed + runs), [], None
    with progress_bar("Learning") as progress:
        for result in learn_each(layout.grid, first, last, seeds=seeds, progress=progress, **settings):
            reports.append(_report(result))
            best = min(best or result, result, key=lambda each: each.route.length if each.route else float("inf"))
    assert best is not None

    if out:
        save_policy(best, out, overwrite=force)
    if plot:
        from skittish.views.figures import plot_learning
        from skittish.views.style import save_figure

        save_figure(plot_learning(best), plot, force)
    written = [str(file) for file in (out, plot) if file]
    if as_json:
        summary = {"method": best.settings.method, "settings": best.settings.used, **_report(best)}
        print_json(summary | {"path": best.route and best.route.cells, "runs": reports, "files": written})
    else:
        _describe(best, reports, written)


def _report(result: "Learned") -> dict[str, Any]:
    route = result.route
    outcome = {"arrived": route is not None, "ticks": route and route.ticks, "length": route and route.length}
    return {"seed": result.seed, **outcome, "updates": result.updates, "first_arrival": result.curve.first_arrival}


def _describe(best: "Learned", reports: list[dict[str, Any]], written: list[str]) -> None:
    from skittish.views.scene import Scene
    from skittish.views.terminal import show
    from skittish.world.routes import shortest_route

    show(Scene(best.grid, goal=best.goal, trails=[best.walk(best.start)]))
    used = ", ".join(
        f"{name} {value:.6g}" if isinstance(value, float) else f"{name} {value}"
        for name, value in best.settings.used.items()
    )
    click.echo(f"{best.settings.method}: {used}")
    if len(reports) > 1:
        arrivals = sum(report["arrived"] for report in reports)
        click.echo(f"The greedy route arrives in {arrivals:,} of {len(reports):,} runs. With seed {best.seed}:")
    if steps := best.curve.first_arrival:
        click.echo(f"It first reached the goal after {steps:,} steps, and made {best.updates:,} updates in all.")
    if route := best.route:
        shortest = shortest_route(best.grid, best.start, best.goal).length
        length = f"{route.length:.2f} cells long (the shortest is {shortest:.2f})"
        click.echo(f"The greedy route arrives in {route.ticks:,} moves, {length}.")
    else:
        click.echo(f"The greedy route does not arrive: {best.trouble}.")
    for file in written:
        click.echo(f"Wrote {click.format_filename(file)}")

"""`skittish route`: shortest routes, with nothing to evade."""

from pathlib import Path

import click

from skittish.cli.common import PATH, announce_compiling, check_outputs, force_option, json_option, print_json
from skittish.cli.maps import MapOptions, Position, goal_option, map_options, start_option
from skittish.errors import SkittishError

_MISMATCHES_SHOWN = 10


@click.command()
@click.argument("path", metavar="MAP", type=PATH)
@start_option
@goal_option
@map_options
@click.option("--out", type=PATH, metavar="FILE", help="Write the result as CSV.")
@force_option
@json_option
def route(
    path: Path,
    start: Position | None,
    goal: Position | None,
    map_options: MapOptions,
    out: Path | None,
    force: bool,
    as_json: bool,
) -> None:
    """Find the shortest route on a map.

    Given a MovingAI .scen file instead, solve all of its problems, and exit with status 1 unless every length is the
    listed one.
    """
    announce_compiling()
    check_outputs([out], force, path)
    if path.suffix.lower() != ".scen":
        _one_route(path, start, goal, map_options, out, force, as_json)
    elif start or goal or map_options != MapOptions():
        raise SkittishError("a .scen file sets its own starts, goals and moves; to choose them, give its .map instead")
    else:
        _all_problems(path, out, force, as_json)


def _one_route(
    path: Path,
    start: Position | None,
    goal: Position | None,
    options: MapOptions,
    out: Path | None,
    force: bool,
    as_json: bool,
) -> None:
    from skittish.formats.routes import save_route

    layout = options.open(path)
    grid, found = layout.grid, layout.route(start, goal)
    metres = found.length * grid.resolution
    if out:
        save_route(found, grid, out, overwrite=force)
    if as_json:
        points = [grid.to_world(cell) for cell in found.cells]
        print_json(
            {"length": found.length, "metres": metres, "ticks": found.ticks, "path": found.cells, "points": points}
        )
        return
    from skittish.views.scene import Scene
    from skittish.views.terminal import show

    show(Scene(grid, goal=found.cells[-1], trails=[found.cells]))
    click.echo(f"{found.ticks:,} moves, {found.length:.2f} cells long ({metres:.2f} m)")
    if out:
        click.echo(f"Wrote {click.format_filename(out)}")


def _all_problems(path: Path, out: Path | None, force: bool, as_json: bool) -> None:
    from skittish.formats.files import write_csv
    from skittish.formats.movingai import load_problems
    from skittish.views.progress import progress_bar

    problems, solved = load_problems(path), []
    with progress_bar("Solving") as progress:
        for problem in problems:
            solved.append((problem, problem.solve()))
            progress(len(solved), len(problems))
    wrong = [(problem, length) for problem, length in solved if not problem.agrees_with(length)]
    if out:
        header = ("line", "start_x", "start_y", "goal_x", "goal_y", "listed", "length")
        write_csv(out, header, ((p.line, *p.start, *p.goal, p.length, length) for p, length in solved), force)
    if as_json:
        mismatches = [{"line": problem.line, "listed": problem.length, "length": length} for problem, length in wrong]
        print_json({"problems": len(problems), "matched": len(problems) - len(wrong), "mismatches": mismatches})
    else:
        for problem, length in wrong[:_MISMATCHES_SHOWN]:
            found = "there is no route" if length is None else f"the shortest route is {length:.4f}"
            click.echo(f"Line {problem.line} lists {problem.length:g}, but {found}")
        click.echo(f"{len(problems) - len(wrong):,} of {len(problems):,} lengths match the listed ones")
    if wrong:
        raise click.exceptions.Exit(1)

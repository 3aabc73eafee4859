"""How `run`, `drive` and `replay` report games."""

import math
import statistics
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from skittish.cli.common import print_json

if TYPE_CHECKING:
    from skittish.simulation.metric.trace import DriveTrace
    from skittish.simulation.trace import Trace


def report(traces: Sequence["Trace | DriveTrace"], written: Sequence[Path], as_json: bool) -> None:
    """In JSON, the first game's keys stand at the top, and any others' under `others`."""
    if as_json:
        first, *others = map(_result, traces)
        print_json(first | {"others": others, "files": list(map(str, written))})
        return
    from skittish.formats.files import as_path
    from skittish.simulation.metric.trace import DriveTrace
    from skittish.views import story, terminal
    from skittish.views.scene import last_scene

    for i, trace in enumerate(traces):
        if i:
            click.echo()
        terminal.say(f"{trace.navigator} plays {trace.name}: {story.setting(trace)}", "bold")
        terminal.show(last_scene(trace))
        click.echo()
        terminal.say(story.tell(trace))
        if isinstance(trace, DriveTrace) and trace.ticks:
            terminal.say(_figures(trace))
    for path in written:
        terminal.say(f"Wrote {as_path(path).absolute()}", wrap=False)


def _figures(trace: "DriveTrace") -> str:
    closest = f", closest approach {max(trace.closest, 0):.2f} m" if math.isfinite(trace.closest) else ""
    steps = f"{1e3 * statistics.median(trace.seconds):.2f} ms (median), at most {1e3 * max(trace.seconds):.1f} ms"
    return f"Time {trace.duration:g} s, distance {trace.distance:.1f} m{closest}. A step took {steps}."


def _result(trace: "Trace | DriveTrace") -> dict[str, Any]:
    from skittish.simulation.trace import Trace

    result = {key: getattr(trace, key) for key in ("name", "navigator", "seed", "outcome", "ticks")}
    result["teammates"] = trace.robots[:, 1:].swapaxes(0, 1).tolist()
    if isinstance(trace, Trace):
        return result | {"path": trace.path, "points": [trace.grid.to_world(cell) for cell in trace.path]}
    return result | {
        "seconds": trace.duration,
        "distance": trace.distance,
        "closest": trace.closest if math.isfinite(trace.closest) else None,
        "poses": trace.robots[:, 0].tolist(),
        "step_seconds": trace.seconds.tolist(),
    }

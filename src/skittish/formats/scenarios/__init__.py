"""Scenario files: a map, and who stands where on it. One with a `chassis` is in metres, and any other in cells."""

from pathlib import Path

from skittish.errors import SkittishError
from skittish.formats.documents import Source
from skittish.formats.files import PathLike, as_path, naming
from skittish.formats.layout import Layout
from skittish.formats.maps import YAML_SUFFIXES
from skittish.formats.ros import describes_ros_map
from skittish.formats.scenarios.cells import read_cells
from skittish.formats.scenarios.metres import METRIC_KEYS, read_metres
from skittish.simulation.metric.scenario import DriveScenario
from skittish.simulation.scenario import Scenario


def is_scenario(path: PathLike) -> bool:
    """Whether a file is for `load_scenario` rather than `load_map`. Both scenarios and ROS maps are YAML."""
    with naming(path := as_path(path)):
        return path.suffix.lower() in (*YAML_SUFFIXES, ".json") and not describes_ros_map(Source(path))


def load_scenario(path: PathLike) -> Scenario | DriveScenario:
    """Read a scenario file. Paths in it are relative to it, and nothing in it can run code."""
    with naming(path := as_path(path)):
        source = _source(path)
        return read_metres(path, source) if "chassis" in source.keys else read_cells(path, source)[0]


def read_scenario(path: PathLike) -> tuple[Scenario, Layout]:
    """A scenario that has to be in cells, with the layout that places further positions in the file's own units."""
    with naming(path := as_path(path)):
        source = _source(path)
        if "chassis" in source.keys:
            raise SkittishError("it has a `chassis`, so it is a game in metres, not cells; `skittish drive` plays it")
        return read_cells(path, source)


def _source(path: Path) -> Source:
    source = Source(path)
    if describes_ros_map(source):
        raise SkittishError(f"this is a ROS map, not a scenario; a scenario names it, as in `map: {path.name}`")
    if "chassis" not in source.keys and (keys := sorted(source.keys & METRIC_KEYS)):
        advice = "a game in metres, which needs a line such as `chassis: {radius: 0.2}`"
        raise SkittishError(f"line {source.line(keys[0])}: `{keys[0]}` belongs to {advice}")
    return source

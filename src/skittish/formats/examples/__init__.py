"""Scenarios that come with the package. They are ordinary scenario files, to be copied and changed."""

from pathlib import Path

from skittish.errors import unknown_name
from skittish.formats.scenarios import load_scenario
from skittish.simulation.metric.scenario import DriveScenario
from skittish.simulation.scenario import Scenario

EXAMPLES = {path.stem: path for path in sorted(Path(__file__).parent.glob("*.yaml"))}
DEFAULT = "lure"
DEFAULT_IN_METRES = "lobby"


def example(name: str = DEFAULT) -> Scenario | DriveScenario:
    """One of the package's scenarios: `lure`, `search`, `patrol`, `team`, `collapse`, `maze`; in metres, `lobby`."""
    return load_scenario(example_path(name))


def example_path(name: str) -> Path:
    if (key := str(name).lower()) not in EXAMPLES:
        raise unknown_name("example", name, EXAMPLES)
    return EXAMPLES[key]

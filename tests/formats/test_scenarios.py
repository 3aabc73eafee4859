import dataclasses
import warnings
from random import Random

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import skittish as sk
from skittish.formats.scenarios import cells, is_scenario

DRAWING = "map: |\n  S..#.\n  .....\n  ....G\n"
EVERYTHING = f"""{DRAWING}name: 2027-01-02
neighbours: 4
teammates: [[0, 1]]
opponents:
  - kind: patroller
    at: [4, 0]
    speed: 0.5
    waypoints: [[4, 1]]
    radius: 2
obstacles:
  - {{at: [2, 2], waypoints: [[2, 0]], speed: 2}}
collapses:
  - {{tick: 3, cells: [[1, 0]], box: [[2, 2], [1, 1]]}}
radius: 0.1
opponent_radius: 0.3
sight: 5
mapped: false
hidden: true
limit: 1000
work_per_tick: 50
"""


@pytest.fixture
def load(tmp_path):
    """Loads a scenario from beside `hall.yaml`: 4 x 2 m in 10 cm cells, with a post at cell (20, 10)."""
    walls = np.zeros((20, 40), bool)
    walls[10, 20] = True
    sk.save_map(sk.Grid(walls, resolution=0.1, origin=(-1, 0, 0)), tmp_path / "hall.yaml")

    def load(text):
        (tmp_path / "game.yaml").write_bytes(text.encode())
        return sk.load_scenario(tmp_path / "game.yaml")

    return load


def test_a_file_can_say_all_that_a_scenario_can(load):
    scenario = load(EVERYTHING)
    assert scenario == sk.Scenario(
        sk.Grid([[0, 0, 0, 1, 0], [0] * 5, [0] * 5], neighbours=4),
        (0, 0),
        (4, 2),
        [sk.Opponent("patroller", (4, 0), 0.5, [(4, 1)], 2)],
        obstacles=[sk.Obstacle((2, 2), [(2, 0)], 2)],
        collapses=[sk.Collapse(3, [(1, 0), (1, 1), (2, 1), (1, 2), (2, 2)])],
        teammates=[(0, 1)],
        radius=0.1,
        opponent_radius=0.3,
        sight=5,
        mapped=False,
        hidden=True,
        limit=1000,
        work_per_tick=50,
        name="2027-01-02",
    )
    for part in (scenario, *scenario.opponents, *scenario.obstacles):  # fails if a new field is left out of the file
        usual = {field.name for field in dataclasses.fields(part) if getattr(part, field.name) == field.default}
        assert usual <= {"goals", "visit"}  # which exclude `goal`


@pytest.mark.parametrize(
    ("clean", "typed"),
    [
        ("\n", " \r\n\r\n"),
        ("map:", "\ufeff# Étage 2\n---\nMAP :"),
        ("map:", "%YAML:1.0\n---\nmap:"),
        ("  ", "\t"),
        ("work_per_tick", "Work per-tick"),
        ("neighbours", "neighbors"),
        ("patroller", "' Patroller'"),
        ("1000", "1e3"),
        ("1000", "01_000"),
        ("tick: 3,", "<<: {tick: 3},"),
        ("0.5", "'5E-1'"),
        ("false", "No"),
        ("[4, 0]", "(4, 0)"),
        ("[4, 0]", "{y: 0, X: 4.0}"),
    ],
)
def test_a_typed_file_equals_a_clean_one(load, clean, typed):
    assert load(EVERYTHING.replace(clean, typed)) == load(EVERYTHING)


def test_given_positions_override_marked_ones(load):
    scenario = load(DRAWING + "start: [1, 1]\ngoal: null\nopponents:\n")
    assert (scenario.start, scenario.goal, scenario.name) == ((1, 1), None, "game")


@pytest.mark.parametrize("name", ["no", "1:30", "2027-01-02"])
def test_a_name_that_yaml_once_took_for_something_else_stays_text(load, name):
    assert load(f"{DRAWING}name: {name}").name == name


def test_everywhere_is_each_other_cell_that_can_be_reached(load):
    assert set(load("map: |\n  .S#.\n  .##.\ngoals: Everywhere").goals) == {(0, 0), (0, 1)}


def test_collapses_are_limited_in_all(load, monkeypatch):
    text = DRAWING + "collapses: [{tick: 1, box: [[1, 0], [1, 1]]}, {tick: 2, cells: [[2, 2]]}]"
    monkeypatch.setattr(cells, "MAX_COLLAPSING_CELLS", 3)
    assert len(load(text).collapses) == 2
    monkeypatch.setattr(cells, "MAX_COLLAPSING_CELLS", 2)
    with pytest.raises(sk.SkittishError, match="at most 2 cells in all"):
        load(text)


def test_a_generated_map(load):
    scenario = load("{map: {kind: Warehouse, width: 20, height: 12, seed: 3}, start: [0, 0]}")
    assert scenario.grid == sk.generate_map("warehouse", 20, 12, seed=3)


@pytest.mark.parametrize("position", ["start: [7, 12]", "units: Meters\nstart: [-0.25, 0.75]"])
@pytest.mark.parametrize(("fit", "cell"), [("", (7, 12)), ("radius: 0.2", (7, 12)), ("cell_size: 0.5", (1, 2))])
def test_a_position_stays_put_whatever_the_radius_and_cell_size(load, position, fit, cell):
    scenario = load(f"map: hall.yaml\n{position}\n{fit}")
    assert scenario.start == cell
    assert scenario.grid.to_world(cell) == pytest.approx((-0.25, 0.75))


def test_a_collapse_is_inflated_like_any_wall(load):
    scenario = load("{map: hall.yaml, start: [7, 12], radius: 0.1, collapses: [{tick: 1, cells: [[30, 5]]}]}")
    assert set(scenario.collapses[0].cells) == {(x, y) for x in (29, 30, 31) for y in (4, 5, 6)}


def test_scenarios_are_told_from_maps(load, tmp_path):
    load(DRAWING)
    assert [is_scenario(tmp_path / name) for name in ("game.yaml", "hall.yaml", "hall.pgm")] == [True, False, False]


LAUGHS = "a0: &a0 [x, x]\n" + "".join(f"a{i + 1}: &a{i + 1} [*a{i}, *a{i}]\n" for i in range(40))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (DRAWING + "oponents: []", "line 5: unknown key 'oponents'; did you mean 'opponents'"),
        (DRAWING + "opponents:\n- kind: guard\n  at: [1, 1]\n  sped: 1", "line 8: .*did you mean 'speed'"),
        (DRAWING + "opponents:\n- kind: guard", "line 6, opponents: the key 'at' is missing"),
        (DRAWING + "opponents:\n- {kind: guard, at: [3, 0]}", r"line 6, opponents.at: .*\(3, 0\) is inside a wall"),
        (DRAWING + "opponents: [{kind: 'os:system', at: [1, 1]}]", "unknown kind"),
        (DRAWING + "opponents: {kind: guard}", "line 5, opponents: expected a list"),
        (DRAWING + "name: !!python/object/apply:os.getcwd []", "line 5: this is not valid YAML"),
        (DRAWING + "limit: 1\nLimit: 2", "line 6: the key 'limit' is given twice"),
        (DRAWING + "limit: 1\nlimit: 2", "line 6: the key 'limit' is given twice"),
        (DRAWING + "limit: 1.5", "line 5, limit: expected a whole number, not 1.5"),
        (DRAWING + "start: [1, 4]", "line 5, start: .*x and y swapped"),
        (DRAWING + "start: [0,5, 1,5]", "line 5, start: expected a position"),
        (DRAWING + "start: [0.5, 1]", "units: metres"),
        (DRAWING + "collapses: [{tick: 1}]", "needs `cells`"),
        (DRAWING + "  ..x..", "line 5: cell 3 is 'x'"),
        ("map:\n  #...\n  S...\n  ...G", r"`map: \|`"),
        ("map: {kind: maze, widht: 9}", "did you mean 'width'"),
        ("map: {kind: maze, width: big}", "line 1, map.width: expected a whole number"),
        ("map: gone.map", "line 1, map: .*gone.map: No such file"),
        ("map: game.yaml", "this is a scenario"),
        ("map: hall.yaml", "no start is given"),
        ("{map: hall.yaml, units: metres, start: [1.05, 0.95]}", r"\(1.05, 0.95\) m is inside a wall; .*swapped"),
        ("{map: hall.yaml, start: [21, 10], radius: 0.1}", r"radius 0.1 m; the nearest place that fits is \(22, 10\)"),
        ("{map: hall.yaml, start: [22, 12], cell_size: 0.5}", "its 0.5 m cell also covers a wall"),
        ("{map: hall.yaml, start: [5, 5], radius: 20}", "leaves no cell free"),
        ("image: hall.pgm", "this is a ROS map"),
        ("map:hall.yaml", "a space after the colon"),
        (LAUGHS, "aliases expanded"),
        ("map: &loop [*loop]", "aliases expanded"),
        ("[" * 100, "nested too deeply"),
        ("- " * 100_000, "nested too deeply"),
        ("#" * 2**21, "over the limit"),
    ],
    ids=lambda value: value[-30:],
)
def test_faults_are_named(load, text, message):
    with pytest.raises(sk.SkittishError, match=f"game.yaml: .*{message}"):
        load(text)


@settings(max_examples=150)
@given(st.integers(0, 2**32).map(Random))
def test_a_mutated_file_gives_a_scenario_or_our_error(tmp_path_factory, mutate, random):
    mutant = tmp_path_factory.getbasetemp() / "mutant.yaml"
    mutant.write_bytes(mutate(EVERYTHING.encode(), random))
    with warnings.catch_warnings(action="ignore"):
        try:
            outcome = sk.load_scenario(mutant)
        except sk.SkittishError as error:
            outcome = str(error)
    assert isinstance(outcome, sk.Scenario) or outcome.startswith(str(mutant))

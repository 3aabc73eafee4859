"""Several goals, terrain, corridors, hiding and bodies."""

import json
import math

import numpy as np
import pytest
from click.testing import CliRunner

import skittish as sk
from skittish.cli.app import main

HALL = sk.Grid(np.zeros((1, 12)))
GOALS = [(11, 0), (0, 0), (6, 0)]


@pytest.mark.parametrize("navigator", ["skittish", "costmap"])
@pytest.mark.parametrize(
    ("visit", "visited"),
    [
        ("any", [(1, (6, 0))]),
        ("all", [(1, (6, 0)), (6, (11, 0)), (17, (0, 0))]),
        ("in-order", [(6, (11, 0)), (17, (0, 0)), (23, (6, 0))]),
    ],
)
def test_each_way_to_visit_takes_the_ticks_worked_by_hand(navigator, visit, visited):
    trace = sk.run(sk.Scenario(HALL, (5, 0), goals=GOALS, visit=visit), navigator)
    assert (trace.outcome, trace.ticks, trace.visited) == ("won", visited[-1][0], visited)


def test_goals_are_ticked_off_and_can_be_set_at_any_tick():
    navigator = sk.Navigator(HALL, goals=GOALS)
    assert (navigator.step((6, 0)).cell, navigator.goals, navigator.goal) == ((7, 0), GOALS[:2], (11, 0))
    navigator.goals = np.array([(2, 0), (3, 0)])
    assert navigator.step((3, 0)).cell == (2, 0)
    assert (navigator.step((2, 0)).mode, navigator.goals) == ("arrived", [])


def test_a_round_may_pass_one_goal_twice():
    trace = sk.run(sk.Scenario(HALL, (0, 0), goals=[(2, 0), (0, 0), (2, 0)], visit="in-order"))
    assert [tick for tick, _ in trace.visited] == [2, 4, 6]


def test_a_team_shares_its_goals():
    trace = sk.run(sk.Scenario(HALL, (3, 0), goals=GOALS[:2], teammates=[(8, 0)]))
    assert (trace.outcome, trace.ticks) == ("won", 3)


@pytest.mark.parametrize(("visit", "outcome"), [("any", "won"), ("all", "no-route")])
def test_a_goal_that_is_walled_off_matters_only_if_it_must_be_visited(drawn, visit, outcome):
    assert sk.run(sk.Scenario(drawn("...#."), (0, 0), goals=[(4, 0), (2, 0)], visit=visit)).outcome == outcome


@pytest.mark.parametrize(("row", "outcome"), [(GOALS[2:], "won"), (GOALS[1:], "caught")])
def test_only_the_last_goal_ends_the_game_before_opponents_move(row, outcome):
    world = sk.Simulator(sk.Scenario(HALL, (5, 0), None, [sk.Opponent("chaser", (7, 0))], goals=row))
    assert world.step((6, 0)) == outcome


def test_it_is_not_cornered_at_a_goal_in_a_dead_end(drawn):
    grid = drawn("." * 16, ".#####.#########", ".#####.#########", ".......#########").replace(neighbours=4)
    game = sk.Scenario(grid, (7, 0), None, [sk.Opponent("chaser", (0, 3), 0.5)], goals=[(15, 0), (0, 3)])
    assert sk.run(game, "shortest").outcome == "caught"
    assert sk.run(game).outcome == "won"


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"goal": (0, 0), "goals": GOALS}, "not both"),
        ({"goals": (3, 0)}, "list of"),
        ({"goals": [(12, 0)]}, "off the map"),
        ({"goals": GOALS, "visit": "in_order"}, "did you mean 'in-order'"),
        ({"costs": np.ones((12, 1))}, r"shape \(1, 12\)"),
        ({"costs": [[1] * 11 + [0]]}, r"cell \(11, 0\) must be a finite number above 0"),
    ],
)
def test_bad_goals_and_costs_get_a_clear_error(settings, message):
    with pytest.raises(sk.SkittishError, match=message):
        sk.Navigator(HALL, **settings)


def test_goals_pass_through_the_command_a_scenario_file_and_a_trace(tmp_path):
    (file := tmp_path / "tour.yaml").write_text("map: S.....\ngoals: [[5, 0], [2, 0]]\nvisit: In-Order\n")
    sk.save_trace(sk.run(sk.load_scenario(file)), tmp_path / "tour.npz")
    assert sk.load_trace(tmp_path / "tour.npz").visited == [(5, (5, 0)), (8, (2, 0))]
    result = CliRunner().invoke(main, ["run", str(file), "--goal", "4,0", "--goal", "3,0", "--visit", "any", "--json"])
    assert json.loads(result.stdout)["path"][-1] == [3, 0]


@pytest.mark.parametrize("opponents", [[], [sk.Opponent("chaser", (19, 7), 0.5)]])
def test_routes_and_plans_keep_off_dear_ground(opponents):
    costs = np.ones((15, 24))
    costs[:11, 8:12] = 30
    trace = sk.run(sk.Scenario(sk.Grid(np.zeros((15, 24))), (0, 2), (23, 2), opponents), costs=costs)
    assert trace.outcome == "won"
    assert max(costs[y, x] for x, y in trace.path) == 1


def test_it_clears_the_maze_and_learns_that_ghosts_never_turn_back():
    traces = [sk.run(sk.example("maze"), seed=seed, budget=10_000) for seed in range(3)]
    assert {trace.outcome for trace in traces} == {"won"}
    assert any("without turning back" in belief.behaviour for belief in traces[0].decisions[-1][0].beliefs)


@pytest.mark.parametrize(("then", "words"), [([(0, 0)] * 3, "hunts by sight"), ([(0, 1), (0, 2), (1, 2)], "chases")])
def test_it_tells_one_that_stops_where_it_last_saw_the_robot_from_one_that_follows(drawn, then, words):
    navigator = sk.Navigator(drawn("." * 12, ".###########", "....########"), budget=0)
    robots = [*[(0, 0)] * 6, (0, 1), (0, 2), (1, 2), (2, 2), *[(3, 2)] * 5]
    for robot, hunter in zip(robots, [*((x, 0) for x in range(11, -1, -1)), *then], strict=True):
        (belief,) = navigator.step(robot, [hunter]).beliefs
    assert belief.behaviour == words


@pytest.mark.parametrize("speed", [0, 0.4])
def test_it_keeps_clear_of_a_body(speed):
    grid = sk.Grid(np.zeros((41, 60)), resolution=0.1)
    trace = sk.run(sk.Scenario(grid, (0, 20), (59, 20), [sk.Opponent("chaser", (35, 20), speed)], radius=0.2))
    assert trace.outcome == "won"
    assert min(map(math.dist, trace.path, trace.hazards[:, 0])) >= 4.5


@pytest.mark.parametrize("name", ["skittish", "costmap"])
def test_it_steps_clear_of_a_door_that_shuts_on_it(name):
    navigator = sk.make_navigator(name, HALL, (11, 0))
    navigator.observe(blocked=[navigator.step((4, 0)).cell])
    assert navigator.step((5, 0)).cell == (6, 0)
    assert navigator.chart.options((6, 0)) == [(7, 0), (6, 0)]

from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import skittish as sk
from skittish.dynamics.opponents import KINDS
from skittish.simulation.pilot import Pilot

FIELD = sk.Grid(np.zeros((15, 30)))
CORRIDOR = sk.Grid(np.zeros((1, 30)))


class Idle:
    def __init__(self, grid, goal, seed, **_):
        self.grid, self.goal = grid, goal

    def observe(self, free, blocked):
        pass

    def step(self, position, opponents, obstacles=()):
        return position


def walk(opponent, grid=FIELD, start=(0, 0), goal=(29, 0), ticks=12, seed=0):
    """Where an opponent goes while the robot stands still."""
    trace = sk.run(sk.Scenario(grid, start, goal, [opponent], limit=ticks), Idle, seed=seed)
    return [tuple(cell) for cell in trace.hazards[:, 0].tolist()]


@pytest.mark.parametrize(
    ("speed", "moves"),
    [(0, [0] * 6), (0.5, [0, 1, 1, 2, 2, 3]), (0.75, [0, 1, 2, 3, 3, 4]), (1.5, [1, 3, 4, 6, 7, 9])],
)
@pytest.mark.parametrize("kind", ["chaser", lambda view: (view.position[0] - 1, 0)])
def test_an_opponent_moves_once_for_each_whole_credit(kind, speed, moves):
    assert [25 - x for x, _ in walk(sk.Opponent(kind, (25, 0), speed), CORRIDOR, ticks=6)[1:]] == moves


def test_ten_tenths_make_a_move():
    assert walk(sk.Opponent("chaser", (25, 0), 0.1), CORRIDOR, ticks=10)[-2:] == [(25, 0), (24, 0)]


@pytest.mark.parametrize(("at", "outcome"), [((2, 0), "won"), ((1, 0), "caught")])
def test_the_robot_moves_first_and_an_opponent_on_the_goal_beats_the_goal(at, outcome):
    assert sk.Simulator(sk.Scenario(CORRIDOR, (0, 0), (1, 0), [sk.Opponent("chaser", at)])).step((1, 0)) == outcome


def test_a_fast_opponent_cannot_run_through_the_robot():
    through = sk.Obstacle((8, 0), [(0, 0)], speed=6)
    assert sk.Simulator(sk.Scenario(CORRIDOR, (5, 0), (29, 0), obstacles=[through])).step((5, 0)) == "caught"


def test_each_kind_does_as_its_name_says():
    assert set(walk(sk.Opponent("still", (9, 9)))) == {(9, 9)}
    assert walk(sk.Opponent("chaser", (4, 4))) == [(4, 4), (3, 3), (2, 2), (1, 1), (0, 0)]
    assert walk(sk.Opponent("guard", (20, 0)))[-1] == (27, 0)
    assert walk(sk.Opponent("guard", (6, 0)))[-1] == (0, 0)
    assert walk(sk.Opponent("interceptor", (8, 9)), ticks=1)[-1] == (8, 8)  # to the route, not to the robot
    assert [x for x, _ in walk(sk.Opponent("patroller", (9, 9), waypoints=[(11, 9)]), ticks=5)] == [
        9,
        10,
        11,
        10,
        9,
        10,
    ]
    assert len(set(walk(sk.Opponent("patroller", (20, 9))))) > 8
    for kind in ("wanderer", "erratic"):
        assert len({tuple(walk(sk.Opponent(kind, (20, 9)), seed=seed)) for seed in range(5)}) > 2


@given(st.sampled_from(list(KINDS)), st.integers(0, 1000), st.sampled_from([4, 8]))
def test_opponents_keep_to_legal_moves_and_one_seed_gives_one_run(kind, seed, neighbours):
    game = sk.deal(sk.generate_map("scatter", 14, seed=seed).replace(neighbours=neighbours), seed, kinds=kind, speeds=1)
    first, second = (sk.run(game, seed=seed, budget=20_000) for _ in range(2))
    assert first.path == second.path
    assert np.array_equal(first.hazards, second.hazards)
    assert all(tuple(there) in game.grid.options(here) for here, there in pairwise(first.hazards[:, 0].tolist()))


def test_a_collapse_buries_blocks_and_is_reported():
    def play(*cells):
        game = sk.Scenario(FIELD, (0, 7), (29, 7), [sk.Opponent("still", (9, 0))], collapses=[sk.Collapse(2, cells)])
        return sk.run(game, "shortest")

    wall = [(9, y) for y in range(15)]
    detour = play(*wall[:-1])
    assert detour.outcome == "won"
    assert (9, 14) in detour.path
    assert detour.hazards[1:3, 0].tolist() == [[9, 0], [-1, -1]]
    assert (play(*wall).outcome, play(*wall).ticks) == ("no-route", 2)
    assert play((2, 7)).outcome == "caught"


def test_outcomes_that_need_no_move(drawn):
    assert sk.run(sk.Scenario(drawn(".#."), (0, 0), (2, 0))).outcome == "no-route"
    assert sk.run(sk.Scenario(drawn(".?."), (0, 0), (2, 0))).ticks == 0
    assert sk.run(sk.Scenario(drawn("."), (0, 0), (0, 0))).outcome == "won"


def test_running_out_of_time_loses_unless_there_is_no_goal():
    assert sk.run(sk.Scenario(FIELD, (0, 0), (9, 9), limit=3), Idle).outcome == "late"
    assert sk.run(sk.Scenario(FIELD, (0, 0), limit=3), Idle).outcome == "won"


def test_the_robot_senses_only_what_is_in_sight(drawn):
    hazards = [sk.Opponent("still", at) for at in ((0, 2), (3, 0), (9, 2))]
    game = sk.Scenario(drawn("..#.......", "..#.......", "." * 10), (0, 0), (4, 0), hazards, sight=5, hidden=True)
    percept = sk.Simulator(game).sense()
    assert (percept.opponents, percept.goal) == ([(0, 2)], None)
    assert [2, 0] in percept.blocked.tolist()


def test_a_hidden_goal_stays_known_once_it_has_been_seen():
    world = sk.Simulator(sk.Scenario(CORRIDOR, (3, 0), (0, 0), sight=2, hidden=True))
    goals = [(world.step((x, 0)), world.sense().goal)[1] for x in (3, 2, 3, 4)]
    assert goals == [None, (0, 0), (0, 0), (0, 0)]


def test_a_navigator_is_built_with_neither_a_withheld_map_nor_a_hidden_goal(drawn):
    grid = drawn("..#.", "....", neighbours=4).replace(resolution=0.5, origin=(1, 2, 3))
    navigator = Pilot(sk.Scenario(grid, (0, 0), (3, 0), sight=1, mapped=False, hidden=True), Idle, 0).navigator
    assert (navigator.grid, navigator.goal) == (grid.replace(np.full((2, 4), -1)), None)


@pytest.mark.parametrize("cells", [[(1, 0), (0, 0)], [(1, 0), (1, 0)]])
def test_teammates_may_neither_swap_nor_share_cells(cells):
    with pytest.raises(sk.SkittishError, match="share or swap"):
        sk.Simulator(sk.Scenario(CORRIDOR, (0, 0), teammates=[(1, 0)])).step(*cells)


def test_a_move_whose_cell_collapses_while_the_robot_thinks_is_not_made():
    class Slow(Idle):
        def step(self, position, opponents):
            return sk.Decision((1, 0), work=200)

    game = sk.Scenario(FIELD, (0, 0), collapses=[sk.Collapse(1, [(1, 0)])], limit=3, work_per_tick=100)
    assert sk.run(game, Slow).path == [(0, 0)] * 4


def test_thinking_costs_ticks_in_which_opponents_move():
    def ponderer(grid, goal, seed):
        navigator = Idle(grid, goal, seed)
        navigator.step = lambda position, opponents: sk.Decision((position[0] + 1, 0), work=150)
        return navigator

    game = sk.Scenario(FIELD, (0, 0), (4, 0), [sk.Opponent("chaser", (29, 0))], work_per_tick=100)
    trace = sk.run(game, ponderer)
    assert [x for x, _ in trace.path] == [0, 0, 1, 1, 1, 2, 2, 3, 3, 3, 4]
    assert trace.decisions[0][0].mode == "think"
    assert trace.hazards[-1, 0, 0] == 29 - 9


@pytest.mark.parametrize("cell", [(2, 0), (1, 1), (1, 0), (-1, 0), None])
def test_an_illegal_move_is_refused_and_changes_nothing(drawn, cell):
    world = sk.Simulator(sk.Scenario(drawn(".#.", "..."), (0, 0), (2, 0)))
    with pytest.raises(sk.SkittishError, match="at tick 1"):
        world.step(cell)
    assert (world.tick, world.robots) == (0, [(0, 0)])


@pytest.mark.parametrize(
    ("neighbours", "cell", "why"),
    [(8, (2, 0), "more than one move"), (8, (1, 0), "inside a wall"), (8, (1, 1), "corner"), (4, (1, 1), "diagonal")],
)
def test_an_illegal_move_is_explained(drawn, neighbours, cell, why):
    world = sk.Simulator(sk.Scenario(drawn(".#.", "...", neighbours=neighbours), (0, 0)))
    with pytest.raises(sk.SkittishError, match=why):
        world.step(cell)


@pytest.mark.parametrize(
    "parts",
    [{"opponents": sk.Opponent("still", (5, 5))}, {"opponents": None}, {"obstacles": [(5, 5)]}, {"collapses": [3]}],
)
def test_parts_of_the_wrong_type_are_named(parts):
    with pytest.raises(sk.SkittishError, match=f"{next(iter(parts))} must be a list such as"):
        sk.Scenario(FIELD, (0, 0), **parts)


def test_a_game_needs_a_scenario():
    with pytest.raises(sk.SkittishError, match="needs a Scenario"):
        sk.run("lure")


def test_a_function_that_cheats_is_named():
    def jumper(view):
        return view.robot

    with pytest.raises(sk.SkittishError, match=r"opponent 1 \(jumper\) cannot move"):
        walk(sk.Opponent(jumper, (9, 9)))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"start": (1, 0)}, r"start \(1, 0\) is inside a wall; \(0, 1\) is free"),
        ({"goal": (9, 9)}, "goal .* off the map"),
        ({"opponents": [sk.Opponent("chasr", (2, 1))]}, "did you mean 'chaser'"),
        ({"opponents": [sk.Opponent("chaser", (2, 1), float("nan"))]}, "speed of opponent 1"),
        ({"opponents": [sk.Opponent("chaser", (0, 0))]}, "stands on the robot's start"),
        ({"opponents": [(2, 1)]}, "opponents must be a list such as"),
        ({"collapses": [sk.Collapse(0, [(0, 1)])]}, "tick of collapse 1"),
        ({"mapped": "no", "sight": 2}, "True or False"),
        ({"collapses": [sk.Collapse(1, None)]}, "expected a list"),
        ({"mapped": False}, "needs sight"),
    ],
)
def test_a_bad_scenario_names_the_cause(drawn, change, message):
    with pytest.raises(sk.SkittishError, match=message):
        sk.Scenario(**{"grid": drawn(".#.", "..."), "start": (0, 0), "goal": (2, 0)} | change)

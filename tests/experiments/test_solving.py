import functools
import json
import math
from dataclasses import replace

import numpy as np
import pytest
from click.testing import CliRunner
from hypothesis import given, settings
from hypothesis import strategies as st

import skittish as sk
from skittish.cli import main

RING = sk.Grid([[0, 0, 0, 0, 0], [0, 1, 1, 1, 0], [0, 0, 0, 0, 0]])


@st.composite
def tiny_games(draw, kind="chaser", speeds=(0, 0.25, 1 / 3, 0.5, 0.75, 1, 1.5, 2), limit=None):
    grid = sk.generate_map("scatter", 5, seed=draw(st.integers(0, 999)))
    grid = grid.replace(neighbours=draw(st.sampled_from([4, 8])))
    start, goal, at, post = draw(st.permutations([(x, y) for y, x in np.argwhere(grid.free).tolist()]))[:4]
    opponent = sk.Opponent(kind, at, draw(st.sampled_from(speeds)), [post] if kind == "patroller" else [])
    return sk.Scenario(grid, start, goal, [opponent], limit=limit)


def search(game, combine, limit):
    """The game tree, from the rules alone: the chance of winning, when `combine` judges the opponent's choices."""
    options, speed = functools.cache(game.grid.options), game.opponents[0].speed

    @functools.cache
    def robot_turn(tick, robot, hunter):
        due = math.floor(tick * speed + 1e-9) - math.floor((tick - 1) * speed + 1e-9)
        if tick > limit:
            return 0
        return max(
            0 if cell == hunter else 1 if cell == game.goal else hunter_turn(tick, cell, hunter, due)
            for cell in options(robot)
        )

    @functools.cache
    def hunter_turn(tick, robot, hunter, due):
        if hunter == robot:
            return 0
        if not due:
            return robot_turn(tick + 1, robot, hunter)
        return combine([hunter_turn(tick, robot, cell, due - 1) for cell in options(hunter)])

    return robot_turn(1, game.start, game.opponents[0].at)


def fewest_ticks_by_trial(game):
    """Breadth-first search over the robot's moves, in the simulator itself."""
    world, paths = sk.Simulator(game), [[]]
    while paths:
        onward = {}
        for path in paths:
            for cell in game.grid.options(path[-1] if path else game.start):
                world.reset()
                outcome = [world.step(each) for each in [*path, cell]][-1]
                if outcome == "won":
                    return world.tick
                if outcome is None:
                    onward[cell, world.hazards[["cell", "post"]].item()] = [*path, cell]
        paths = onward.values()
    return None


@given(tiny_games())
def test_the_perfect_game_agrees_with_minimax(game):
    ticks = sk.solve(game, games=0).ticks
    if ticks is None:
        assert not search(game, min, 25)
    else:
        assert (search(game, min, ticks - 1), search(game, min, ticks)) == (0, 1)


@given(tiny_games("wanderer", limit=5))
def test_the_chance_against_a_wanderer_agrees_with_expectimax(game):
    assert sk.solve(game, games=0).chance == pytest.approx(search(game, lambda each: sum(each) / len(each), 5))


@pytest.mark.parametrize("kind", ["still", "patroller", "chaser", "interceptor", "guard"])
@settings(max_examples=8)
@given(st.data())
def test_a_kind_without_chance_agrees_with_trying_every_path(kind, data):
    game = data.draw(tiny_games(kind, limit=7))
    solution, ticks = sk.solve(game, games=0), fewest_ticks_by_trial(game)
    assert (solution.chance, solution.ticks_against_kind) == (ticks is not None, ticks)


def test_an_erratic_chaser_by_hand():
    # It starts on the goal and gets one move. It must move at random (1/4), and then pick the step backward (1/3).
    game = sk.Scenario(sk.Grid(np.zeros((1, 4))), (0, 0), (2, 0), [sk.Opponent("erratic", (2, 0))], limit=2)
    assert sk.solve(game, games=0).chance == pytest.approx(1 / 4 * 1 / 3)


def test_a_chaser_can_be_lured_where_a_perfect_pursuer_cannot():
    solution = sk.solve(sk.Scenario(RING, (0, 1), (4, 1), [sk.Opponent("chaser", (4, 0), 0.5)]), games=0)
    assert (solution.winnable, solution.chance) == (False, 1)


def test_walls_around_the_arena_change_nothing():
    game = sk.Scenario(RING, (0, 1), (4, 1), [sk.Opponent("patroller", (4, 0), 1, [(1, 0), (3, 2)], radius=1)])
    walled = sk.Grid(np.pad(RING.occupied, ((20, 3), (10, 7)), constant_values=True))
    moved = sk.Scenario(walled, (10, 21), (14, 21), [sk.Opponent("patroller", (14, 20), 1, [(11, 20), (13, 22)], 1)])
    assert sk.solve(moved, games=0) == sk.solve(game, games=0)


def test_a_win_after_the_limit_is_none():
    game = sk.Scenario(RING, (0, 1), (4, 1), [sk.Opponent("still", (2, 0), 0)])
    assert [sk.solve(replace(game, limit=limit), games=0).ticks for limit in (5, 6)] == [None, 6]


@settings(max_examples=20)
@given(tiny_games(limit=7))
def test_no_path_beats_the_perfect_pursuer_sooner_than_it_says(game):
    at, speed = game.opponents[0].at, game.opponents[0].speed
    pursuer = sk.PerfectPursuer(game.grid, game.goal, speed)
    ticks = pursuer.ticks_to_win(game.start, at)
    played = fewest_ticks_by_trial(replace(game, opponents=[pursuer.opponent(at)]))
    assert played == (ticks if ticks and ticks <= 7 else None)


def test_it_counts_the_winnable_games_that_a_navigator_wins():
    class Idle(sk.BaseNavigator):
        def decide(self, position, opponents, obstacles):
            return sk.Decision(position)

    game = sk.deal("scatter", size=10, kinds="chaser", speeds=1)
    idle, racer = sk.solve(game, Idle, games=12), sk.solve(game, "safe-region", games=12)
    assert (idle.games, idle.won_against_perfect, idle.won_against_kind) == (12, 0, 0)
    assert (racer.games, racer.won_against_perfect, racer.won_against_kind) == (12, 12, 12)


def test_tight_games_are_one_move_from_being_lost():
    pursuer = sk.PerfectPursuer(RING, (4, 1), 0.5)
    games = pursuer.winnable_games(1000, tight=True)
    assert 0 < len(games) < len(pursuer.winnable_games(1000)) == round(pursuer.winnable_share * 11**2)
    for game in games:
        assert None in [pursuer.ticks_to_win(game.start, cell) for cell in RING.options(game.opponents[0].at)]


def test_a_perfect_pursuer_refuses_another_goal():
    pursuer = sk.PerfectPursuer(RING, (4, 1))
    with pytest.raises(sk.SkittishError, match="solved for"):
        sk.run(sk.Scenario(RING, (0, 1), (4, 2), [pursuer.opponent((4, 0))]), "shortest")


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"grid": sk.Grid(np.zeros((500, 500)))}, "250,000 free cells are too many"),
        ({"grid": sk.Grid(np.zeros((50, 50))), "opponents": [sk.Opponent("chaser", (4, 0), 0.97)]}, "round its speed"),
        ({"grid": sk.Grid([[0, 0, 1, 0, 0]] * 3)}, "no route joins the start"),
        ({"opponents": [sk.Opponent("chaser", (4, 0), 0.5**0.5)]}, "two decimal places"),
        ({"opponents": []}, "exactly one opponent"),
        ({"goal": None}, "needs a goal"),
        ({"goal": None, "goals": [(4, 1), (2, 0)]}, "with goals"),
        ({"sight": 3}, "with sight"),
        ({"radius": 1}, "use a cell size of 1.25 m"),
    ],
)
def test_what_cannot_be_solved_is_refused(change, cause):
    with pytest.raises(sk.SkittishError, match=cause):
        sk.solve(replace(sk.Scenario(RING, (0, 1), (4, 1), [sk.Opponent("chaser", (4, 0))]), **change))


def test_the_command(tmp_path):
    (tmp_path / "ring.txt").write_text(".....\nS###G\n.....\n")
    command = ["solve", str(tmp_path / "ring.txt"), "--opponent", "chaser:4,0:0.5", "--navigator", "shortest"]
    answer = json.loads(CliRunner().invoke(main, [*command, "--games", "5", "--json"]).stdout)
    assert (answer["winnable"], answer["chance"], answer["games"]) == (False, 1, 5)
    assert "perfect pursuer of speed 0.5: cannot be won" in CliRunner().invoke(main, command).stdout
    assert CliRunner().invoke(main, command[:2]).exit_code == 2

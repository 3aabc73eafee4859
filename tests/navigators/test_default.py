import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

import skittish as sk

FIELD = sk.Grid(np.zeros((15, 30)))


def modes(trace):
    return [decision.mode for (decision,) in trace.decisions]


def test_with_nothing_about_it_takes_the_fewest_ticks_and_does_no_work():
    trace = sk.run(sk.Scenario(FIELD, (0, 0), (29, 9)))
    assert (trace.ticks, set(modes(trace))) == (29, {"travel"})
    assert {(decision.work, decision.danger) for (decision,) in trace.decisions} == {(0, 0)}


@pytest.mark.parametrize(("at", "racing"), [((29, 14), True), ((19, 9), False)])
def test_it_races_only_when_nothing_could_get_there_first(at, racing):
    assert (sk.Navigator(FIELD, (10, 0)).step((0, 0), [at]).mode == "race") == racing


@pytest.mark.parametrize("seed", range(5))
def test_it_lures_an_equally_fast_chaser_round_a_block(seed):
    trace = sk.run(sk.example("lure"), seed=seed)
    assert trace.outcome == "won"
    assert "lure" in modes(trace)
    assert modes(trace)[-1] == "race"


def test_it_loses_far_fewer_games_than_the_costmap():
    games = [sk.deal(kind, seed, opponents=3, speeds=(0.75, 1)) for kind in ("rooms", "scatter") for seed in range(30)]
    ours, theirs = (sum(sk.run(game, name).outcome != "won" for game in games) for name in ("skittish", "costmap"))
    assert ours <= theirs / 2


@pytest.mark.parametrize("speed", [0.5, 1.0])
def test_it_wins_what_can_be_won_against_a_perfect_pursuer(speed):
    trip = sk.deal("rooms", 1, size=20)
    games = sk.PerfectPursuer(trip.grid, trip.goal, speed).winnable_games(40, 0)
    assert sum(sk.run(game).outcome == "won" for game in games) >= 39


def test_a_race_is_never_called_off_when_a_newcomer_shows_its_speed():
    trip = sk.deal("rooms", 1, size=16)
    pursuer = sk.PerfectPursuer(trip.grid, trip.goal, 0.75)
    for game in pursuer.winnable_games(150, 0, tight=True):
        racing = [mode == "race" for mode in modes(sk.run(replace(game, limit=4)))]
        assert racing == sorted(racing)


@pytest.mark.parametrize("speed", [0.5, 1.0])
def test_it_gets_past_chasers_on_a_map_larger_than_its_window(speed):
    assert sk.run(sk.deal("scatter", 2, size=200, opponents=2, kinds="chaser", speeds=speed)).outcome == "won"


def test_it_waits_for_an_obstacle_to_clear_a_corridor(drawn):
    grid = drawn("..........", "#######.##", "#######.##", "#######.##")
    shuttle = sk.Obstacle((3, 0), [(7, 3)], speed=0.5)
    assert sk.run(sk.Scenario(grid, (0, 0), (9, 0), obstacles=[shuttle])).outcome == "won"


def test_in_the_end_it_squeezes_past_something_that_never_moves(drawn):
    game = sk.Scenario(drawn("." * 12, "." * 12), (0, 0), (11, 0), [sk.Opponent("still", (6, 0))])
    assert sk.run(game).outcome == "won"


def test_with_no_goal_it_outlasts_a_chaser_by_running_round_a_block():
    trace = sk.run(replace(sk.example("lure"), goal=None, limit=300))
    assert (trace.outcome, trace.ticks) == ("won", 300)
    assert "survive" in modes(trace)


def test_it_keeps_evading_while_it_searches():
    games = [sk.deal("scatter", seed, speeds=0.5, sight=5, mapped=False, hidden=True) for seed in range(10)]
    assert sum(sk.run(game).outcome == "won" for game in games) >= 9


def test_escapes_differ_by_seed_unless_that_is_switched_off():
    def paths(**settings):
        return {tuple(sk.run(sk.example("lure"), seed=seed, **settings).path) for seed in range(4)}

    assert len(paths()) > 2
    assert len(paths(without=["protean"])) == 1


@pytest.mark.parametrize("settings", [{"deadline": 0}, {"budget": 0}, {"without": ["lookahead"]}])
def test_with_no_time_to_think_it_still_dodges_and_arrives(settings):
    game = sk.Scenario(FIELD, (0, 7), (29, 7), [sk.Opponent("chaser", (15, 7), 0.5)])
    trace = sk.run(game, **settings)
    assert trace.outcome == "won"
    assert max(decision.work for (decision,) in trace.decisions) == 0


def test_its_estimate_of_arriving_tells_the_games_that_it_will_lose():
    traces = [sk.run(sk.deal("rooms", seed, opponents=4, speeds=1.0)) for seed in range(24)]
    early = {won: [t.decisions[5][0].arrival for t in traces if (t.outcome == "won") == won] for won in (True, False)}
    assert np.mean(early[True]) > np.mean(early[False]) + 0.1


def test_a_misspelt_setting_gets_a_clear_error():
    with pytest.raises(sk.SkittishError, match=r"did you mean 'shield\.horizon'"):
        sk.Navigator.tuning.varied({"shield.horizn": 10})


def test_an_opponent_reported_inside_a_wall_is_still_avoided(drawn):
    grid = drawn("#########", ".........", ".........", ".........", ".........")
    decision = sk.Navigator(grid, (8, 1)).step((2, 1), [(4, 0)])
    assert decision.danger > 0.5
    assert decision.cell not in [(3, 1), (3, 2)]


def test_a_new_goal_a_new_wall_and_a_push_each_end_the_old_plan(drawn):
    navigator = sk.Navigator(drawn(".......", ".#####.", "......."), (6, 0))
    assert navigator.step((2, 0)).cell == (3, 0)
    navigator.goal = (0, 0)
    assert navigator.step((3, 0)).cell == (2, 0)
    navigator.observe(blocked=[(1, 0)])
    assert navigator.step((2, 0)).cell == (3, 0)
    assert navigator.step((2, 2)).cell == (1, 2)
    navigator.observe(blocked=[(0, 1)])
    assert navigator.step((1, 2))[:3] == ((1, 2), 0, "no-route")
    navigator.observe(free=[(1, 0)])
    assert navigator.step((1, 2)).route[-1].tolist() == [0, 0]
    assert navigator.step((0, 0))[:3] == ((0, 0), 0, "arrived")


@pytest.mark.parametrize("seed", range(5))
def test_a_lure_never_runs_through_a_wall_that_has_gone_up(seed):
    game = sk.example("lure")
    world, navigator = sk.Simulator(game), sk.Navigator(game.grid, game.goal, seed=seed)
    while (decision := navigator.step(world.robots[0], world.sense().opponents)).mode != "lure" or world.tick < 8:
        world.step(decision.cell)
    world.step(decision.cell)
    wall = decision.route[len(decision.route) // 2].tolist()
    navigator.observe(blocked=[wall])
    assert wall not in navigator.step(world.robots[0], world.sense().opponents).route.tolist()


def test_an_opponent_whose_target_is_walled_off_does_not_stall_it(drawn):
    navigator = sk.Navigator(drawn("....#....", "....#....", "....#...."), (0, 0))
    navigator.step((1, 1), [(3, 1)])
    navigator.observe(blocked=[(2, 0), (2, 1), (2, 2)], free=[(4, 1)])
    assert {navigator.step((8, 1), [(5, 1)]).mode for _ in range(30)} <= {"no-route", "freeze"}


@pytest.mark.parametrize("name", ["lure", "search"])
def test_nothing_is_compiled_or_loaded_inside_a_step(name):
    program = f"""
import gc, numba, skittish as sk

class Checked(sk.Navigator):
    def step(self, *args, **kwargs):
        before = sum(len(kernel.overloads) for kernel in kernels)
        decision = super().step(*args, **kwargs)
        assert sum(len(kernel.overloads) for kernel in kernels) == before
        return decision

kernels = [each for each in gc.get_objects() if isinstance(each, numba.core.dispatcher.Dispatcher)]
assert len(kernels) > 10
sk.run(sk.example({name!r}), Checked)
"""
    subprocess.run([sys.executable, "-c", program], check=True)

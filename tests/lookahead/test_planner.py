"""Search, rollouts and the planner, on boards that can be worked by hand."""

import math

import numpy as np
import pytest

from skittish.lookahead.planning.planner import Planner
from skittish.lookahead.planning.problem import SURVIVAL, Aim
from skittish.lookahead.planning.rollout import roll_out
from skittish.lookahead.planning.search import find_plan
from skittish.lookahead.settings import RolloutSettings, SearchSettings, Tuning

WIN = Aim(finish=0.0, tail=0, alive=0.5)
LOOP = ("R....X...G", ".#.#######", "...#######")  # the only way past is to lead it round the pillar


def search(scene, kind, aim=WIN, speed=1.0, budget=50_000):
    plan, work = find_plan(scene.problem(kind, speed=speed), 0, aim, SearchSettings(), budget, np.ones(1, np.uint64))
    return scene.cells(plan), work


def test_with_a_clear_way_the_search_goes_straight(board):
    assert search(board("X.R..G"), "chaser")[0] == [(3, 0), (4, 0), (5, 0)]


def test_the_search_finds_the_lure_round_a_pillar(board):
    plan, _ = search(board(*LOOP), "chaser")
    assert {(0, 2), (2, 2)} < set(plan)
    assert plan[-1] == (9, 0)


def test_the_search_finds_nothing_where_there_is_nothing(board):
    assert search(board("R..X.G"), "chaser")[0] == []


def test_the_search_keeps_to_its_budget(board):
    plan, work = search(board(*LOOP), "chaser", budget=150)
    assert (plan, work < 200) == ([], True)


@pytest.mark.parametrize(("tail", "found"), [(2, True), (3, False)])
def test_a_goal_in_a_dead_end_counts_only_if_the_robot_lasts_there(board, tail, found):
    """It is there after tick 2, and the chaser after tick 5."""
    assert bool(search(board("G.R..X"), "chaser", Aim(0.0, tail, 0.5))[0]) == found


def test_a_plan_is_worth_its_discounted_win_in_each_world_that_it_survives(board):
    scene, settings = board("R...G", "##.##", "##X##"), RolloutSettings()
    plan = scene.path(*((x, 0) for x in range(1, 5)))
    outcome = roll_out(scene.problem("still", "still", "chaser"), plan, WIN, 0, np.full(2, -math.inf), settings)
    assert outcome.worths[0] == pytest.approx(settings.discount**4)
    assert 0 < outcome.worths[1] < WIN.alive


def test_with_no_way_to_last_the_search_puts_capture_off(board):
    plan, _ = search(board("....R..X"), "chaser", Aim(math.inf, 40, 0.0))
    assert (len(plan), plan[-1]) == (6, (0, 0))


@pytest.mark.parametrize(("tail", "succeeds"), [(2, True), (3, False)])
def test_a_plan_that_ends_too_soon_after_its_goal_does_not_succeed(board, tail, succeeds):
    scene = board(".G.R......X")
    plan = scene.path((2, 0), (1, 0), (0, 0), (0, 0))
    outcome = roll_out(scene.problem("chaser", "chaser"), plan, Aim(0.0, tail, 0.5), 0, -np.ones(1), RolloutSettings())
    assert (outcome.worth > 0.5) == succeeds


def test_a_plan_that_trails_the_best_is_dropped(board):
    scene = board("R..X.G")
    problem, plan = scene.problem(*["chaser"] * 9), scene.path(*((x, 0) for x in range(1, 6)))
    assert roll_out(problem, plan, WIN, 0, np.ones(8), RolloutSettings()).worth == -math.inf


def planner(scene, kinds, aim=WIN, until=math.inf):
    return Planner(scene.problem(*kinds), aim, Tuning(), until, np.ones(1, np.uint64))


def test_the_planner_prefers_the_way_that_wins_in_every_world(board):
    scene = board("R.....G", ".##.##.", ".##.##.", ".##X##.", ".#####.", ".......")
    short = scene.path(*((x, 0) for x in range(1, 7)))
    hopeful, wary = planner(scene, ["still"] * 3), planner(scene, ["chaser", "chaser", "still"])
    for each in (hopeful, wary):
        each.consider(short, WIN)
        each.deliberate(50_000)
    assert len(hopeful.best.path) == 6
    assert len(wary.best.path) > 6
    assert wary.best.chance > 0.98


def test_the_planner_looks_beyond_the_likeliest_world(board):
    """There the short way wins, and so no other would be found."""
    wary = planner(board("R.....G", ".##.##.", ".##.##.", ".##X##.", ".#####.", "......."), ["still", "chaser"])
    wary.deliberate(50_000)
    assert wary.best.chance > 0.98


def test_with_no_way_to_win_the_planner_holds(board):
    holding = planner(board("R..#G", ".#.##", "..X##"), ["chaser"] * 2, SURVIVAL)
    holding.deliberate(50_000)
    assert holding.best.aim.holding
    assert len(holding.best.path) == Tuning().planner.hold


def test_past_its_deadline_the_planner_does_nothing(board):
    late = planner(board(*LOOP), ["chaser"] * 2, until=0.0)
    late.deliberate(50_000)
    assert (late.best, late.work) == (None, 0)

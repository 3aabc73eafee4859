"""Rollouts and each cost term, as plain Python, on cases that can be worked by hand."""

import math

import numpy as np
import pytest

from skittish.driving.drives import StandOff
from skittish.driving.effort import allot
from skittish.driving.planning.carrots import carrots_for, gather_carrots
from skittish.driving.planning.costs.contact import nearness
from skittish.driving.planning.costs.hunters import capture, elude
from skittish.driving.planning.costs.motion import roughness, travel, walls
from skittish.driving.planning.costs.passers import collision, exposure
from skittish.driving.planning.plans import FOREVER, LEG, LEGS, ROUTE, carry_on, make_plain
from skittish.driving.planning.probes import new_probe, reading
from skittish.driving.planning.pursuit import locate_quarry, roll_out_hunter
from skittish.driving.planning.rollouts import Problem, new_lanes, new_rollouts, roll_out
from skittish.driving.planning.settings import HunterCosts, MotionCosts, PasserCosts, SteeringSettings, ThreatSettings
from skittish.driving.planning.threats import HUNTER, Threats, threats_of
from skittish.driving.prediction.flow import NOWHERE, open_ground
from skittish.driving.prediction.forecasts import Forecasts
from skittish.driving.prediction.intent import INTENT
from skittish.driving.settings import DriveSettings, Tuning
from skittish.driving.tracking.tracks import TRACK
from skittish.dynamics.chassis import Chassis
from skittish.world.raster import Raster

BASE = Chassis(radius=0.25, max_speed=1.0, max_acceleration=1.0)
NODES = np.arange(-60, 121) / 10 + 1j * np.arange(-60, 61)[:, None] / 10
STEPS = 16


def field(values):
    return Raster(values.astype(np.float32), -6 - 6j, 0.1 + 0j)


def problem_of(goal=10 + 0j, speed=1.0, clearance=NODES.real * 0 + 1, chassis=BASE):
    """A base at the origin, heading along x."""
    route = carrots_for(field(abs(NODES - goal)), goal, chassis, 0.8)
    where = 0j, 1 + 0j, (speed, 0.0, 0.0), complex(speed)
    return Problem(
        chassis, *where, field(clearance), 0.275, route, True, True, 1.0, open_ground(), 0.25, 0.1, SteeringSettings()
    )


def rolled(problem, *first_legs):
    """The rollouts of the plain route, and of a plan that begins with each of these legs."""
    plans = np.zeros((1 + len(first_legs), LEGS), LEG)
    for plan in plans:
        make_plain(plan, 0, problem.chassis)
    plans[1:, 0] = list(first_legs)
    rollouts = new_rollouts(STEPS, len(plans))
    roll_out(problem, plans, new_lanes(len(plans)), rollouts)
    return rollouts


def cost_of(term, problem, rollouts, *arguments):
    term(problem, rollouts, *arguments, costs := np.zeros(rollouts.at.shape[1]))
    return costs


def passer(at, velocity=0j, spread=0.0, pace=0.0):
    way = at + velocity * 0.25 * np.arange(STEPS + 1)
    forecasts = Forecasts(
        np.zeros(1, int), np.ones(1), np.full(1, pace), way[None], np.full((1, STEPS + 1), spread), 0.5
    )
    return Threats(forecasts, np.full(1, 0.5), np.ones(1), np.zeros(0, HUNTER))


def hunted(problem, rollouts, at, speed, weight=1.0):
    hunter, samples = np.array((0, at, 0j, speed, 100.0, 0.0, 0.5, weight), HUNTER)[()], rollouts.at.shape[1]
    locate_quarry(problem.flow, samples, rollouts)
    roll_out_hunter(problem, hunter, samples, new_lanes(samples), rollouts)
    elude(problem, rollouts, hunter, HunterCosts(), np.zeros(samples))


WAIT = (0j, ROUTE, 0.0, 0.0, 99.0)
LEFT = (5j, NOWHERE, 1.0, 2.0, 99.0)


def test_a_rollout_keeps_to_the_limits_of_the_base():
    rollouts = rolled(problem_of(speed=0.0), LEFT)
    assert abs(rollouts.motion[:6, 0]) == pytest.approx([0, 0.25, 0.5, 0.75, 1, 1], abs=1e-3)
    assert rollouts.at[-1, 0] == pytest.approx(3.55, abs=0.01)  # 0.55 m in the first second, by ten commands
    turns = np.diff(np.unwrap(np.angle(rollouts.heading[1:, 1]))) / 0.25
    assert turns.max() == pytest.approx(BASE.max_turn_rate, abs=0.01)
    assert rollouts.command[1] == pytest.approx((1, 0, 1.5))


def test_a_rollout_does_not_go_through_a_wall():
    rollouts = rolled(problem_of(clearance=abs(NODES.real - 2).clip(0, 1)))
    assert 1.5 < rollouts.at.real.max() < 2 - BASE.radius


def test_the_carrot_lies_ahead_on_the_route_or_on_its_end():
    problem = problem_of(goal=3 + 4j)
    probe = new_probe(2, np.complex64)
    gather_carrots(problem.route, problem.clearance, 0.275, np.array([0, 2.87 + 4j]), np.ones(2, bool), probe)
    assert reading(probe, 0)[0] == pytest.approx(0.48 + 0.64j, abs=0.02)
    assert reading(probe, 1)[0] == pytest.approx(0.13, abs=1e-4)


def test_a_plan_loses_the_legs_that_are_over():
    plan = np.array([(1j, 0, 1, 0, 0.5), (2j, 0, 1, 0, 3)] + [(0, ROUTE, 1, 0, FOREVER)] * (LEGS - 2), LEG)
    carry_on(plan, 1.0, open_ground(), BASE)
    assert (plan["target"][0], *plan["until"][:2]) == (2j, 2, FOREVER)


def test_travel_is_the_time_to_the_goal():
    problem = problem_of()
    assert cost_of(travel, problem, rolled(problem, WAIT), MotionCosts()) == pytest.approx([10, 13.55], abs=0.01)
    problem = problem_of(goal=2 + 0j)._replace(urgency=3.0)
    assert cost_of(travel, problem, rolled(problem), MotionCosts()) == pytest.approx([3 * 2], abs=0.4)


def test_walls_and_roughness_cost_nothing_on_a_steady_open_run():
    problem = problem_of(clearance=(1 - NODES.imag).clip(0, 1))
    for term in (walls, roughness):
        steady, veering = cost_of(term, problem, rolled(problem, LEFT), MotionCosts())
        assert steady == pytest.approx(0, abs=1e-4)
        assert veering > 0.01


def test_nearness_looks_between_the_ends_of_a_step():
    assert nearness(-1 + 0.5j, 1 + 0.5j, 0.5, 0.7, 2.0) == pytest.approx(1)
    assert nearness(-1 + 0.7j, 1 + 0.7j, 0.5, 0.7, 2.0) == pytest.approx(0)
    assert nearness(-1 + 0j, 1 + 0j, 0.5, 0.7, 2.0) == pytest.approx(1 + 2 * 0.25 / 0.24)


def test_a_collision_needs_the_same_place_at_the_same_time():
    problem = problem_of()
    rollouts = rolled(problem, WAIT)

    def cost(*arguments, **keywords):
        return cost_of(collision, problem, rollouts, passer(*arguments, **keywords), PasserCosts())

    assert cost(2 - 2j, 1j)[0] > 10 > 0 == cost(2 - 2j, 1j)[1]
    assert cost(3 - 0.5j, 1j)[0] == 0
    assert cost(2 + 0.7j, spread=0.2)[0] > cost(2 + 0.7j)[0] == 0


def test_a_base_that_cannot_slide_is_exposed_to_what_it_faces():
    def cost(at, holonomic):
        problem = problem_of(speed=0.0, chassis=BASE._replace(holonomic=holonomic))
        return cost_of(exposure, problem, rolled(problem, WAIT), passer(at, pace=1.0), PasserCosts())[1]

    assert cost(1, False) > 10 * cost(-1, False)
    assert cost(1, True) == pytest.approx(cost(-1, True))


def test_a_hunter_catches_whoever_waits_for_it_and_not_whoever_outruns_it():
    problem = problem_of()
    rollouts = rolled(problem, WAIT)
    hunted(problem, rollouts, -2 + 0j, 0.9, weight=0.5)
    assert rollouts.hunter[-1, 0] == pytest.approx(-2 + 0.9 * 4, abs=0.1)
    assert rollouts.free[-1] == pytest.approx([1, 0.5])
    fled, waited = cost_of(capture, problem, rollouts, HunterCosts())
    assert fled == 0
    assert waited == pytest.approx(
        0.5 * (8 + 10) + 0.5 * HunterCosts().capture * math.exp(-2.4 / HunterCosts().foresight), rel=0.05
    )


def test_once_patience_runs_out_urgency_doubles_with_each_spell_of_no_progress_and_fades_with_progress():
    stand_off = StandOff(1.0, DriveSettings(patience=5.0, doubling=10.0, most_urgency=4.0))
    stand_off.urgency(1.0, 50.0)
    stuck = [stand_off.urgency(1.0, 50.0) for _ in range(40)]
    assert (stuck[4], stuck[14], stuck[24], stuck[-1]) == pytest.approx((1, 2, 4, 4))
    gaining = [stand_off.urgency(1.0, 49.0 - gone) for gone in range(30)]
    assert (gaining[9], gaining[-1]) == pytest.approx((2, 1))


def test_the_budget_rises_exponentially_with_danger():
    _, budget = allot(Tuning(), None, ())
    assert [budget(danger) for danger in (0, 0.5, 1)] == pytest.approx([5_000, 20_000, 80_000])


def test_a_movers_weight_is_shared_between_passing_by_and_its_likely_ways_of_hunting():
    tracks, intents = np.zeros(1, TRACK), np.zeros(1, INTENT)
    tracks["at"], tracks["velocity"], tracks["radius"] = 3, 1j, 0.3
    intents["hostility"], intents["leads"] = 0.3, (0.6, 0.3, 0.1)
    settings = ThreatSettings(suspicion=0.2, conviction=0.4, least_chance=0.15)
    threats = threats_of(tracks, intents, passer(3).forecasts, BASE, 0.2, settings)
    assert (*threats.weights, *threats.contacts) == pytest.approx((0.7, 0.55))
    assert threats.hunters["weight"] == pytest.approx([0.5 * 2 / 3, 0.5 / 3])
    assert threats.hunters["at"] == pytest.approx([3 + 0.2j] * 2)

"""A grid navigator supplies a driver's route."""

import cmath
import math

import numpy as np
import pytest

import skittish as sk


def room(*blocks, side=6.0, **frame):
    """A square of 5 cm cells, with blocks given as (left, bottom, right, top) in metres."""
    walls = np.zeros((round(side * 20),) * 2, bool)
    for left, bottom, right, top in np.rint(np.reshape(blocks, (-1, 4)) * 20).astype(int):
        walls[bottom:top, left:right] = True
    return sk.Grid(walls[::-1], resolution=0.05, **frame)


def drive(driver, at, seconds=40, each_step=lambda step: None):
    """Where it has been, and its last command."""
    trail, heading = [at], 0.0
    for step in range(10 * seconds):
        each_step(step)
        command = driver.step(step / 10, (trail[-1].real, trail[-1].imag, heading))
        trail.append(trail[-1] + cmath.rect(command.forward / 10, heading + command.turn / 20))
        heading += command.turn / 10
        if command.mode == "arrived":
            break
    return np.array(trail), command


@pytest.mark.parametrize("navigator", ["shortest", "costmap", "danger-q", sk.Navigator])
def test_each_navigator_takes_the_base_round_a_wall_to_a_goal_beside_another(navigator):
    trail, command = drive(sk.Driver(room((2.9, 0, 3.1, 3)), (5.75, 1), navigator=navigator), 1 + 1j, 60)
    assert command.mode == "arrived"
    assert abs(trail[-1] - (5.75 + 1j)) < 0.1


@pytest.mark.parametrize("offset", np.arange(0, 0.25, 0.05))
def test_an_ordinary_door_is_found_wherever_it_lies(offset):
    grid = room((2.9, 0, 3.1, 3 + offset), (2.9, 3.85 + offset, 3.1, 6))
    assert sk.Driver(grid, (5, 1), navigator="shortest").step(0, (1, 1, 0)).path[-1] == pytest.approx((5, 1))


def test_a_gap_that_is_too_narrow_is_not_tried():
    driver = sk.Driver(room((2.95, 0, 3, 3), (2.95, 3.35, 3, 6)), (5, 3.2), navigator="shortest")
    trail, command = drive(driver, 1 + 3.2j, 1)
    assert (trail[-1], command.mode) == (1 + 3.2j, "no-route")


def test_the_base_takes_the_navigators_way_though_it_is_not_the_shortest():
    class Roundabout:
        """Up to the second row, along it, and down. It answers with a bare cell."""

        def __init__(self, grid, goal, seed):
            self.goal = goal

        def observe(self, free, blocked): ...

        def step(self, position, opponents):
            x, y = position
            return (x, y + 1) if x == self.goal[0] else (x, y - 1) if y > 1 else (x + 1, y)

    trail, command = drive(sk.Driver(room(), (5.25, 1.25), navigator=Roundabout, cell_size=0.5), 1.25 + 1.25j)
    assert command.mode == "arrived"
    assert trail.imag.max() > 4.5


def test_it_is_told_of_each_new_map_and_goal():
    driver = sk.Driver(room(), (5, 3), navigator="shortest")

    def change(step):
        if step == 5:
            driver.grid = room((2.9, 0, 3.1, 4.5))
        if step == 40:
            driver.grid = room((3.9, 1, 4.1, 5.5), side=8, origin=(-1, -1, 0))
            driver.goal = 6, 1

    trail, _ = drive(driver, 1 + 3j, each_step=change)
    assert trail.imag.max() > 4.7
    assert abs(trail[-1] - (6 + 1j)) < 0.1


def test_a_door_reopens_when_whoever_stood_in_it_leaves():
    driver = sk.Driver(room((2.9, 0, 3.1, 2.5), (2.9, 3.5, 3.1, 6)), (5, 3), navigator="shortest")
    places = [(3, 3)] * 25 + [(3 + step / 20, 3 + step / 20) for step in range(1, 31)]
    commands = [driver.step(step / 10, (1, 3, 0), [place]) for step, place in enumerate(places)]
    assert commands[24].mode == "no-route"
    assert commands[-1].path[-1] == pytest.approx((5, 3))


@pytest.mark.parametrize("speed", [0.5, 1.0])
def test_the_navigator_is_shown_opponents_nearer_than_they_are_and_as_fast(speed):
    shown = []

    class Watcher(sk.BaseNavigator):
        def decide(self, position, opponents, obstacles):
            shown.extend(x - position[0] for x, _ in opponents)
            return sk.Decision(position)

    driver = sk.Driver(room(side=20), navigator=Watcher)  # 25 cm cells, and a base of 0.5 m/s
    for step in range(100):
        driver.step(step / 10, (1.1, 10.1, 0), [(19.1 - speed * step / 10, 10.1)])
    assert shown[0] == 18 / 0.25 - 2
    assert -np.diff(shown).mean() == pytest.approx(speed / 0.5, rel=0.1)


def test_with_no_goal_it_does_as_the_navigator_does():
    trail, command = drive(sk.Driver(room(side=12), navigator=sk.Navigator, sight=5, patrol="random"), 2 + 2j, 15)
    assert command.mode == "search"
    assert abs(trail - trail[0]).max() > 2


@pytest.mark.parametrize(
    ("settings", "complaint"),
    [
        ({"navigator": "shortest", "cell_size": 1e-5}, "over the limit"),
        ({"navigator": "shortest", "patrol": "chua"}, "patrol"),
        ({"navigator": "shortst"}, "did you mean 'shortest'"),
        ({"navigator": lambda grid, goal, seed: object()}, "needs observe"),
        ({"cell_size": math.nan}, "cell_size"),
        ({"sight": 0}, "sight"),
        ({"sigt": 5}, "did you mean 'sight'"),
        ({"patrol": "chau"}, "did you mean 'chua'"),
    ],
)
def test_mistakes_are_named(settings, complaint):
    with pytest.raises(sk.SkittishError, match=complaint):
        sk.Driver(room(), **settings)

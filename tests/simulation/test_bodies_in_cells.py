"""With a radius, a game in cells is lost when bodies overlap, and not only when they share a cell."""

from dataclasses import replace

import numpy as np
import pytest

import skittish as sk

FLOOR = sk.Grid(np.zeros((7, 12)), resolution=0.25)


class Straight:
    def __init__(self, grid, goal, seed):
        self.reach = 0

    def step(self, position, opponents, obstacles=()):
        Straight.told = self.reach
        return position[0] + 1, position[1]


def passing(row, **rules):
    return sk.Scenario(FLOOR, (0, 0), (11, 0), [sk.Opponent("still", (5, row))], **rules)


@pytest.mark.parametrize(
    ("row", "rules", "reach", "outcome", "ticks"),
    [
        (1, {}, 0, "won", 11),
        (1, {"radius": 0.2}, 1.8, "caught", 4),  # at (4, 0), the centres are 0.35 m apart
        (2, {"radius": 0.25}, 2, "won", 11),  # at exactly the sum, they are not nearer than it
        (2, {"radius": 0.25, "opponent_radius": 0.26}, 2.04, "caught", 5),
        (1, {"radius": 0.1, "opponent_radius": 0.1}, 0, "won", 11),  # no more than a cell: the navigator is not told
    ],
)
def test_centres_nearer_than_the_sum_lose(row, rules, reach, outcome, ticks):
    trace = sk.run(passing(row, **rules), Straight)
    assert (Straight.told, trace.outcome, trace.ticks) == (reach, outcome, ticks)


def test_obstacles_and_functions_have_bodies_too():
    def closing(view):
        return view.position[0] - 1, 1

    game = sk.Scenario(FLOOR, (0, 0), (11, 0), radius=0.2)
    assert sk.run(replace(game, obstacles=[sk.Obstacle((5, 1))]), Straight).ticks == 4
    assert sk.run(replace(game, opponents=[sk.Opponent(closing, (7, 1))]), Straight).ticks == 3


def test_bodies_that_start_overlapping_have_lost():
    trace = sk.run(replace(passing(1, radius=0.2), start=(5, 0)), Straight)
    assert (trace.outcome, trace.ticks) == ("caught", 0)


def test_no_dealt_game_starts_so():
    games = [sk.deal(FLOOR, seed, opponents=9, trip=((0, 0), (4, 0)), radius=0.5) for seed in range(5)]
    assert [sk.Simulator(game).outcome for game in games] == [None] * 5


def test_a_file_gives_the_radii_and_a_trace_keeps_them(tmp_path):
    sk.save_map(FLOOR, tmp_path / "floor.yaml")
    (tmp_path / "game.yaml").write_text("{map: floor.yaml, radius: 0.1, opponent_radius: 0.4, start: [1, 1], limit: 2}")
    sk.save_trace(sk.run(sk.load_scenario(tmp_path / "game.yaml"), Straight), tmp_path / "game.npz")
    trace = sk.load_trace(tmp_path / "game.npz")
    assert (Straight.told, trace.radius, trace.opponent_radius) == (2, 0.1, 0.4)

import json
import signal
import threading
import tracemalloc

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import skittish as sk
from skittish.learning.chaos import chaotic_rewards
from skittish.learning.result import Curve
from skittish.learning.settings import METHODS

CORRIDOR = sk.Grid(np.zeros((1, 7))), (0, 0), (6, 0)
YARD = sk.Grid([[0, 0, 0, 0], [0, 1, 1, 0], [0, 0, 0, 0]]), (0, 0), (3, 2)
ROOM = sk.Grid(np.zeros((7, 7)), neighbours=4), (0, 0), (6, 5)
SEALED = sk.Grid([[0, 0, 1, 0]]), (0, 0), (3, 0)


@pytest.mark.parametrize("method", METHODS)
def test_every_method_arrives_with_no_settings(method):
    result = sk.learn(*ROOM, method)
    assert result.route.cells[0] == (0, 0)
    assert result.route.cells[-1] == (6, 5)
    assert result.updates == result.visits.sum()
    assert result.q.shape == (7, 7, 4)


@pytest.mark.parametrize("method", ["boredom", "q-learning", "value-iteration"])
def test_the_corridor(method, real_maps):
    folder = real_maps / "quirks" / "corridor_learning"
    expected = json.loads((folder / "expected.json").read_text())
    result = sk.learn(
        sk.load_map(folder / "corridor.txt"), expected["start_xy"], expected["goal_xy"], method, gamma=0.9
    )
    assert result.route.ticks == expected["steps"]
    assert result.values[0, 0] == pytest.approx(expected["start_value_if_goal_pays_1_gamma_0_9"])


def test_an_episode_that_is_cut_short_bootstraps():
    result = sk.learn(*CORRIDOR, "q-learning", episodes=50_000, alpha=1, gamma=0.9, epsilon=1, max_steps=8)
    exact = sk.learn(*CORRIDOR, "value-iteration", gamma=0.9)
    assert not result.curve.arrived.all()
    assert result.curve.steps.max() == 8
    np.testing.assert_allclose(result.q[0, :4], exact.q[0, :4])


@given(st.sampled_from(["scatter", "rooms", "maze"]), st.sampled_from([4, 8]), st.integers(0, 999))
def test_value_iteration_discounts_by_the_fewest_moves(kind, neighbours, seed):
    grid = sk.generate_map(kind, 14, seed=seed).replace(neighbours=neighbours)
    start, goal = map(tuple, grid.cells_at(np.flatnonzero(grid.free)[[0, -1]]).tolist())
    reached, moves = {start}, 0
    while goal not in reached:
        reached, moves = {cell for here in reached for cell in grid.options(here)}, moves + 1
    result = sk.learn(grid, start, goal, "value-iteration", gamma=0.9)
    assert result.values[start[::-1]] == pytest.approx(0.9 ** (moves - 1))
    assert result.route.ticks == moves


def test_value_iteration_on_slippery_ground_by_hand():
    """East arrives with a chance of 0.7, and otherwise veers off the map and pays for the cell that it stands on."""
    result = sk.learn(sk.Grid([[0, 0]]), (0, 0), (1, 0), "value-iteration", gamma=0.9, slip=0.3, rewards=[[-0.5, 0]])
    assert result.values[0, 0] == pytest.approx((0.7 - 0.3 * 0.5) / (1 - 0.3 * 0.9))


@pytest.mark.parametrize("neighbours", [4, 8])
def test_a_move_slips_to_the_nearest_direction_on_either_side(neighbours):
    """Each move from the middle pays a power of two, so what one that always slips earns tells which two it became."""
    clockwise = [0, 1, 2, 3] if neighbours == 4 else [0, 4, 1, 5, 2, 6, 3, 7]
    grid, paid = sk.Grid(np.zeros((3, 3)), neighbours=neighbours), np.zeros((3, 3, 4 if neighbours == 4 else 9))
    paid[1, 1] = 2.0 ** np.arange(paid.shape[2])
    q = sk.learn(grid, (1, 1), (0, 0), "value-iteration", gamma=1e-9, slip=1, goal_reward=0, rewards=paid).q[1, 1]
    np.testing.assert_allclose(q[clockwise], (2.0 ** np.roll(clockwise, 1) + 2.0 ** np.roll(clockwise, -1)) / 2, 1e-5)


def test_settings_that_are_left_out_are_as_the_manual_says():
    task = {"gamma": 1 - 1 / 14, "goal_reward": 1, "slip": 0, "max_steps": 490}
    assert sk.learn(*ROOM).settings.used == task | {"episodes": 200 + 4 * 11}
    assert sk.learn(*ROOM, "sarsa").settings.used == task | {"episodes": 200 + 20 * 11, "alpha": 0.1, "epsilon": 0.5}


def test_the_first_arrival_counts_all_steps_until_then():
    assert Curve(np.array([9, 9, 4, 3]), np.zeros(4), np.array([False, False, True, True])).first_arrival == 22


@pytest.mark.parametrize(("slip", "alpha", "tolerance"), [(0, 0.5, 1e-9), (0.3, 0.002, 0.05)])
def test_q_learning_converges_to_value_iteration(slip, alpha, tolerance):
    task = {"gamma": 0.9, "slip": slip, "rewards": -0.3 * YARD[0].occupied}
    learned = sk.learn(*YARD, "q-learning", episodes=150_000, alpha=alpha, epsilon=1, **task)
    np.testing.assert_allclose(learned.q, sk.learn(*YARD, "value-iteration", **task).q, atol=tolerance)


@pytest.mark.parametrize(("method", "tolerance"), [("sarsa", 0.01), ("sarsa-rbf", 0.02)])
def test_sarsa_converges_to_value_iteration_as_it_stops_exploring(method, tolerance):
    learned = sk.learn(*YARD, method, episodes=100_000, alpha=0.02, gamma=0.9, epsilon=1)
    assert learned.values[0, 0] == pytest.approx(0.9**4, abs=tolerance)


@pytest.mark.parametrize("method", ["q-learning", "sarsa", "sarsa-rbf"])
def test_ties_are_broken_evenly(method):
    """With no reward and no exploring, the robot walks at random, which visits all cells of an open room alike."""
    grid = sk.Grid([[0, 0, 0, 1, 0]] * 3)
    visits = sk.learn(grid, (0, 0), (4, 0), method, episodes=1, epsilon=0, max_steps=300_000).visits[:, :3]
    np.testing.assert_allclose(visits / visits.mean(), 1, atol=0.05)


def test_epsilon_falls_linearly():
    """One move from the goal, a greedy episode takes one step, and a random move misses eight times in nine."""
    steps = sk.learn(sk.Grid([[0, 0]]), (0, 0), (1, 0), "q-learning", episodes=80_000, epsilon=0.9).curve.steps
    np.testing.assert_allclose((steps > 1).reshape(4, -1).mean(axis=1), [0.7, 0.5, 0.3, 0.1], atol=0.015)


@pytest.mark.parametrize("method", ["boredom", "sarsa", "sarsa-rbf"])
def test_threads_give_what_single_runs_do(method):
    reports = []
    threaded = list(sk.learn_each(*ROOM, method, seeds=7, jobs=2, episodes=30, progress=lambda *at: reports.append(at)))
    for seed, result in enumerate(threaded):
        np.testing.assert_array_equal(result.q, sk.learn(*ROOM, method, episodes=30, seed=seed).q)
    assert len({result.updates for result in threaded}) > 1
    assert reports == sorted(reports)
    assert reports[-1] == (210, 210)


def test_ctrl_c_stops_every_thread():
    def interrupt(done, total):
        if not sent:
            sent.append(True)
            signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)

    sent, before = [], set(threading.enumerate())
    with pytest.raises(KeyboardInterrupt):
        list(sk.learn_each(*SEALED, "sarsa", seeds=4, jobs=2, episodes=1, max_steps=10**15, progress=interrupt))
    for thread in set(threading.enumerate()) - before:  # one that was just starting ends a moment later
        thread.join(10)
    assert set(threading.enumerate()) <= before


def test_memory_does_not_grow_with_the_steps():
    sk.learn(*SEALED, "sarsa", episodes=1)
    tracemalloc.start()
    result = sk.learn(*SEALED, "sarsa", episodes=1, max_steps=10**7)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert result.updates == 10**7
    assert peak < 100_000


@pytest.mark.parametrize("method", METHODS)
def test_a_sealed_goal_is_said_plainly(method):
    with pytest.warns(sk.SkittishWarning, match="does not arrive: walls or unmapped space"):
        assert sk.learn(*SEALED, method).route is None


def test_an_untrained_policy_does_not_arrive_by_luck():
    result = sk.learn(*CORRIDOR, "q-learning", episodes=0)
    assert result.route is None
    assert (result.policy == -1).all()


def test_starting_on_the_goal():
    assert sk.learn(YARD[0], (0, 0), (0, 0)).route.cells == [(0, 0)]


def test_divergence_is_reported():
    with pytest.raises(sk.SkittishError, match="diverged"):
        sk.learn(*YARD, "sarsa-rbf", episodes=200, alpha=1, gamma=0.99, trace_decay=1)


def test_chaotic_tables():
    z = sk.chua(196)[:, 2]
    np.testing.assert_array_equal(chaotic_rewards(49, 4, 0.51).ravel(), z)
    np.testing.assert_array_equal(chaotic_rewards(49, 4, 0.5).ravel(), np.where(np.arange(196) < 96, z, 0))


def test_algorithm_1_is_sarsa_on_chaotic_rewards_unless_something_pays():
    rates = {"episodes": 50, "alpha": 0.1, "gamma": 0.9, "epsilon": 0.1, "goal_reward": 100}
    table, cost = chaotic_rewards(49, 4, 1).reshape(7, 7, 4), np.full((7, 7), -5)
    for given_, paid in ((None, table), (cost, cost)):
        chaos = sk.learn(*ROOM, "sarsa-chaos", bored=1, rewards=given_, **rates)
        np.testing.assert_array_equal(chaos.q, sk.learn(*ROOM, "sarsa", rewards=paid, **rates).q)
    assert {each.settings.bored > 0.5 for each in sk.learn_each(*ROOM, "sarsa-chaos", seeds=9)} == {True, False}


def test_the_mixture_switches_table_only_when_it_has_no_route():
    kept, switched = (sk.learn(*trip, "sarsa-chaos-mix", bored=0.9, episodes=300) for trip in (ROOM, SEALED))
    assert (kept.settings.bored, len(kept.curve.steps)) == (0.9, 300)
    assert (switched.settings.bored, len(switched.curve.steps)) == (0, 600)


def test_visit_counts_charge_for_coming_back():
    result = sk.learn(sk.Grid([[0, 1, 0]]), (0, 0), (2, 0), "sarsa-count", episodes=1, max_steps=3)
    assert result.curve.returns[0] == pytest.approx(2**-0.5 + 3**-0.5 + 4**-0.5 - 3)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"alpha": 0}, "alpha must be"),
        ({"alpha": 1.5}, "alpha must be"),
        ({"gamma": 1}, "gamma must be below 1"),
        ({"epsilon": float("nan")}, "epsilon must be"),
        ({"slip": -0.1}, "slip must be"),
        ({"episodes": -1}, "episodes must be"),
        ({"episodes": 10**12}, "episodes must be"),
        ({"max_steps": 0}, "max_steps must be"),
        ({"seed": -1}, "seed must be"),
        ({"method": "qlearning"}, "did you mean 'q-learning'"),
        ({"rewards": np.zeros((4, 3))}, r"shape \(3, 4\)"),
        ({"rewards": np.full((3, 4), np.nan)}, "finite"),
        ({"method": "sarsa-rbf", "centres": 30}, "two whole numbers"),
        ({"intrinsic": lambda *_: 1}, "must be 'boredom'"),
        ({"start": (1, 1)}, "inside a wall"),
        ({"grid": np.zeros((3, 4))}, "needs a Grid"),
    ],
)
def test_bad_input(settings, message):
    with pytest.raises(sk.SkittishError, match=message):
        sk.learn(**dict(zip(("grid", "start", "goal"), YARD, strict=True)) | {"method": "sarsa"} | settings)


def test_a_setting_that_does_nothing_is_named():
    with pytest.warns(sk.SkittishWarning, match="'boredom' has no use for alpha"):
        sk.learn(*YARD, alpha=0.1)

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import skittish as sk

KINDS = ("scatter", "rooms", "maze", "warehouse")


def trip(kind, side, neighbours, seed):
    """From the first free cell to one in the far half."""
    grid = sk.generate_map(kind, side, seed=seed).replace(neighbours=neighbours)
    free = grid.cells_at(np.flatnonzero(grid.free))
    return grid, free[0], np.random.default_rng(seed).choice(free[free.sum(axis=1) >= side])


@given(st.sampled_from(KINDS), st.integers(8, 32), st.sampled_from([4, 8]), st.integers(0, 999))
def test_its_route_takes_the_fewest_moves(kind, side, neighbours, seed):
    task = trip(kind, side, neighbours, seed)
    assert sk.learn(*task, seed=seed).route.ticks == sk.learn(*task, "value-iteration").route.ticks


@pytest.mark.parametrize("neighbours", [4, 8])
@pytest.mark.parametrize("side", [15, 32])
def test_it_first_arrives_far_sooner_than_sarsa(side, neighbours):
    def median_steps(method):
        tasks = (trip(KINDS[seed % 4], side, neighbours, seed) for seed in range(60))
        results = (sk.learn(*task, method, episodes=5, seed=seed) for seed, task in enumerate(tasks))
        return np.median([result.curve.first_arrival or result.updates for result in results])

    assert median_steps("boredom") <= min(median_steps("sarsa") / 4, median_steps("sarsa-chaos") / 2)


@pytest.mark.parametrize("neighbours", [4, 8])
@pytest.mark.parametrize("seed", range(4))
def test_on_slippery_ground_it_finds_the_true_value(seed, neighbours):
    grid, (x, y), goal = trip(KINDS[seed], 16, neighbours, seed)
    learned, exact = (sk.learn(grid, (x, y), goal, method, slip=0.2) for method in ("boredom", "value-iteration"))
    assert learned.route is not None
    assert learned.values[y, x] == pytest.approx(exact.values[y, x], rel=0.05)


@pytest.mark.parametrize("reward", [1e-6, 1, 1e6])
def test_a_real_reward_of_any_size_outweighs_boredom(reward):
    """Once it has seen to all that is as near as the goal, it leaves the rest of the map alone."""
    result = sk.learn(sk.Grid(np.zeros((1, 60))), (50, 0), (53, 0), goal_reward=reward, seed=3)
    assert (result.curve.steps[5:] == 3).all()
    assert result.values[0, 50] == pytest.approx(reward * result.settings.gamma**2)


def test_it_goes_round_what_costs():
    rewards = np.array([[0, -1, 0], [0, 0, 0]])
    result = sk.learn(sk.Grid(np.zeros((2, 3)), neighbours=4), (0, 0), (2, 0), rewards=rewards)
    assert result.route.cells == [(0, 0), (0, 1), (1, 1), (2, 1), (2, 0)]


def test_an_intrinsic_reward_of_your_own_steers_it():
    def only_the_west(cell, move, tries):
        calls.append((cell, move, tries))
        return 0.9**tries if cell[0] < 3 else 0

    calls, grid = [], sk.Grid([[0] * 7 + [1, 0]])
    result = sk.learn(grid, (3, 0), (8, 0), episodes=1, max_steps=400, intrinsic=only_the_west)
    assert result.visits[0, :3].sum() > 4 * result.visits[0, 4:].sum()
    assert len(set(calls)) == len(calls) == 400


def test_an_intrinsic_reward_may_not_pass_1():
    with pytest.raises(sk.SkittishError, match="intrinsic reward must be"):
        sk.learn(sk.Grid([[0, 0]]), (0, 0), (1, 0), intrinsic=lambda *_: 2)

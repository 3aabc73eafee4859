"""Each update rule against its equation, written out plainly and fed the same experience."""

import numpy as np
import pytest

from skittish._random import Purpose, new_stream
from skittish.learning.episodes import BETWEEN, Relay, Run, play
from skittish.learning.network import Network, approximate
from skittish.learning.settings import Settings
from skittish.learning.table import Table

WIDTH, HEIGHT, ACTIONS, ALPHA, GAMMA = 4, 3, 9, 0.25, 0.7
STATES = WIDTH * HEIGHT


def experience(learner, steps=3000, epsilon=0.0):
    """Feed a learner random outcomes. Yields (fresh, state, action, reward, reached, ended, following)."""
    rng, relay = np.random.default_rng(0), Relay(np.zeros(4))
    run = Run.blank(STATES, steps, new_stream(0, Purpose.LEARNER))
    for _ in range(steps):
        if fresh := run.action == BETWEEN:
            relay.outcome[0] = state = rng.integers(STATES)
            play(learner, relay, run, epsilon, 0.0, 1)
        action, reached, reward, ended = run.action, rng.integers(STATES), rng.integers(-1, 2), rng.random() < 0.003
        relay.outcome[:] = reached, reward, ended, False
        play(learner, relay, run, epsilon, 0.0, 1)
        yield fresh, state, action, reward, reached, ended, run.action
        state = reached


@pytest.mark.parametrize("epsilon", [0, 0.5])
@pytest.mark.parametrize("alpha", [ALPHA, 1.0])  # 1 makes many ties
@pytest.mark.parametrize("method", ["q-learning", "sarsa"])
def test_tables(method, alpha, epsilon):
    table, q = Table.blank(STATES, ACTIONS, Settings(method, GAMMA, alpha=alpha)), np.zeros((STATES, ACTIONS))
    for _, state, action, reward, reached, ended, following in experience(table, epsilon=epsilon):
        before = q[reached].copy()
        onward = 0 if ended else before.max() if method == "q-learning" else before[following]
        q[state, action] += alpha * (reward + GAMMA * onward - q[state, action])
        seen = q[reached] if method == "q-learning" else before
        assert epsilon or ended or seen[following] == seen.max()
    np.testing.assert_allclose(table.q, q, atol=1e-12)


@pytest.mark.parametrize(("centres", "decay"), [((6, 5), 0.5), ((7, 6), 0.0)])
def test_the_network(centres, decay):
    settings = Settings("sarsa-rbf", GAMMA, alpha=0.01, trace_decay=decay, centres=centres)
    network = Network.blank(WIDTH, HEIGHT, ACTIONS, settings)
    mus = [(x, y) for x in np.linspace(0, WIDTH - 1, centres[0]) for y in np.linspace(0, HEIGHT - 1, centres[1])]
    cells = np.array([(x, y) for y in range(HEIGHT) for x in range(WIDTH)])
    gaussians = np.exp(-np.square(cells[:, None] - mus).sum(axis=2) / (2 * 0.5**2))
    phi = np.column_stack((gaussians, np.ones(STATES)))
    theta, e = np.zeros((2, ACTIONS, phi.shape[1]))
    for fresh, state, action, reward, reached, ended, following in experience(network, epsilon=0.3):
        e *= not fresh
        e[action] += phi[state]
        delta = reward + (0 if ended else GAMMA * theta[following] @ phi[reached]) - theta[action] @ phi[state]
        theta += 0.01 * delta * e
        e *= GAMMA * decay
    np.testing.assert_allclose(network.action_values(), phi @ theta.T, atol=1e-9)


def test_the_network_fits_a_map_that_it_can_express():
    y, x = np.indices((10, 10))
    bump = 3 - 2 * np.exp(-((x - 1.8) ** 2 + (y - 4.5) ** 2) / (2 * 1.0125**2))
    np.testing.assert_allclose(approximate(bump), bump, atol=1e-8)

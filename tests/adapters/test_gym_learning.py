import runpy
from pathlib import Path

import gymnasium
import numpy as np
import pytest
from gymnasium import spaces

import skittish as sk

EXAMPLE = runpy.run_path(str(Path(__file__).parents[2] / "examples" / "gym_learning.py"))


class Echo(gymnasium.Env):
    """Pays 1 for repeating the observation as the action. Every step ends the episode, one way or the other."""

    def __init__(self, space, ends=True):
        self.observation_space = self.action_space = space
        self.ends, self.steps = ends, 0

    def reset(self, *, seed=None, options=None):
        if seed is not None:
            self.observation_space.seed(seed)
        self.shown = self.observation_space.sample()
        return self.shown, {}

    def step(self, action):
        assert action in self.action_space
        self.steps += 1
        return self.shown, np.float32(np.array_equal(action, self.shown)), self.ends, not self.ends, {}


@pytest.mark.parametrize(("task", "optimum"), list(zip(EXAMPLE["TASKS"], (0.744, 0.913, -13, 7.93), strict=True)))
def test_the_boredom_learner_comes_within_5_percent_of_the_optimum(task, optimum):
    env, score = gymnasium.make(task), EXAMPLE["expected_return"]
    assert score(env) == pytest.approx(optimum, abs=0.001)
    assert score(env, sk.learn_env(env, steps=60_000).policy) == pytest.approx(optimum, rel=0.05)


@pytest.mark.parametrize("method", ["boredom", "q-learning", "sarsa"])
@pytest.mark.parametrize(
    "space",
    [
        spaces.Discrete(3, start=-1),
        spaces.MultiDiscrete([2, 3], start=[5, 0]),
        spaces.Tuple([spaces.Discrete(2), spaces.Discrete(2, start=7)]),
    ],
)
def test_any_discrete_space(method, space):
    env = Echo(space)
    result = sk.learn_env(env, method, steps=600)
    assert env.steps == result.visits.sum() == result.curve.steps.sum() == 600
    for shown in (space.sample() for _ in range(20)):
        assert np.array_equal(result(shown), shown)


@pytest.mark.parametrize("method", ["boredom", "q-learning"])
@pytest.mark.parametrize(("ends", "value"), [(True, 1), (False, 2)])
def test_only_a_truncated_episode_bootstraps(method, ends, value):
    result = sk.learn_env(Echo(spaces.Discrete(1), ends), method, steps=500, gamma=0.5)
    assert result.q[0, 0] == pytest.approx(value)
    assert result.curve.arrived.all() == ends


def test_one_seed_gives_one_result():
    first, again, other = (sk.learn_env("FrozenLake-v1", steps=500, seed=seed).visits for seed in (1, 1, 2))
    assert (first == again).all()
    assert (first != other).any()


@pytest.mark.parametrize(
    ("env", "settings", "message"),
    [
        ("CartPole-v1", {}, "observations must be Discrete"),
        ("FrozenLak-v1", {}, "cannot make"),
        (object(), {}, "must be a Gymnasium environment"),
        ("FrozenLake-v1", {"method": "sarsa-rbf"}, "unknown method"),
        ("FrozenLake-v1", {"steps": -1}, "steps must be"),
        (Echo(spaces.Discrete(10**5)), {}, "over the limit"),
        (gymnasium.wrappers.TransformReward(Echo(spaces.Discrete(2)), lambda _: np.nan), {}, "reward must be"),
        (gymnasium.wrappers.TransformObservation(Echo(spaces.Discrete(2)), lambda _: 2, None), {}, "2 is not in"),
    ],
)
def test_bad_input(env, settings, message):
    with pytest.raises(sk.SkittishError, match=message):
        sk.learn_env(env, **settings)

"""Train skittish's learners on Gymnasium's own tasks, and score each greedy policy exactly.

python examples/gym_learning.py
"""

import gymnasium
import numpy as np

import skittish as sk

NAMES = ("FrozenLake", "FrozenLake8x8", "CliffWalking", "Taxi")
TASKS = [max(task for task in gymnasium.registry if task.startswith(f"{name}-v")) for name in NAMES]  # the newest


def expected_return(env, policy=None):
    """The exact mean return of a policy within the time limit; with no policy, the best there is."""
    world, states = env.unwrapped, np.arange(env.observation_space.n)
    outcomes = [(s, a, *outcome) for s in world.P for a in world.P[s] for outcome in world.P[s][a]]
    state, action, chance, reached, reward, ended = map(np.array, zip(*outcomes, strict=True))
    values = np.zeros(len(states))
    for _ in range(env.spec.max_episode_steps or 200):
        q = np.zeros((len(states), env.action_space.n))
        np.add.at(q, (state, action), chance * (reward + ~ended * values[reached]))
        values = q.max(axis=1) if policy is None else q[states, policy]
    return values @ world.initial_state_distrib


if __name__ == "__main__":
    print(f"{'after 100,000 steps':20}{'optimum':>10}{'boredom':>10}{'q-learning':>12}")
    for task in TASKS:
        env = gymnasium.make(task)
        bored, plain = (expected_return(env, sk.learn_env(env, method).policy) for method in ("boredom", "q-learning"))
        print(f"{task:20}{expected_return(env):10.3f}{bored:10.3f}{plain:12.3f}")

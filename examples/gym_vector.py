"""Train a tabular agent on 1,024 games at once, all stepped by one kernel."""

import gymnasium
import numpy as np

import skittish as sk

grid = sk.generate_map("scatter", 10, seed=1)
envs = gymnasium.make_vec("skittish:skittish/Evade-v0", num_envs=1024, map=grid, speed=0.5, levels=1)
values = np.zeros((grid.width, grid.height, grid.width, grid.height, envs.single_action_space.n))
rng = np.random.default_rng(0)


def state_of(observations):
    return *observations["robot"].T, *observations["hazards"][:, 0].T


state = state_of(envs.reset(seed=0)[0])
live = np.ones(envs.num_envs, bool)  # the step after a game's end only starts the next
for epsilon in (1.0, 0.6, 0.3, 0.1, 0.0):
    wins = games = 0
    for _ in range(400):
        explore = rng.random(envs.num_envs) < epsilon
        actions = np.where(explore, envs.action_space.sample(), values[state].argmax(axis=1))
        observations, rewards, terminated, truncated, _ = envs.step(actions)
        taken, state = (*state, actions), state_of(observations)
        values[taken] += 0.3 * live * (rewards + 0.95 * ~terminated * values[state].max(axis=1) - values[taken])
        live = ~(terminated | truncated)
        wins, games = wins + np.count_nonzero(rewards > 0), games + np.count_nonzero(~live)
    print(f"epsilon {epsilon}: won {wins / games:.0%} of {games} games")

"""Train Stable-Baselines3's PPO, with its default settings, on `Evade-v1`; then set it against our navigators.

    python examples/gym_ppo.py [STEPS [SEED]]

A million steps take about ten minutes on one core. With no arguments it only shows the way, in 10,000.
"""

import sys

import torch
from stable_baselines3 import PPO

import skittish as sk
from skittish.adapters.gym import as_navigator

STEPS, SEED = int(sys.argv[1]) if sys.argv[1:] else 10_000, int(sys.argv[2]) if sys.argv[2:] else 0
torch.set_num_threads(1)  # the network is too small to gain from more

model = PPO("MlpPolicy", "skittish/Evade-v1", seed=SEED)
model.learn(STEPS - STEPS % model.n_steps)  # it would round up
ppo = as_navigator(lambda observation: model.predict(observation, deterministic=True)[0], name="ppo")

# These are the test levels of the easiest difficulty, on maps that it has never seen.
games = [sk.deal("scatter", seed, size=16, kinds="chaser", speeds=0.5) for seed in range(1000)]
for navigator in (ppo, "shortest"):
    traces = [sk.run(game, navigator, seed=seed) for seed, game in enumerate(games)]
    print(f"{traces[0].navigator} won {sum(trace.outcome == 'won' for trace in traces)} of {len(traces)}")

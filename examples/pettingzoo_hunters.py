"""Two pursuers of your own against the navigator. Put a learner in place of `pounce` to train one."""

import numpy as np

from skittish.adapters.zoo import PursuitEnv
from skittish.world.moves import MOVES


def pounce(observation):
    """The move onto open floor that ends nearest to the robot."""
    centre = len(observation["view"]) // 2
    blocked = np.array([observation["view"][centre + dy, centre + dx] == 1 for dx, dy in MOVES])
    distances = np.linalg.norm(observation["self"] + MOVES - observation["robot"], axis=1)
    return np.where(blocked, np.inf, distances).argmin()


for navigator in ("shortest", "skittish"):
    env = PursuitEnv(control="pursuers", navigator=navigator, opponents=["chaser", "chaser"])
    catches = 0
    for seed in range(20):
        observations, _ = env.reset(seed=seed)
        while env.agents:
            observations, rewards, *_ = env.step({agent: pounce(observations[agent]) for agent in env.agents})
        catches += rewards["pursuer_0"] > 0
    print(f"caught {navigator} in {catches} of 20 games")

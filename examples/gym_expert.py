"""Compare policies in `Evade-v1`, and record an expert's moves to imitate."""

import gymnasium

from skittish.adapters.gym import NavigatorPolicy

env = gymnasium.make("skittish:skittish/Evade-v1", opponents=2, speeds=0.75, render_mode="ansi")
policies = {
    "random": lambda observation: env.action_space.sample(),
    "shortest": NavigatorPolicy(env, "shortest"),
    "skittish": NavigatorPolicy(env),
}

for name, policy in policies.items():
    demonstrations, wins = [], 0
    for seed in range(20):
        observation, info = env.reset(seed=seed)
        while "outcome" not in info:
            action = policy(observation)
            demonstrations.append((observation, action))
            observation, reward, terminated, truncated, info = env.step(action)
        wins += info["outcome"] == "won"
    print(f"{name:9} won {wins} of 20, in {len(demonstrations)} moves")

print(env.render())

"""Plans that are found by search and valued by rollouts, in worlds sampled from the belief."""

"""`skittish/Drive-v0`: the simulator in metres as an environment."""

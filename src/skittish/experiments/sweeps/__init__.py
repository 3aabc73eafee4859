"""Sweeps: every navigator or learner plays the same seeded games, on local cores or a cluster."""

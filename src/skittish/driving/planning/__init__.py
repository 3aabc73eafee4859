"""Sampling model-predictive control: sample plans, roll them out, cost them, keep the best."""

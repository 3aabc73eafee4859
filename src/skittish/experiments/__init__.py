"""Sweeps, their statistics, and the papers' experiments."""

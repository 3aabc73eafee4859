"""Trains the navigator's intuition, by temporal differences, in games against made-up opponents."""

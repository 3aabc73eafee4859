"""Temporal-difference learners, and the exact answers that they are tested against."""

"""Evasion in cells. From `tracker` (beliefs) through `shield` (the worst case) to `planner` (the likely)."""

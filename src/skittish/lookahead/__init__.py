"""Evasion: what the robot believes of opponents, and the futures that it imagines."""

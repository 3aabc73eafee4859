"""What the robot makes of each hazard, from where it has seen it."""

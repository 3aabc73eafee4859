"""Everything that steers a robot, under one `step()` contract."""

"""How opponents move and capture: kernels that the simulator and the look-ahead share."""

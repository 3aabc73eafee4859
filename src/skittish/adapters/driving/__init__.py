"""A navigator at the wheel of a real base: metres and seconds in, velocities out."""

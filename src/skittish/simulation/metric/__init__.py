"""Games in metres and seconds, for a body with wheels: the ground truth, out of any controller's reach."""

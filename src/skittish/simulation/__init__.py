"""The ground truth of a game, out of any navigator's reach."""

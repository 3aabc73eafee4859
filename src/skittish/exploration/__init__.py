"""Search and patrol: where to go when there is no goal."""

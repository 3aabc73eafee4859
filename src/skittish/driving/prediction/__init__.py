"""Who hunts, and where everyone will be."""

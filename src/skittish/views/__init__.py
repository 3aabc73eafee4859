"""Pictures: the terminal map, figures, animations and the replay page."""

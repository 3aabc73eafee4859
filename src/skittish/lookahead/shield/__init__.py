"""What is safe whatever the hazards do, or nearly so."""

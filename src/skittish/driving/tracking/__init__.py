"""Who is where, and how fast, from sightings that come in any order, with noise of unknown size."""

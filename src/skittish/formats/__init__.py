"""Files: maps, scenarios, traces and policies."""

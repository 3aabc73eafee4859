"""The stages that a scan goes through. `senses` is the way in."""

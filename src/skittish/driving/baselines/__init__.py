"""The standard local planners, plainly done, to compare the driver with. They share none of its perception."""

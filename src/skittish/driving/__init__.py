"""The driver: one planner in metres, for a body with wheels and a lidar. Data flows one way, a file to a stage."""

"""Bridges to Gymnasium, PettingZoo, wheeled robots and ROS 2."""

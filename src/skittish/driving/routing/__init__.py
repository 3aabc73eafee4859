"""Where to go, and what it costs to get there from anywhere near the robot."""

from skittish.driving.routing.guidance import LEVEL, NOBODY, Guidance, Movers
from skittish.driving.routing.router import Router, check_goal, make_router

__all__ = ["LEVEL", "NOBODY", "Guidance", "Movers", "Router", "check_goal", "make_router"]

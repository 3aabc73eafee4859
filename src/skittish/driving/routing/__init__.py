"""Where to go, and what it costs to get there from anywhere near the robot."""

from skittish.driving.routing.guidance import NOBODY, Guidance, Movers
from skittish.driving.routing.router import Router, make_router

__all__ = ["NOBODY", "Guidance", "Movers", "Router", "make_router"]

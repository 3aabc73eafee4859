"""The dynamic window approach (Fox, Burgard and Thrun, 1997)."""

import numpy as np

from skittish.driving.baselines.base import Floats, LocalPlanner, Surroundings
from skittish.dynamics.chassis import STILL, Pose
from skittish.world.raster import Points

SAMPLES = 15  # along each side of the window
WINDOW = 0.2  # s of acceleration either way
STEPS = 20
STRIDE = 0.1  # s


class DynamicWindow(LocalPlanner):
    """Tries holding each velocity that the base can soon reach, and braking, and takes the best.

    Departure: progress is by the distance left round the walls (Brock and Khatib, ICRA 1999), not by the heading.
    """

    def choose(self, pose: Pose, surroundings: Surroundings) -> tuple[Floats, Points]:
        chassis, window = self.chassis, np.linspace(-WINDOW, WINDOW, SAMPLES)
        velocities = np.tile(self.velocity, (SAMPLES, SAMPLES, 1))
        velocities[..., 0] += window[:, None] * chassis.max_acceleration
        if chassis.holonomic:
            velocities[..., 1] += window * chassis.max_acceleration
        else:
            velocities[..., 2] += window * chassis.max_turn_acceleration
        commands = np.vstack([velocities.reshape(-1, 3), STILL])[:, None].repeat(STEPS, axis=1)
        costs, paths = self.roll_out(pose, surroundings, commands, STRIDE)
        return commands[costs.argmin(), 0], paths[costs.argmin()]

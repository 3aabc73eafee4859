"""The record of one game in metres."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from skittish.driving.records import Command
from skittish.dynamics.chassis import Chassis, Pose
from skittish.dynamics.metric.bodies import KINDS
from skittish.simulation.metric.sensors import Lidar, beam_angles
from skittish.simulation.metric.simulator import DriveOutcome
from skittish.simulation.metric.walls import Box
from skittish.world.grid import Grid, Point


@dataclass(frozen=True, eq=False, repr=False)
class DriveTrace:
    """What happened in a game in metres, and why. Positions begin with the start; decision `t` leads from row `t`."""

    name: str
    navigator: str
    seed: int
    outcome: DriveOutcome
    grid: Grid  # without the clutter
    clutter: tuple[Box, ...]
    mapped: bool
    goal: Point | Pose | None
    tolerance: float  # m
    chassis: Chassis
    lidar: Lidar | None
    period: float  # s
    kinds: tuple[str, ...]  # of the movers
    speeds: tuple[float, ...]  # m/s
    radii: tuple[float, ...]  # m
    robots: NDArray[np.float64]  # [ticks + 1, robots, 3] of x, y and heading
    hazards: NDArray[np.float64]  # [ticks + 1, movers, 2]; NaN while one is absent
    gaps: NDArray[np.float64]  # [ticks + 1, robots] m, the least to any mover's body on the way there; inf with none
    scans: NDArray[np.float32]  # [ticks, robots, beams] m, each at the tick that it was taken, however late it came
    decisions: tuple[tuple[Command, ...], ...]  # [ticks][robots]
    seconds: NDArray[np.float64]  # [ticks] spent deciding; the only part that differs between runs of one seed

    @property
    def ticks(self) -> int:
        return len(self.decisions)

    @property
    def duration(self) -> float:
        """The seconds that the game lasted."""
        return round(self.ticks * self.period, 9)

    @property
    def path(self) -> list[Point]:
        """The first robot's positions, its start included."""
        return [(x, y) for x, y, _ in self.robots[:, 0].tolist()]

    @property
    def distance(self) -> float:
        """The metres that the first robot drove."""
        return float(np.hypot(*np.diff(self.robots[:, 0, :2], axis=0).T).sum())

    @property
    def closest(self) -> float:
        """The least metres between a robot's body and a mover's: 0 or less if they touched, and infinite with none."""
        return float(self.gaps.min())

    @property
    def hunters(self) -> tuple[bool, ...]:
        """Which movers are of a kind that hunts."""
        return tuple(kind in KINDS and KINDS[kind].hunts for kind in self.kinds)

    def echoes(self, tick: int, robot: int = 0) -> NDArray[np.float64]:
        """[n, 2] the points that a robot's lidar met at a tick."""
        if self.lidar is None:
            return np.empty((0, 2))
        (x, y, heading), ranges = self.robots[: self.ticks][tick, robot], self.scans[tick, robot]
        (first, between), beams = beam_angles(self.lidar), np.flatnonzero(np.isfinite(ranges))
        angles = heading + first + between * beams
        return np.column_stack([x + ranges[beams] * np.cos(angles), y + ranges[beams] * np.sin(angles)])

    def _repr_html_(self) -> str:
        from skittish.views.notebook import trace_html

        return trace_html(self)

    def __repr__(self) -> str:
        ending = f"{self.outcome} after {self.duration:g} s"
        return f"<DriveTrace of {self.navigator} on {self.name!r}, seed {self.seed}: {ending}>"

"""A game in metres, in progress."""

import math
from collections import deque
from collections.abc import Callable, Sequence
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from skittish._random import Purpose, new_stream, seed_sequence
from skittish.driving.records import Sighting
from skittish.driving.scan import Scan
from skittish.dynamics.chassis import Pose
from skittish.dynamics.metric.bodies import Actors, Robots
from skittish.dynamics.metric.movers import scatter
from skittish.dynamics.metric.rules import CAUGHT, CRASHED, WON, first_status, play_step
from skittish.errors import SkittishError, check_count
from skittish.simulation.metric.deployment import deploy
from skittish.simulation.metric.scenario import ActorView, DriveScenario
from skittish.simulation.metric.sensors import beam_angles, spot, sweep
from skittish.world.grid import Point

DriveOutcome = Literal["won", "caught", "crashed", "late", "no-route"]

OUTCOMES: dict[int, DriveOutcome] = {WON: "won", CAUGHT: "caught", CRASHED: "crashed"}
NO_ROOM = "there is no room to place the movers that have no `at`: give fewer, or a wider `area`"


class Reading(NamedTuple):
    """All that a robot may know at one step."""

    now: float  # s
    pose: Pose
    opponents: list[Sighting]
    scan: Scan | None
    scan_time: float  # s: when the scan was true
    opponents_time: float


class DriveSimulator:
    """Plays a scenario in metres one step at a time, by the rules in `skittish.dynamics.metric.rules`.

    Attributes:
        tick: Steps played.
        limit: Seconds allowed.
        outcome: None while the game goes on.
        robots: As `ROBOT` records.
        actors: The movers, a crowd's one by one, as `ACTOR` records.
        deployment: What stays the same from one game to the next.
    """

    def __init__(self, scenario: DriveScenario, seed: int = 0) -> None:
        if not isinstance(scenario, DriveScenario):
            makers = "DriveScenario(grid, start, goal), or a scenario file with a `chassis`"
            raise SkittishError(f"a game in metres needs a {makers}, not {scenario!r:.60}")
        self.scenario, self.deployment = scenario, deploy(scenario)
        self.limit = self.deployment.limit
        self._scripts = {i: each.kind for i, each in enumerate(self.deployment.entries) if callable(each.kind)}
        self.reset(seed)

    def reset(self, seed: int = 0) -> None:
        """Start again."""
        scenario, deployment = self.scenario, self.deployment
        self.tick = 0
        self.robots: Robots = deployment.robots.copy()
        self.actors: Actors = deployment.actors.copy()
        # Sensors draw on streams of their own, so that changing one leaves the movers' ways alone.
        self.stream, self._noise = new_stream(seed, Purpose.WORLD), new_stream(seed, Purpose.WORLD, 2)
        self._script_rng, self._rng = (np.random.default_rng(seed_sequence(seed, Purpose.WORLD, i)) for i in (1, 3))
        if not scatter(deployment.roadmap, self.robots, self.actors, deployment.stops, self.stream):
            raise SkittishError(NO_ROOM)
        status = first_status(scenario.chassis, self.robots, self.actors, deployment.goal)
        self.outcome: DriveOutcome | None = OUTCOMES.get(status, None if deployment.has_route else "no-route")
        self._scans, self._reports = (
            deque[tuple[float, list[Any]]](maxlen=1 + math.ceil((sensor.lag if sensor else 0) / scenario.period - 1e-9))
            for sensor in (scenario.lidar, scenario.tracker)
        )
        self._measure()

    @property
    def time(self) -> float:
        """Seconds played."""
        return round(self.tick * self.scenario.period, 9)

    @property
    def poses(self) -> NDArray[np.float64]:
        """[robots, 3] of x, y and heading."""
        robots = self.robots
        return np.array((robots["at"].real, robots["at"].imag, robots["heading"])).T

    @property
    def velocities(self) -> NDArray[np.float64]:
        """[robots, 3] of forward, left and turn."""
        robots = self.robots
        return np.array((robots["forward"], robots["left"], robots["turn"])).T

    @property
    def latest_scans(self) -> list[Scan | None]:
        """Each robot's scan of this moment, which one whose lidar lags has yet to be told."""
        return self._scans[-1][1]

    def sense(self, robot: int = 0) -> Reading:
        """What one of the robots is told now."""
        robot = check_count("robot", robot, 0, len(self.robots) - 1)
        (scan_time, scans), (report_time, reports) = self._scans[0], self._reports[0]
        x, y, heading = self._told[robot]
        return Reading(self.time, (x, y, heading), list(reports[robot]), scans[robot], scan_time, report_time)

    def step(self, *velocities: Sequence[float]) -> DriveOutcome | None:
        """Hold a `(forward, left, turn)` or a `Command` for each robot, as nearly as its base can, for one period."""
        if self.outcome is not None:
            raise SkittishError(f"the game is over ({self.outcome}); call reset() to play again")
        if len(velocities) != len(self.robots):
            raise SkittishError(f"expected one velocity for each of {len(self.robots)} robots, got {len(velocities)}")
        commands = np.array([self._finite(each, 3, "a command must be (forward, left, turn)") for each in velocities])
        for i, script in self._scripts.items():
            self._run_script(i, script)
        scenario, deployment = self.scenario, self.deployment
        status = play_step(
            deployment.roadmap,
            scenario.chassis,
            self.robots,
            commands,
            self.actors,
            deployment.stops,
            deployment.goal,
            self.time,
            scenario.period,
            self.stream,
        )
        self.tick += 1
        self.outcome = OUTCOMES.get(status)
        if self.outcome is None and self.time >= self.limit:
            self.outcome = "won" if scenario.goal is None else "late"
        self._measure()
        return self.outcome

    def _finite(self, given: Any, count: int, rule: str) -> list[float]:
        try:
            numbers = [float(given[i]) for i in range(count)]
            if all(map(math.isfinite, numbers)):
                return numbers
        except (TypeError, ValueError, LookupError, OverflowError):
            pass
        raise SkittishError(f"at {self.time:g} s, {rule} in finite numbers, not {given!r:.80}")

    def _run_script(self, i: int, script: Callable[[ActorView], Point]) -> None:
        actor, goal = self.actors[i], self.scenario.goal
        robot = self.robots[np.abs(self.robots["at"] - actor["at"]).argmin()]
        view = ActorView(
            _point(actor["at"]),
            _point(actor["velocity"]),
            (*_point(robot["at"]), float(robot["heading"])),
            _point(robot["velocity"]),
            goal and (goal[0], goal[1]),
            self.scenario.grid,
            self.time,
            self._script_rng,
        )
        rule = f"the mover {self.deployment.entries[i].name} must answer with (vx, vy)"
        actor["urge"] = complex(*self._finite(script(view), 2, rule))

    def _measure(self) -> None:
        """Read every sensor once a step, whoever asks. One that lags gives its first reading until the next is due."""
        noise, robots = self.scenario.pose_noise, range(len(self.robots))
        self._told = (self.poses + self._rng.normal(0, noise, (len(robots), 3)) if noise else self.poses).tolist()
        self._scans.append((self.time, [self._scan(robot) for robot in robots]))
        self._reports.append((self.time, [self._report(robot) for robot in robots]))

    def _scan(self, robot: int) -> Scan | None:
        if (lidar := self.scenario.lidar) is None:
            return None
        ranges, radius = np.empty(lidar.beams, np.float32), self.scenario.chassis.radius
        sweep(self.deployment.squares, lidar, self.robots, robot, radius, self.actors, self._noise, ranges)
        return Scan(ranges, *beam_angles(lidar), lidar.range)

    def _report(self, robot: int) -> list[Sighting]:
        """Robots tell each other where they are, with a tracker or without."""
        places, radius = self.robots["at"].tolist(), self.scenario.chassis.radius
        report = [Sighting(_point(at), radius, hostile=False) for i, at in enumerate(places) if i != robot]
        if (tracker := self.scenario.tracker) is not None and len(self.actors):
            seen = np.empty(len(self.actors), np.complex128)
            spot(self.deployment.squares, tracker, places[robot], self.actors, self._noise, seen)
            shown = seen.argsort()[: np.count_nonzero(~np.isnan(seen))]  # sorted, so that the order tells nothing
            report += map(Sighting, map(_point, seen[shown].tolist()), self.actors["radius"][shown].tolist())
        return report


def _point(at: complex) -> Point:
    return float(at.real), float(at.imag)

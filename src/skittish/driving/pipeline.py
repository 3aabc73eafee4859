"""One step's way through the stages, from checked inputs to a safe velocity."""

import cmath
import math
from collections.abc import Callable

import numpy as np

from skittish.driving.arrival import Arrival
from skittish.driving.drives import StandOff, danger_of
from skittish.driving.inputs import Inputs
from skittish.driving.looking import Looking
from skittish.driving.mapping import Floor
from skittish.driving.odometry import Odometry
from skittish.driving.perception.senses import Senses
from skittish.driving.planning.carrots import Carrots, carrots_for
from skittish.driving.planning.lurkers import with_lurkers
from skittish.driving.planning.planner import Choice, Planner
from skittish.driving.planning.rollouts import Floats, Problem
from skittish.driving.planning.threats import Threats, threats_of
from skittish.driving.prediction.beliefs import Beliefs, MoverList
from skittish.driving.prediction.forecasts import Forecasts, forecast
from skittish.driving.records import NO_PATH, Command
from skittish.driving.routing import Guidance, Movers, Router
from skittish.driving.safety import Leeway, safest
from skittish.driving.settings import Options, Tuning
from skittish.dynamics.chassis import STILL, Chassis, Pose
from skittish.world.grid import Point
from skittish.world.raster import Points, Raster, read

_CRAWL = 0.02  # m/s, below which a plan is to stand


class Pipeline:
    """`to_go` is the metres that are left, or inf with no route."""

    def __init__(
        self,
        router: Router,
        chassis: Chassis,
        options: Options,
        tuning: Tuning,
        budget: Callable[[float], float],
    ) -> None:
        self.router, self._chassis, self._options, self._tuning = router, chassis, options, tuning
        self.to_go = math.inf
        self.odometry = Odometry(options.period, options.timeout, tuning.odometry)
        self._senses = Senses(chassis.radius, options.opponent_radius, tuning)
        self._tracker = self._senses.tracker
        self._beliefs = Beliefs(router.floor, tuning)
        self._stand_off = StandOff(chassis.max_speed, tuning.drives)
        self._planner = Planner(chassis, options, budget, tuning)
        self._looking = Looking(chassis, tuning.lidar)
        self._leeway = Leeway(chassis)
        self._arrival = Arrival(None, None, options)
        self._intended = 0j
        self._route: Carrots | None = None

    @property
    def floor(self) -> Floor:
        """The router's, which sharing may replace."""
        return self.router.floor

    def head_for(self, goal: Point | None, heading: float | None) -> None:
        """The plan in hand is kept, as the planner drops it anyway once another is better."""
        if goal is None or goal != self.router.goal:
            self.router.goal, self.to_go = goal, math.inf
        if (goal, heading) != (self._arrival.goal, self._arrival.heading):
            self._arrival = Arrival(goal, heading, self._options)

    def perceive(self, inputs: Inputs) -> None:
        """Take in the pose, the scan and the sightings."""
        self._senses.take_in(inputs, self.floor, self.odometry, self.router.teammates())
        if inputs.scan is not None:
            self._looking.note(inputs.scan)

    def decide(self, now: float, seconds: float, began: float) -> Command:
        """The command for `seconds` after the last. `began` is when the step did, by `time.perf_counter`."""
        chassis, odometry, tuning, tracks = self._chassis, self.odometry, self._tuning, self._tracker.tracks
        here, motion = odometry.motion_at(now)
        clearance, beliefs = self.floor.clearance(here), self._beliefs
        beliefs.update(tracks, self.floor, clearance, now, seconds, here, motion)
        intents, times = beliefs.intents, odometry.lag + self._planner.times
        danger = danger_of(tracks, intents, here, chassis, tuning.drives)
        forecasts = forecast(tracks, intents, beliefs.flow, clearance, times, beliefs.unrest, tuning.prediction)

        pose = odometry.pose_at(now + odometry.lag)  # commands that are on their way cannot be called back
        at = complex(*pose[:2])
        room, slope = read(clearance, at)
        least = self._leeway.least(room, abs(slope))
        movers = Movers(tracks["at"], tracks["radius"], intents["stood"])
        guidance = self.router.guide(now, at, movers, self._looking.reach)
        if self._arrival.is_there(pose):
            wanted, mode = self._arrival.settle(pose, chassis, tuning.steering)
            path, chases, self.to_go = NO_PATH, {}, 0.0
        else:
            problem = self._problem(now, seconds, pose, clearance, least, guidance)
            threats = self._threats(problem, forecasts, times)
            choice = self._planner.plan(problem, threats, seconds, danger, began)
            wanted, mode = choice.velocity, _mode(guidance, choice, len(tracks))
            path = self._path(guidance, choice)
            chases = dict(zip(threats.hunters["owner"].tolist(), choice.chases, strict=True))
            self._intended = choice.intended

        allowed = self._options.period if odometry.velocity == STILL else seconds  # a wait at rest earns no leap
        velocity = safest(clearance, least, chassis, pose, odometry.velocity, wanted, allowed, self._options.timeout)
        odometry.command(now, velocity)
        return Command(*velocity, path, danger, mode, MoverList(self._tracker, intents, forecasts, times, chases))

    def _problem(
        self, now: float, seconds: float, pose: Pose, clearance: Raster, least: float, guidance: Guidance
    ) -> Problem:
        at, target = complex(*pose[:2]), guidance.target or 0j
        urgency = 1.0 if guidance.target is None else self._stand_off.urgency(seconds, read(guidance.cost_to_go, at)[0])
        if self._route is None or self._route.cost_to_go is not guidance.cost_to_go or self._route.target != target:
            self._route = carrots_for(guidance.cost_to_go, target, self._chassis, self._tuning.steering.lookahead)
        return Problem(
            chassis=self._chassis,
            at=at,
            heading=cmath.rect(1, pose[2]),
            velocity=self.odometry.velocity,
            intended=self._intended,
            clearance=clearance,
            least=least,
            route=self._route,
            has_target=guidance.target is not None,
            halts=guidance.target is not None and guidance.halts,
            urgency=urgency,
            flow=self._beliefs.flow,
            step=self._planner.step,
            period=self._options.period,
            steering=self._tuning.steering,
            gaze=self._looking.gaze,
            spin=self._looking.spin(now, guidance.mode == "no-route"),
        )

    def _threats(self, problem: Problem, forecasts: Forecasts, times: Floats) -> Threats:
        tracks, intents, tuning = self._tracker.tracks, self._beliefs.intents, self._tuning
        seen = threats_of(tracks, intents, forecasts, self._chassis, self.odometry.lag, tuning.threats)
        corners = self._senses.lidar.corners
        return with_lurkers(seen, corners, problem, times, self._options.opponent_radius, tuning.corners)

    def _path(self, guidance: Guidance, choice: Choice) -> Floats:
        """The rollout, and then the route."""
        if guidance.target is None:
            self.to_go = math.inf
            return NO_PATH if choice.is_plain else choice.path.view(np.float64).reshape(-1, 2)
        path: Points = np.concatenate((choice.path, self.router.path(complex(choice.path[-1]))))
        self.to_go = float(abs(path[1:] - path[:-1]).sum())
        return path.view(np.float64).reshape(-1, 2)


def _mode(guidance: Guidance, choice: Choice, movers: int) -> str:
    if choice.is_plain or guidance.target is None or not movers:
        return guidance.mode
    return "evade" if abs(choice.intended) > _CRAWL else "freeze"

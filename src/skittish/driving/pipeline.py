"""One step's way through the stages, from checked inputs to a safe velocity."""

import cmath
import math
from collections.abc import Callable

import numpy as np

from skittish.driving.arrival import Arrival
from skittish.driving.drives import Boredom, danger_of
from skittish.driving.inputs import Inputs
from skittish.driving.mapping import Floor
from skittish.driving.odometry import Odometry
from skittish.driving.perception.senses import Senses
from skittish.driving.planning.carrots import Carrots, carrots_for
from skittish.driving.planning.lurkers import with_lurkers
from skittish.driving.planning.planner import Choice, Planner
from skittish.driving.planning.rollouts import Floats, Problem
from skittish.driving.planning.settings import Costs
from skittish.driving.planning.steering import face
from skittish.driving.planning.threats import Threats, threats_of
from skittish.driving.prediction.beliefs import Beliefs, Report
from skittish.driving.prediction.forecasts import Forecasts, forecast
from skittish.driving.records import Command
from skittish.driving.routing import Guidance, Movers, Router
from skittish.driving.safety import Leeway, safest
from skittish.driving.settings import Terms, Tuning
from skittish.dynamics.chassis import STILL, Chassis, Pose, Velocity
from skittish.world.grid import Point
from skittish.world.raster import Points, Raster, read

NO_PATH = np.zeros((0, 2))

_CRAWL = 0.02  # m/s, below which a plan is to stand
_AHEAD = 0.4  # rad to either side, which any lidar that faces forward has in view


class Pipeline:
    """`to_go` is the metres that are left, or inf with no route."""

    def __init__(
        self,
        router: Router,
        chassis: Chassis,
        terms: Terms,
        tuning: Tuning,
        budget: Callable[[float], float],
    ) -> None:
        self.router, self._chassis, self._terms, self._tuning = router, chassis, terms, tuning
        self.to_go = math.inf
        planning = tuning.planning
        # A longer step would carry a rollout through a thin wall.
        self._step = max(min(planning.step, 1.5 * chassis.radius / chassis.max_speed), 0.1, terms.period)
        self._times = self._step * np.arange(math.ceil(planning.horizon / self._step) + 1)

        self.odometry = Odometry(terms.period, terms.timeout, tuning.odometry)
        self._senses = Senses(chassis.radius, terms.opponent_radius, tuning)
        self._tracker = self._senses.tracker
        self._beliefs, self._boredom = Beliefs(router.floor, tuning), Boredom(chassis.max_speed, tuning.drives)
        costs = Costs(tuning.motion, tuning.passers, tuning.hunters)
        self._planner = Planner(self._step, budget, terms.deadline, terms.seed, planning, costs)
        self._leeway = Leeway(chassis)
        self._arrival, self._intended = Arrival(None, None, terms), 0j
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
            self._arrival = Arrival(goal, heading, self._terms)

    def perceive(self, inputs: Inputs) -> None:
        """Take in the pose, the scan and the sightings."""
        self._senses.take_in(inputs, self.floor, self.odometry, self.router.teammates())

    def decide(self, now: float, seconds: float, began: float) -> Command:
        """The command for `seconds` after the last. `began` is when the step did, by `time.perf_counter`."""
        chassis, odometry, tuning, tracks = self._chassis, self.odometry, self._tuning, self._tracker.tracks
        here, motion = odometry.motion_at(now)
        clearance, beliefs = self.floor.clearance(here), self._beliefs
        beliefs.update(self._tracker, self.floor, now, seconds, here, motion)
        intents, times = beliefs.intents, odometry.lag + self._times
        danger = danger_of(tracks, intents, here, chassis, tuning.drives)
        forecasts = forecast(tracks, intents, beliefs.flow, clearance, times, beliefs.unrest, tuning.prediction)

        pose = odometry.pose_at(now + odometry.lag)  # commands that are on their way cannot be called back
        at = complex(*pose[:2])
        room, slope = read(clearance, at)
        least = self._leeway.least(room, abs(slope))
        movers = Movers(tracks["at"], tracks["radius"], intents["stood"])
        guidance = self.router.guide(now, at, movers, self._senses.lidar_range)
        if self._arrival.is_there(pose):
            wanted, mode = self._arrival.settle(pose, chassis, tuning.steering)
            path, chases, self.to_go = NO_PATH, {}, 0.0
        else:
            problem = self._problem(pose, clearance, least, guidance, seconds)
            threats = self._threats(problem, forecasts, times)
            choice = self._planner.plan(problem, threats, seconds, danger, began)
            wanted, mode, path = (
                self._wanted(guidance, choice, pose),
                _mode(guidance, choice, len(tracks)),
                self._path(guidance, choice),
            )
            chases = dict(zip(threats.hunters["owner"].tolist(), choice.chases, strict=True))
            self._intended = choice.intended

        allowed = self._terms.period if odometry.velocity == STILL else seconds  # a wait at rest earns no leap
        velocity = safest(clearance, least, chassis, pose, odometry.velocity, wanted, allowed, self._terms.timeout)
        odometry.command(now, velocity)
        return Command(*velocity, path, danger, mode, Report(self._tracker, intents, forecasts, times, chases))

    def _problem(self, pose: Pose, clearance: Raster, least: float, guidance: Guidance, seconds: float) -> Problem:
        at, target = complex(*pose[:2]), guidance.target or 0j
        urgency = 1.0 if guidance.target is None else self._boredom.urgency(seconds, read(guidance.cost_to_go, at)[0])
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
            step=self._step,
            period=self._terms.period,
            steering=self._tuning.steering,
        )

    def _threats(self, problem: Problem, forecasts: Forecasts, times: Floats) -> Threats:
        tracks, intents, tuning = self._tracker.tracks, self._beliefs.intents, self._tuning
        seen = threats_of(tracks, intents, forecasts, self._chassis, self.odometry.lag, tuning.threats)
        corners = self._senses.lidar.corners
        return with_lurkers(seen, corners, problem, times, self._terms.opponent_radius, tuning.corners)

    def _wanted(self, guidance: Guidance, choice: Choice, pose: Pose) -> Velocity:
        """The plan's velocity or, with nothing else to do, one that keeps what blocks the way in the lidar's view."""
        if guidance.watch is None or not choice.is_plain:
            return choice.velocity
        error = cmath.phase((guidance.watch - complex(*pose[:2])) * cmath.rect(1, -pose[2]))
        return face(self._chassis, error, self._terms.period, self._tuning.steering) if abs(error) > _AHEAD else STILL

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

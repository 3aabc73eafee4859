"""The driver's tuned numbers, a record for each stage. Costs are in seconds, so that each reads as time lost."""

from typing import Any, NamedTuple

from skittish.driving.perception.settings import (
    CornerSettings,
    DetectionSettings,
    EvidenceSettings,
    LidarSettings,
    TrackingSettings,
)
from skittish.driving.routing.settings import SearchSettings
from skittish.errors import check_number


class Terms(NamedTuple):
    """What the user has said of the job, checked. `Driver` describes each."""

    opponent_radius: float
    period: float
    timeout: float
    tolerance: float
    heading_tolerance: float
    deadline: float
    seed: int


class OdometrySettings(NamedTuple):
    """How the base's lag is measured, and a jump in its pose told from motion."""

    longest_lag: float = 0.5  # s
    lag_step: float = 0.025  # s between the lags that are tried
    memory: float = 10.0  # s over which their misfits are averaged
    lever: float = 1.0  # m at which an error of heading is counted
    least_jump: float = 0.05  # m
    jump_deviations: float = 4.0  # usual misfits that are added to that


class IntentSettings(NamedTuple):
    """How a mover's history tells whether it hunts."""

    prior: float = 0.08  # the chance that a lone mover hunts, before it has done anything
    prior_weight: float = 2.0  # movers' worth; the others in view then raise or lower the prior
    evidence_rate: float = 5.0  # per second: log-odds lost by a hypothesis that points the wrong way
    aim: float = 0.45  # rad: an error of heading that counts as half wrong
    restlessness: float = 0.1  # per second: how often a passer-by changes its destination
    most_evidence: float = 7.0  # log-odds; a bound, so that a hunter that loses interest is soon let off
    most_doubt: float = 5.0  # log-odds the other way; likewise for a passer-by that turns to hunt
    still: float = 0.2  # m/s, below which a mover stands


class PredictionSettings(NamedTuple):
    """How forecasts are made, and how their uncertainty grows."""

    momentum: float = 0.3  # s for which a mover's acceleration is expected to last
    spurt: float = 0.2  # m/s by which that may take it past the top speed that it has shown
    agility: float = 2.0  # m/s², with which a mover turns toward where it is going
    drift: float = 0.08  # m/s: growth of the spread of a steady walker
    standing_drift: float = 0.03  # m/s: the same for one that has stood for a long time
    settling: float = 2.0  # s of standing in which the one falls to the other
    agitation: float = 0.03  # s: further growth for each m/s² of recent acceleration
    unrest: float = 0.115
    usual_unrest: float = 0.5  # m/s², until movers have been watched
    unrest_memory: float = 10.0  # s
    girth: float = 0.2  # m that a forecast keeps from walls
    memory: float = 1.5  # s for which a passer-by is kept in mind unseen
    parting: float = 0.8  # m that it may draw away in that time; one that leaves is of no concern
    hunter_memory: float = 8.0  # s: the same for a hunter


class SteeringSettings(NamedTuple):
    """The feedback law that turns a plan into velocities, in rollouts and on the base alike."""

    gain: float = 2.5  # rad/s for each radian of error in heading
    braking: float = 0.7  # the share of its deceleration that the base plans to use
    preview: float = 0.5  # s ahead at which it feels for walls
    cushion: float = 0.2  # m from a wall within which it turns along it
    lookahead: float = 0.8  # s ahead along the route at which it aims
    there: float = 0.25  # m from the target at which a rollout has arrived
    docking: float = 0.5  # m from a target within which it heads straight there


class CostSettings(NamedTuple):
    """What a plan pays for."""

    wall: float = 1.0  # s for each second spent brushing a wall
    wall_berth: float = 0.12  # m beyond the least clearance at which that begins
    roughness: float = 0.05  # s for each (m/s)² of change in velocity within a step
    swerve: float = 0.055  # s for each (m/s)² by which the wanted velocity differs from the last
    loyalty: float = 0.01  # s by which a variation must beat the plan in hand, and that the plain route
    idling: float = 0.2  # s for each metre driven with nowhere to go
    collision: float = 70.0  # s for each second of certain contact with a passer-by
    berth: float = 0.07  # m from a mover at which that begins, if its place is certain
    deviations: float = 2.0  # standard deviations of a forecast that are added to the berth
    foresight: float = 0.9  # s in which a risk's weight falls by e, as later steps may yet avoid it
    thinning: float = 4.0
    depth: float = 2.0
    surprise: float = 3.8
    surprise_foresight: float = 2.0
    power: float = 1.0
    reach: float = 0.07
    reaction: float = 0.55
    wider: float = 0.7
    nose: float = 1.1
    lead: float = 0.25
    own_lead: float = 0.0
    moving: float = 0.35
    capture: float = 60.0  # s for being caught by a hunter
    hunter_berth: float = 0.25  # m from a hunter at which that begins
    hunter_drift: float = 0.04  # m/s by which that berth grows
    hunter_foresight: float = 12.0  # s; like `foresight`, but a hunter is not shaken off by waiting
    cut_off: float = 15.0  # s for ending a plan with a hunter still between the robot and its goal


class PlanningSettings(NamedTuple):
    """How far and how hard the planner looks."""

    step: float = 0.25  # s, of a rollout; less for a base that would cover most of its own width in that
    horizon: float = 4.0  # s among passers-by
    hunter_horizon: float = 14.0  # s when something hunts: long enough to lure it round a block
    suspicion: float = 0.2  # hostility from which a mover's pursuit is rolled out
    conviction: float = 0.8  # hostility from which nothing else is expected of it
    least_chance: float = 0.25  # of a way of hunting, for it to be rolled out
    least_pace: float = 0.7  # of the robot's top speed: what a hunter is supposed capable of, at the least
    hunter_agility: float = 2.5  # m/s², likewise
    calm_budget: int = 1_500  # steps of rollouts in one call, with no danger
    full_budget: int = 8000  # the same at a danger of 1
    negligible: float = 0.05  # s of risk below which the plain route is taken without a search


class DriveSettings(NamedTuple):
    """Danger and boredom."""

    fade: float = 1.0  # s to contact in which a passer-by's danger falls by e
    hunter_fade: float = 4.0  # s: the same for a hunter
    patience: float = 11.0  # s without progress that double the weight of time
    most_urgency: float = 4.0  # the most that boredom multiplies it by


class Tuning(NamedTuple):
    """All of them. To vary one: `Driver(..., tuning=Tuning(costs=CostSettings(berth=0.2)))`."""

    odometry: OdometrySettings = OdometrySettings()
    lidar: LidarSettings = LidarSettings()
    evidence: EvidenceSettings = EvidenceSettings()
    detection: DetectionSettings = DetectionSettings()
    tracking: TrackingSettings = TrackingSettings()
    corners: CornerSettings = CornerSettings()
    intent: IntentSettings = IntentSettings()
    prediction: PredictionSettings = PredictionSettings()
    search: SearchSettings = SearchSettings()
    steering: SteeringSettings = SteeringSettings()
    costs: CostSettings = CostSettings()
    planning: PlanningSettings = PlanningSettings()
    drives: DriveSettings = DriveSettings()

    def checked(self) -> "Tuning":
        """The same with each number of its default's type, as kernels need. Raises unless all are finite and from 0."""
        return Tuning._make(map(_checked, self, Tuning()))


def _checked(record: Any, defaults: Any) -> Any:
    values = map(check_number, defaults._fields, record)
    return defaults._make(type(default)(value) for default, value in zip(defaults, values, strict=True))

"""The driver's tuned numbers, a record for each stage."""

from typing import Any, NamedTuple

from skittish.driving.perception.settings import (
    CornerSettings,
    DetectionSettings,
    EvidenceSettings,
    LidarSettings,
    TrackingSettings,
)
from skittish.driving.planning.settings import (
    HunterCosts,
    MotionCosts,
    PasserCosts,
    PlanningSettings,
    SteeringSettings,
    ThreatSettings,
)
from skittish.driving.prediction.settings import IntentSettings, PredictionSettings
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


class DriveSettings(NamedTuple):
    """Danger and boredom."""

    fade: float = 1.0  # s to contact in which a passer-by's danger falls by e
    hunter_fade: float = 4.0  # s: the same for a hunter
    patience: float = 7.0  # s without progress that double the weight of time
    most_urgency: float = 4.0  # the most that boredom multiplies it by


class Tuning(NamedTuple):
    """All of them. To vary one: `Driver(..., tuning=Tuning(passers=PasserCosts(berth=0.2)))`."""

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
    threats: ThreatSettings = ThreatSettings()
    motion: MotionCosts = MotionCosts()
    passers: PasserCosts = PasserCosts()
    hunters: HunterCosts = HunterCosts()
    planning: PlanningSettings = PlanningSettings()
    drives: DriveSettings = DriveSettings()

    def checked(self) -> "Tuning":
        """The same with each number of its default's type, as kernels need. Raises unless all are finite and from 0."""
        return Tuning._make(map(_checked, self, Tuning()))


def _checked(record: Any, defaults: Any) -> Any:
    values = map(check_number, defaults._fields, record)
    return defaults._make(type(default)(value) for default, value in zip(defaults, values, strict=True))

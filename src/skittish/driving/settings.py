"""The driver's tuned numbers, a record for each stage."""

import math
from typing import Any, NamedTuple

from skittish.driving.perception.settings import (
    CornerSettings,
    DetectionSettings,
    EvidenceSettings,
    LidarSettings,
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
from skittish.driving.tracking.settings import TrackingSettings
from skittish.errors import SkittishError, check_number

# Tuned numbers that are divided by, in whichever record, and so cannot be 0.
_SCALES = {
    *("aim", "cushion", "doubling", "dwell", "elbow_room", "fade", "first_noise", "foresight", "gate", "grudge"),
    *("hemmed_foresight", "horizon", "hunter_fade", "hunter_horizon", "lag_step", "least_noise", "memory"),
    *("most_urgency", "noise_memory", "prior_weight", "room", "settling", "sizings", "smoothing", "speed_memory"),
    *("still", "trust", "unrest_memory", "wall_berth", "wariness"),
}


class Options(NamedTuple):
    """What the user has asked of a driver, checked. `Driver` describes each."""

    opponent_radius: float = 0.25
    period: float = 0.1
    timeout: float = 0.5
    tolerance: float = 0.1
    heading_tolerance: float = 0.1
    deadline: float = math.inf
    seed: int = 0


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
    patience: float = 14.0  # s without progress before boredom counts; giving way to someone takes less
    doubling: float = 7.0  # s more that double the weight of time
    most_urgency: float = 4.0  # the most that it is multiplied by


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
        return Tuning._make(map(_checked, self._fields, self, Tuning()))


def _checked(stage: str, record: Any, defaults: Any) -> Any:
    if type(record) is not type(defaults):
        raise SkittishError(f"tuning.{stage} must be a {type(defaults).__name__}, not {record!r:.60}")
    return defaults._make(
        type(default)(check_number(f"tuning.{stage}.{name}", value, above=name in _SCALES))
        for name, value, default in zip(record._fields, record, defaults, strict=True)
    )

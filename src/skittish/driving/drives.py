"""Danger and boredom, in metres. Danger sets how hard the planner searches, and boredom how much it minds waiting."""

import math

from skittish._jit import kernel
from skittish.driving.prediction.intent import Intents
from skittish.driving.settings import DriveSettings
from skittish.driving.tracking.tracks import Tracks
from skittish.dynamics.chassis import Chassis
from skittish.world.raster import length


@kernel
def danger_of(tracks: Tracks, intents: Intents, at: complex, chassis: Chassis, settings: DriveSettings) -> float:
    """From 0 to 1, after Araiza-Illan & Dodd eqs 6-7.

    Departure: they average 1/distance, so far hazards dilute near ones. Here each mover's term falls with the time in
    which it could meet the robot, if as fast, and terms combine like independent chances.
    """
    calm = 1.0
    for i in range(len(tracks)):
        gap = max(length(tracks[i]["at"] - at) - tracks[i]["radius"] - chassis.radius, 0.0)
        fade = settings.fade + intents[i]["hostility"] * (settings.hunter_fade - settings.fade)
        calm *= 1 - math.exp(-gap / (2 * chassis.max_speed * fade))
    return 1 - calm


class StandOff:
    """Boredom, as seconds that grow while the robot makes less than half the progress that it could, and else fall."""

    def __init__(self, max_speed: float, settings: DriveSettings) -> None:
        self._max_speed, self._settings = max_speed, settings
        self._boredom = 0.0  # s
        self._to_go = math.inf  # m

    def urgency(self, seconds: float, to_go: float) -> float:
        """How many seconds a second of delay now counts as, `seconds` after the last call."""
        settings, gained = self._settings, min(max((self._to_go - to_go) / self._max_speed, -seconds), seconds)
        most = settings.patience + settings.doubling * math.log2(settings.most_urgency)
        self._boredom = min(max(self._boredom + seconds - 2 * gained, 0), most)
        self._to_go = to_go
        return float(2 ** (max(self._boredom - settings.patience, 0) / settings.doubling))

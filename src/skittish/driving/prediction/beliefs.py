"""All that a driver believes of movers, kept up from step to step."""

import functools
from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from skittish.driving.mapping import Floor
from skittish.driving.prediction.flow import FlowFields, open_ground
from skittish.driving.prediction.forecasts import Forecasts, guide_unseen, measure_unrest
from skittish.driving.prediction.intent import INTENT, Intents, aligned, infer
from skittish.driving.records import Mover
from skittish.driving.settings import Tuning
from skittish.driving.tracking.tracker import MoverTracker
from skittish.driving.tracking.tracks import Tracks
from skittish.world.raster import Points, Raster

_USUAL_WEIGHT = 3.0  # seconds of watching one mover that the usual unrest counts for


class Beliefs:
    """What is inferred from the tracks.

    Attributes:
        intents: One for each of them, as of the last `update`.
        flow: The ways that movers can take.
        unrest: How much they have been accelerating, in m/s².
    """

    def __init__(self, floor: Floor, tuning: Tuning) -> None:
        self.intents: Intents = np.zeros(0, INTENT)
        self._unrest = _USUAL_WEIGHT * np.array([tuning.prediction.usual_unrest**2, 1.0])
        self.unrest = tuning.prediction.usual_unrest
        self.flow, self._fields, self._tuning = open_ground(), FlowFields(floor), tuning

    def update(
        self,
        tracks: Tracks,
        floor: Floor,
        clearance: Raster,
        now: float,
        seconds: float,
        robot: complex,
        motion: complex,
    ) -> None:
        """Weigh what the tracks have done in the last `seconds`, while the robot had this place and velocity."""
        self.intents = aligned(self.intents, tracks)
        if len(tracks):
            self.flow = self._fields.around(now, floor, robot)
            self.unrest = measure_unrest(tracks, seconds, self._tuning.prediction, self._unrest)
            infer(self.intents, tracks, self.flow, robot, motion, seconds, self._tuning.intent)
            guide_unseen(tracks, self.intents, self.flow, clearance, robot, seconds, self._tuning.prediction)


class MoverList(Sequence[Mover]):
    """`Command.movers`. Few callers look, so the records are made when one does."""

    def __init__(
        self,
        tracker: MoverTracker,
        intents: Intents,
        forecasts: Forecasts,
        times: NDArray[np.float64],
        chases: dict[int, Points],
    ) -> None:
        """`chases` are the ways that hunters are expected to take instead, by their tracks' indices."""
        self._tracks: Tracks = tracker.tracks.copy()
        self._names: dict[int, Hashable] = tracker.names.copy()
        self._hostilities = intents["hostility"].copy()
        self._forecasts, self._times, self._chases = forecasts, times, chases

    def __len__(self) -> int:
        return len(self._tracks)

    def __getitem__(self, index: Any) -> Any:
        return self._movers[index]

    def __repr__(self) -> str:
        return repr(self._movers)

    @functools.cached_property
    def _movers(self) -> tuple[Mover, ...]:
        return tuple(map(self._mover, range(len(self))))

    def _mover(self, index: int) -> Mover:
        """Its forecast is the likeliest way, and the spread counts the other ways too."""
        track, hostility = self._tracks[index], float(self._hostilities[index])
        forecasts, own = self._forecasts, self._forecasts.owners == index
        chances, ways, spreads = forecasts.chances[own], forecasts.at[own], forecasts.spread[own]
        way = ways[chances.argmax()]
        if index in self._chases and hostility > 0.5:
            way = self._chases[index][: len(way)]
            ways = way[None]
        spread = np.sqrt(chances @ (spreads**2 + abs(ways - way) ** 2 / 2))
        at, velocity, number = complex(track["at"]), complex(track["velocity"]), int(track["number"])
        return Mover(
            at=(at.real, at.imag),
            velocity=(velocity.real, velocity.imag),
            radius=float(track["radius"]),
            hostility=hostility,
            forecast=np.column_stack((way.real, way.imag)),
            spread=spread,
            times=self._times,
            id=self._names.get(number, number),
            unseen=float(track["unseen"]),
        )

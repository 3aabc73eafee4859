"""Finds movers in a scan: sort the echoes, cut them into segments, pair the legs, and fit a disc to each body."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from skittish._jit import inlined, kernel, subroutine
from skittish.driving.evidence import Patch, near_wall
from skittish.driving.lookback import Views, looked_through
from skittish.driving.scan import ECHO, MUTE, Beams, end_of
from skittish.world.raster import Points, dot, length, squared

Floats = NDArray[np.float64]

_BACKGROUND = 0  # an echo from a wall, or from an obstacle that has settled
_NEW = 1  # from a place that has not been looked through of late
_INTRUDING = 2  # from one that has

_ECHO = np.dtype([("at", "c16"), ("beam", "i8"), ("label", "i8"), ("joined", "?"), ("body", "i8")], align=True)
_BODY = np.dtype(
    [("one", "c16"), ("other", "c16"), ("middle", "c16"), ("parts", "i8"), ("cut", "?"), ("moved", "?")], align=True
)


class DetectionSettings(NamedTuple):
    tolerance: float = 0.08  # m by which noise and the pose may misplace an echo
    tolerance_rate: float = 0.015  # m more for each metre of range
    gap: float = 0.1  # m between two echoes of one surface, beyond what the beams' spacing explains
    gap_rate: float = 2.5  # times that spacing
    intruding_share: float = 0.25  # of a segment's echoes, two at least, that show it to have moved
    leg: float = 0.28  # m; a narrower segment is a leg
    stride: float = 0.85  # m, the most that two legs span
    widest: float = 3.0  # m; a wider segment is no mover
    claim: float = 0.25  # m beyond a known mover's radius in which an echo is its own
    body_noise: float = 0.03  # m, the standard deviation of the centre of a body in full view
    part_noise: float = 0.1  # m, that of a pair of legs, or of a body that is partly hidden
    leg_noise: float = 0.15  # m, that of someone of whom one leg shows


class Detections(NamedTuple):
    """The movers in one scan."""

    centres: Points  # [n]
    radii: Floats  # [n] m
    noise: Floats  # [n] m, the standard deviation of each centre along an axis
    whole: NDArray[np.bool_]  # [n] whether both sides showed, so that the radius is measured rather than assumed
    moved: NDArray[np.bool_]  # [n] whether it is where a recent scan saw nothing, rather than only where one was known


def detect(
    patch: Patch,
    views: Views,
    beams: Beams,
    centres: Points,
    radii: Floats,
    usual_radius: float,
    settled: int,
    settings: DetectionSettings,
) -> tuple[Detections, NDArray[np.bool_]]:
    """The movers in a scan, and for each beam whether it echoed from something fixed.

    Args:
        centres, radii: Of the movers that are known already. They are found even if they stand still.
        usual_radius: Of a mover whose own cannot be seen.
        settled: The evidence from which an obstacle is background.
    """
    size = len(beams.ranges)
    echoes, bodies, fixed = np.empty(size, _ECHO), np.empty(size, _BODY), np.zeros(size, np.bool_)
    found = Detections(np.empty(size, complex), *np.empty((2, size)), *np.empty((2, size), np.bool_))
    count = _detect(patch, views, beams, centres, radii, usual_radius, settled, settings, echoes, bodies, found, fixed)
    return Detections._make(field[:count] for field in found), fixed


@kernel
def _detect(
    patch: Patch,
    views: Views,
    beams: Beams,
    centres: Points,
    radii: Floats,
    usual_radius: float,
    settled: int,
    settings: DetectionSettings,
    echoes: NDArray[np.void],
    bodies: NDArray[np.void],
    found: Detections,
    fixed: NDArray[np.bool_],
) -> int:
    echoes = echoes[: _gather(beams, settings, echoes)]
    for echo in echoes:
        echo["label"] = _label(patch, views, echo["at"], beams.ranges[echo["beam"]], settled, settings)
    bodies = bodies[: _segment(beams, echoes, centres, radii, settings, bodies)]
    _merge(beams.origin, echoes, bodies, settings)
    count = 0
    for body in range(len(bodies)):
        if bodies[body]["parts"]:
            known = _claimant(bodies[body]["middle"], centres, radii, settings.claim)
            _fit(beams, echoes, bodies, body, radii[known] if known >= 0 else usual_radius, settings, found, count)
            count += 1
    for i, echo in enumerate(echoes):
        lone = not (echo["joined"] or echoes[(i + 1) % len(echoes)]["joined"])
        stray = lone and echo["label"] == _INTRUDING and looked_through(views, 0, echo["at"], settings.tolerance)
        owned = echo["body"] >= 0 or _claimant(echo["at"], found.centres[:count], found.radii, settings.gap) >= 0
        fixed[echo["beam"]] = echo["label"] == _BACKGROUND or not (stray or owned)
    return count


@subroutine
def _gather(beams: Beams, settings: DetectionSettings, echoes: NDArray[np.void]) -> int:
    """List the echoes, and whether each is joined to the one before. A full turn starts at a break, if it has one."""
    size, start, count = len(beams.ranges), 0, 0
    while beams.closed and start < size - 1 and _are_joined(beams, (start - 1) % size, start, settings):
        start += 1
    for turn in range(size):
        beam = (start + turn) % size
        if beams.kinds[beam] == ECHO:
            echo = echoes[count]
            echo["at"], echo["beam"], echo["body"] = end_of(beams, beam), beam, -1
            echo["joined"] = count > 0 and _are_joined(beams, echoes[count - 1]["beam"], beam, settings)
            count += 1
    return count


@inlined
def _are_joined(beams: Beams, one: int, other: int, settings: DetectionSettings) -> bool:
    """The adaptive breakpoint test of Borges and Aldon (2004), for small angles."""
    most = settings.gap + settings.gap_rate * abs(beams.increment) * min(beams.ranges[one], beams.ranges[other])
    return bool(beams.kinds[other] == ECHO and squared(end_of(beams, one) - end_of(beams, other)) < most * most)


@inlined
def _label(patch: Patch, views: Views, at: complex, metres: float, settled: int, settings: DetectionSettings) -> int:
    within = settings.tolerance + settings.tolerance_rate * metres
    if near_wall(patch, at, 0.0, settled) or near_wall(patch, at, within, settled):  # the first is only quicker
        return _BACKGROUND
    for scan in range(len(views.origins)):
        if looked_through(views, scan, at, within):
            return _INTRUDING
    return _NEW


@subroutine
def _claimant(at: complex, centres: Points, radii: Floats, beyond: float) -> int:
    """The nearest of the discs that come so near to a point, or -1."""
    nearest, least = -1, math.inf
    for disc in range(len(centres)):
        distance = squared(at - centres[disc])
        if distance < least and distance < (radii[disc] + beyond) ** 2:
            nearest, least = disc, distance
    return nearest


@subroutine
def _segment(
    beams: Beams,
    echoes: NDArray[np.void],
    centres: Points,
    radii: Floats,
    settings: DetectionSettings,
    bodies: NDArray[np.void],
) -> int:
    """Make a body of each run of joined echoes that has moved, or that lies in a known mover."""
    count = end = 0
    while end < len(echoes):
        start, intruding, claimed, total = end, 0, 0, 0j
        while end < len(echoes) and echoes[end]["label"] != _BACKGROUND and (end == start or echoes[end]["joined"]):
            intruding += echoes[end]["label"] == _INTRUDING
            claimed += _claimant(echoes[end]["at"], centres, radii, settings.claim) >= 0
            total += echoes[end]["at"]
            end += 1
        if end == start:
            end += 1
            continue
        first, last, size = echoes[start], echoes[end - 1], end - start
        moved = intruding >= max(2, settings.intruding_share * size)
        if (moved or 2 * claimed > size) and length(last["at"] - first["at"]) < settings.widest:
            body = bodies[count]
            body["one"], body["other"], body["middle"], body["parts"] = first["at"], last["at"], total * (1 / size), 1
            body["cut"] = _is_cut(beams, first["beam"], -1, settings) or _is_cut(beams, last["beam"], 1, settings)
            body["moved"] = moved
            for echo in echoes[start:end]:
                echo["body"] = count
            count += 1
    return count


@inlined
def _is_cut(beams: Beams, beam: int, side: int, settings: DetectionSettings) -> bool:
    """Whether a body may go on past its last echo on one side: out of view, behind something, or into a wall."""
    beyond = (beam + side) % len(beams.ranges)
    if beyond != beam + side and not beams.closed:
        return True
    return bool(beams.kinds[beyond] == MUTE or beams.ranges[beyond] < beams.ranges[beam] + settings.gap)


@subroutine
def _merge(origin: complex, echoes: NDArray[np.void], bodies: NDArray[np.void], settings: DetectionSettings) -> None:
    """Join the parts of one mover, the nearest first: two legs, or a body and a sliver of it."""
    while True:
        keep, drop, least = -1, -1, math.inf
        for i in range(len(bodies)):
            for j in range(i + 1, len(bodies) if bodies[i]["parts"] else 0):
                apart = squared(bodies[i]["middle"] - bodies[j]["middle"])
                if bodies[j]["parts"] and apart < least and _belong_together(bodies, i, j, settings):
                    keep, drop, least = i, j, apart
        if keep < 0:
            return
        kept, dropped = bodies[keep], bodies[drop]
        kept["middle"] = (kept["middle"] * kept["parts"] + dropped["middle"] * dropped["parts"]) / (
            kept["parts"] + dropped["parts"]
        )
        kept["parts"], dropped["parts"] = kept["parts"] + dropped["parts"], 0
        kept["cut"], kept["moved"] = True, kept["moved"] or dropped["moved"]
        if squared(dropped["one"] - dropped["other"]) > squared(kept["one"] - kept["other"]):
            kept["one"], kept["other"] = dropped["one"], dropped["other"]
        for echo in echoes:
            if echo["body"] == drop:
                echo["body"] = keep


@inlined
def _belong_together(bodies: NDArray[np.void], i: int, j: int, settings: DetectionSettings) -> bool:
    one, other = bodies[i], bodies[j]
    widths = length(one["one"] - one["other"]), length(other["one"] - other["other"])
    apart = length(one["middle"] - other["middle"])
    if max(widths) < settings.leg and one["parts"] + other["parts"] == 2:
        return apart + (widths[0] + widths[1]) / 2 < settings.stride
    return min(widths) < settings.leg and apart < max(widths) / 2 + settings.leg


@subroutine
def _fit(
    beams: Beams,
    echoes: NDArray[np.void],
    bodies: NDArray[np.void],
    index: int,
    expected: float,
    settings: DetectionSettings,
    found: Detections,
    slot: int,
) -> None:
    """The disc of one body. `expected` is its radius unless the scan shows otherwise."""
    body = bodies[index]
    metres = max(length(body["middle"] - beams.origin), 1e-9)
    onward, spacing = (body["middle"] - beams.origin) * (1 / metres), metres * abs(beams.increment)
    width = length(body["one"] - body["other"]) + spacing
    legs = width < settings.leg and (body["parts"] > 1 or not body["cut"])
    whole = not (legs or body["cut"])
    if legs:
        centre, radius = body["middle"] + onward * width / 2, expected
        noise = settings.part_noise if body["parts"] > 1 else settings.leg_noise
    else:
        # From near by, less than half of a disc shows.
        radius = width / 2 * math.hypot(1, width / 2 / max(metres, width / 2))
        radius = radius if whole else max(radius, expected)
        centre = _centre_of_arc(echoes, index, body["middle"] + onward * radius * math.pi / 4, radius)
        noise = (settings.body_noise if whole else settings.part_noise) + spacing / 4
    found.centres[slot], found.radii[slot], found.noise[slot] = centre, radius, noise
    found.whole[slot], found.moved[slot] = whole, body["moved"]


@inlined
def _centre_of_arc(echoes: NDArray[np.void], body: int, centre: complex, radius: float) -> complex:
    """Least squares for a circle of known radius, by Gauss-Newton steps that are damped for the sake of short arcs."""
    for _ in range(3):
        xx, xy, yy, pull = 0.1, 0.0, 0.1, 0j
        for echo in echoes:
            if echo["body"] == body:
                distance = max(length(echo["at"] - centre), 1e-9)
                normal = (echo["at"] - centre) * (1 / distance)
                xx, xy, yy = xx + normal.real**2, xy + normal.real * normal.imag, yy + normal.imag**2
                pull += normal * (distance - radius)
        centre += complex(dot(complex(yy, -xy), pull), dot(complex(-xy, xx), pull)) * (1 / (xx * yy - xy * xy))
    return centre

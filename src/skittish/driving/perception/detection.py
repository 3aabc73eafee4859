"""Finds what may be movers in a scan: label the echoes, cut them into segments, pair the legs, and fit discs."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from skittish._jit import inlined, kernel, subroutine
from skittish.driving.perception.evidence import Patch, is_cleared, near_wall
from skittish.driving.perception.lookback import MEASURED, Views, echoed_from, looked_through
from skittish.driving.perception.settings import DetectionSettings
from skittish.driving.scan import ECHO, MUTE, Beams, end_of
from skittish.driving.tracking.tracks import INTRUDING, ISOLATED, SIGHTING, UNPROVEN, UNSAID, Sightings, Tracks
from skittish.world.raster import dot, length, squared, unit

_NOBODY = -1

_ECHO = np.dtype(
    [
        ("at", "c16"),
        ("beam", "i8"),
        ("claimant", "i8"),  # the known mover in which it lies
        ("body", "i8"),
        ("joined", "?"),  # to the echo before
        ("background", "?"),  # from a mapped wall, or an obstacle that has settled
        ("intruding", "?"),  # from a place that a recent scan looked through
    ],
    align=True,
)
_BODY = np.dtype(
    [
        ("ends", "c16", 2),  # of its widest part
        ("hidden", "i8", 2),  # whether it may go on past each
        ("middle", "c16"),
        ("footprint", "c16"),
        ("parts", "i8"),
        ("claimant", "i8"),
        ("proof", "i8"),
    ],
    align=True,
)
Echoes = NDArray[Any]  # [n] of _ECHO
Bodies = NDArray[Any]  # [n] of _BODY


def detect(
    patch: Patch, views: Views, beams: Beams, known: Tracks, ahead: float, usual: float, settings: DetectionSettings
) -> tuple[Sightings, Echoes]:
    """Whatever has moved, stands clear of all else, or lies in a `known` mover; and the echoes, for `mark_fixed`.

    Args:
        ahead: Seconds from the time of the tracks to that of the scan.
        usual: The radius of a mover whose own cannot be seen.
    """
    size = len(beams.ranges)
    echoes, bodies, found = np.empty(size, _ECHO), np.empty(size, _BODY), np.empty(size, SIGHTING)
    count, heard = _detect(patch, views, beams, known, ahead, usual, settings, echoes, bodies, found)
    return found[:count], echoes[:heard]


@kernel
def mark_fixed(
    patch: Patch,
    views: Views,
    echoes: Echoes,
    found: Sightings,
    moving: NDArray[np.bool_],
    settings: DetectionSettings,
    fixed: NDArray[np.bool_],
) -> None:
    """Mark the echoes that belong on the map: all but those of what is `moving`, and strays on free ground."""
    for i, echo in enumerate(echoes):
        loose = False
        if not echo["background"]:
            lone = not (echo["joined"] or echoes[(i + 1) % len(echoes)]["joined"])
            loose = lone and is_cleared(patch, echo["at"]) and not echoed_from(views, echo["at"], settings.tolerance)
            for body in range(len(found)):
                within = squared(echo["at"] - found[body]["at"]) < (found[body]["radius"] + settings.gap) ** 2
                loose |= moving[body] and (within or echo["body"] == body)
        fixed[echo["beam"]] = not loose


@kernel
def _detect(
    patch: Patch,
    views: Views,
    beams: Beams,
    known: Tracks,
    ahead: float,
    usual: float,
    settings: DetectionSettings,
    echoes: Echoes,
    bodies: Bodies,
    found: Sightings,
) -> tuple[int, int]:
    echoes = echoes[: _gather(beams, settings, echoes)]
    for echo in echoes:
        _label(patch, views, beams, echo, settings)
        echo["claimant"] = _NOBODY if echo["background"] else _claimant(echo["at"], known, ahead, settings.claim)
    count = _merge(echoes, bodies[: _segment(beams, echoes, settings, bodies)], settings)
    for body in range(count):
        expected = usual if bodies[body]["claimant"] == _NOBODY else known[bodies[body]["claimant"]]["radius"]
        _fit(beams, echoes, bodies[body], body, expected, settings, found[body])
    return count, len(echoes)


@subroutine
def _gather(beams: Beams, settings: DetectionSettings, echoes: Echoes) -> int:
    """List the echoes, and whether each is joined to the one before. A full turn starts at a break, if it has one."""
    size, start, count = len(beams.ranges), 0, 0
    while beams.closed and start < size - 1 and _are_joined(beams, (start - 1) % size, start, settings):
        start += 1
    for turn in range(size):
        beam = (start + turn) % size
        if beams.kinds[beam] == ECHO:
            echo = echoes[count]
            echo["at"], echo["beam"], echo["body"] = end_of(beams, beam), beam, _NOBODY
            echo["joined"] = count > 0 and _are_joined(beams, echoes[count - 1]["beam"], beam, settings)
            count += 1
    return count


@inlined
def _are_joined(beams: Beams, one: int, other: int, settings: DetectionSettings) -> bool:
    """The adaptive breakpoint test of Borges and Aldon (2004), for small angles."""
    most = settings.gap + settings.gap_rate * abs(beams.increment) * min(beams.ranges[one], beams.ranges[other])
    return bool(beams.kinds[other] == ECHO and squared(end_of(beams, one) - end_of(beams, other)) < most * most)


@inlined
def _label(patch: Patch, views: Views, beams: Beams, echo: Any, settings: DetectionSettings) -> None:
    within = max(settings.tolerance, 3 * beams.noise) + settings.tolerance_rate * beams.ranges[echo["beam"]]
    echo["background"], echo["intruding"] = near_wall(patch, echo["at"], within, patch.settled), False
    for scan in range(0 if echo["background"] else len(views.origins)):
        if looked_through(views, scan, echo["at"], within, beams.smear, MEASURED):
            echo["intruding"] = True
            return


@subroutine
def _claimant(at: complex, known: Tracks, ahead: float, beyond: float) -> int:
    """The mover whose outline is nearest to a point, if any is within `beyond`."""
    nearest, least = _NOBODY, beyond
    for i, track in enumerate(known):
        outside = length(at - track["at"] - ahead * track["velocity"]) - track["radius"]
        if outside < least:
            nearest, least = i, outside
    return nearest


@subroutine
def _segment(beams: Beams, echoes: Echoes, settings: DetectionSettings, bodies: Bodies) -> int:
    """Make a body of each run of joined echoes that may be a mover."""
    count = end = 0
    while end < len(echoes):
        start, intruding, total = end, 0, 0j
        while end < len(echoes) and not echoes[end]["background"] and (end == start or _goes_on(echoes, end)):
            intruding, total, end = intruding + echoes[end]["intruding"], total + echoes[end]["at"], end + 1
        if end == start:
            end += 1
            continue
        body, first, last, size = bodies[count], echoes[start], echoes[end - 1], end - start
        body["ends"][0], body["ends"][1], body["middle"] = first["at"], last["at"], total * (1 / size)
        body["footprint"] = echoes[start + size // 2]["at"]
        body["hidden"][0] = _is_hidden(beams, first["beam"], -1, settings)
        body["hidden"][1] = _is_hidden(beams, last["beam"], 1, settings)
        body["parts"], body["claimant"], body["proof"] = 1, echoes[start + size // 2]["claimant"], UNPROVEN
        if intruding >= max(2, settings.intruding_share * size):
            body["proof"] = INTRUDING
        elif size > 2 and not (body["hidden"][0] or body["hidden"][1]):
            body["proof"] = ISOLATED
        if (body["proof"] != UNPROVEN or body["claimant"] != _NOBODY) and _width(body) < settings.widest:
            for echo in echoes[start:end]:
                echo["body"] = count
            count += 1
    return count


@inlined
def _goes_on(echoes: Echoes, i: int) -> bool:
    """Two known movers who brush past each other stay two."""
    one, other = echoes[i - 1]["claimant"], echoes[i]["claimant"]
    return bool(echoes[i]["joined"] and (one == other or min(one, other) == _NOBODY))


@inlined
def _is_hidden(beams: Beams, beam: int, side: int, settings: DetectionSettings) -> bool:
    """Whether a body may go on past its last echo on one side: out of view, behind something, or into a wall."""
    for beyond in (beam + side, beam + 2 * side):  # the beam that grazes an edge often says nothing
        if not (beams.closed or 0 <= beyond < len(beams.ranges)):
            return True
        if beams.kinds[beyond % len(beams.ranges)] != MUTE:
            return bool(beams.ranges[beyond % len(beams.ranges)] < beams.ranges[beam] + settings.gap)
    return False


@inlined
def _width(body: Any) -> float:
    return length(body["ends"][0] - body["ends"][1])


@subroutine
def _merge(echoes: Echoes, bodies: Bodies, settings: DetectionSettings) -> int:
    """Join the parts of one mover, the nearest first. Returns how many bodies are left."""
    count = len(bodies)
    while True:
        keep, drop, least = _NOBODY, _NOBODY, math.inf
        for i in range(count):
            for j in range(i + 1, count):
                apart = squared(bodies[i]["middle"] - bodies[j]["middle"])
                if apart < min(least, settings.widest**2) and _belong_together(bodies[i], bodies[j], settings):
                    keep, drop, least = i, j, apart
        if keep == _NOBODY:
            return count
        kept, dropped, count = bodies[keep], bodies[drop], count - 1
        kept["parts"] += dropped["parts"]
        kept["middle"] += (dropped["middle"] - kept["middle"]) * (dropped["parts"] / kept["parts"])
        kept["proof"] = max(kept["proof"], dropped["proof"])
        kept["claimant"] = max(kept["claimant"], dropped["claimant"])
        if _width(dropped) > _width(kept):
            kept["ends"][0], kept["ends"][1] = dropped["ends"][0], dropped["ends"][1]
        bodies[drop] = bodies[count]
        for echo in echoes:
            echo["body"] = keep if echo["body"] == drop else drop if echo["body"] == count else echo["body"]


@inlined
def _belong_together(one: Any, other: Any, settings: DetectionSettings) -> bool:
    """As two legs, or as a body and a sliver of it."""
    narrow, wide = min(_width(one), _width(other)), max(_width(one), _width(other))
    apart = length(one["middle"] - other["middle"])
    if wide < settings.leg and one["parts"] + other["parts"] == 2:
        return apart + (narrow + wide) / 2 < settings.stride
    return narrow < settings.leg and apart < wide / 2 + settings.leg


@subroutine
def _fit(
    beams: Beams, echoes: Echoes, body: Any, index: int, expected: float, settings: DetectionSettings, found: Any
) -> None:
    """The disc of one body. `expected` is its radius unless the scan shows otherwise."""
    metres, onward = length(body["middle"] - beams.origin), unit(body["middle"] - beams.origin)
    spacing, hidden = metres * abs(beams.increment), body["hidden"]
    width, whole = _width(body) + spacing, body["parts"] == 1 and not (hidden[0] or hidden[1])
    found["proof"], found["has_velocity"], found["hostile"], found["sized"] = body["proof"], False, UNSAID, False
    found["footprint"] = body["footprint"]
    if (width < settings.leg and body["parts"] > 1) or (width < settings.legs and whole):
        found["at"], found["radius"] = body["middle"] + onward * (width / 2), expected
        found["noise"] = settings.leg_noise if width < settings.leg and whole else settings.part_noise
        return
    radius = width / 2 * math.hypot(1, width / 2 / max(metres, width / 2))  # from near by, under half a disc shows
    found["radius"] = radius = radius if whole else max(radius, expected)
    guess = body["middle"] + onward * (radius * math.pi / 4)
    if body["parts"] == 1 and hidden[0] != hidden[1]:  # the side that shows is the disc's edge
        inward = onward * complex(0, math.copysign(1, beams.increment)) * (1 if hidden[1] else -1)
        guess = body["ends"][0 if hidden[1] else 1] + inward * (radius - spacing / 2) + onward * (radius / 4)
    found["at"] = _centre_of_arc(echoes, index, guess, radius)
    found["sized"] = whole or (radius > expected and body["proof"] == INTRUDING)
    found["noise"] = (settings.body_noise if whole else settings.part_noise) + spacing / 4


@inlined
def _centre_of_arc(echoes: Echoes, body: int, centre: complex, radius: float) -> complex:
    """Least squares for a circle of known radius, by Gauss-Newton steps that are damped for the sake of short arcs."""
    for _ in range(3):
        xx, xy, yy, pull = 0.3, 0.0, 0.3, 0j
        for echo in echoes:
            if echo["body"] == body:
                normal = unit(echo["at"] - centre)
                xx, xy, yy = xx + normal.real**2, xy + normal.real * normal.imag, yy + normal.imag**2
                pull += echo["at"] - centre - normal * radius
        centre += complex(dot(complex(yy, -xy), pull), dot(complex(-xy, xx), pull)) * (1 / (xx * yy - xy * xy))
    return centre

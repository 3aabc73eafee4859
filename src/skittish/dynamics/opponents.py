"""An opponent's turn: the simulator plays it for real, and the look-ahead in imagination."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from skittish._jit import inlined, signed
from skittish._random import Stream, uniform
from skittish.dynamics.distances import DistanceCache, is_within, ticks_between
from skittish.dynamics.tactics import Tactic, choose_move
from skittish.world.moves import STAY, coordinates, offset

MAX_OPPONENTS = 1024
MAX_SPEED = 16


class Behaviour(NamedTuple):
    """A tactic, which the opponent drops to chase a robot within `radius` moves."""

    tactic: Tactic
    amount: int = 0
    radius: int = 0
    noise: float = 0.0  # the share of its moves that are random
    slack: float = 0.0  # the share that take any quickest way, rather than the straightest


KINDS = {
    "still": Behaviour(Tactic.WAIT),
    "wanderer": Behaviour(Tactic.WANDER),
    "patroller": Behaviour(Tactic.RETURN),
    "chaser": Behaviour(Tactic.CHASE),
    "erratic": Behaviour(Tactic.CHASE, noise=0.25),
    "interceptor": Behaviour(Tactic.CUT_OFF, amount=16, radius=2),
    "guard": Behaviour(Tactic.GUARD, amount=2, radius=6),
    "seeker": Behaviour(Tactic.SEEK, amount=12),
    "ghost": Behaviour(Tactic.PROWL, noise=0.2),
}

OPPONENT = np.dtype(
    [
        ("speed", "f8"),  # moves a tick
        ("credit", "f8"),  # toward the next move
        ("cell", "i4"),
        ("post", "i4"),  # where Tactic.RETURN and Tactic.SEEK go
        ("noise", "f4"),
        ("slack", "f4"),
        ("radius", "i4"),
        ("reach", "f8"),  # cells: it catches a robot whose centre is nearer than this, or on its own cell
        ("tactic", "u1"),
        ("amount", "u1"),
        ("heading", "u1"),  # its last move, other than staying
    ],
    align=True,
)
Opponents = NDArray[np.void]  # [opponents] of OPPONENT


def place(opponent: np.void, behaviour: Behaviour, cell: int, speed: float) -> None:
    """Fill in an OPPONENT record."""
    for field, value in (behaviour._asdict() | {"cell": cell, "post": cell, "speed": speed, "heading": STAY}).items():
        opponent[field] = value


@inlined
def whole_moves(credit: float) -> int:
    """The moves that a credit pays for. Ten ticks at speed 0.1 pay for one, however their sum is rounded."""
    return int(credit + 1e-9)


@inlined
def earn_moves(opponent: np.void) -> int:
    """Add a tick's speed to the opponent's credit, and take out the whole moves."""
    moves = whole_moves(opponent["credit"] + opponent["speed"])
    opponent["credit"] += opponent["speed"] - moves
    return moves


@inlined
def touches(cache: DistanceCache, opponent: np.void, cell: int) -> bool:
    """Whether it catches a robot that is on `cell`."""
    if opponent["reach"] <= 1:
        return bool(opponent["cell"] == cell)
    (x, y), (to_x, to_y) = coordinates(signed(opponent["cell"]), cache.width), coordinates(cell, cache.width)
    return bool((x - to_x) ** 2 + (y - to_y) ** 2 < opponent["reach"] ** 2)


@inlined
def take_turn(
    cache: DistanceCache, opponent: np.void, robots: Any, headings: Any, waypoints: Any, stream: Stream
) -> bool:
    """Make the moves that one tick earns it, each against the nearest robot. True if it catches any.

    `robots` and `headings`, their last moves, are arrays or tuples. `waypoints` is its row of `Rounds`, or None.
    """
    for _ in range(earn_moves(opponent)):
        if waypoints is not None and waypoints[1] and opponent["cell"] == opponent["post"]:
            waypoints[0] = (waypoints[0] + 1) % waypoints[1]
            opponent["post"] = waypoints[2 + waypoints[0]]
        cell, prey = signed(opponent["cell"]), 0
        for i in range(1, len(robots)):
            if ticks_between(cache, cell, robots[i]) < ticks_between(cache, cell, robots[prey]):
                prey = i
        make_move(cache, opponent, robots[prey], headings[prey], stream)
        for i in range(len(robots)):
            if touches(cache, opponent, robots[i]):
                return True
    return False


@inlined
def make_move(cache: DistanceCache, opponent: np.void, robot: int, heading: int, stream: Stream) -> None:
    """Move once, against a robot whose last move was `heading`."""
    tactic, amount = signed(opponent["tactic"]), signed(opponent["amount"])
    if opponent["radius"] > 0 and is_within(cache, signed(opponent["cell"]), robot, float(opponent["radius"])):
        tactic = Tactic.CHASE.value
    if opponent["noise"] > 0 and uniform(stream) < opponent["noise"]:
        tactic = Tactic.ROAM.value if tactic >= Tactic.ROAM else Tactic.WANDER.value
    move = choose_move(cache, opponent, tactic, amount, robot, heading, stream)
    if move != STAY:
        opponent["cell"] += offset(move, cache.width)
        opponent["heading"] = move

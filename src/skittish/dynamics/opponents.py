"""An opponent's turn: the simulator plays it for real, and the look-ahead in imagination."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from skittish._jit import inlined, signed
from skittish._random import Stream, uniform
from skittish.dynamics.atlas import Atlas, ticks_between
from skittish.dynamics.tactics import Tactic, choose_move
from skittish.world.moves import STAY, offset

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
}

OPPONENT = np.dtype(
    [
        ("speed", "f8"),  # moves a tick
        ("credit", "f8"),  # toward the next move
        ("cell", "i4"),
        ("post", "i4"),  # where Tactic.RETURN goes
        ("noise", "f4"),
        ("slack", "f4"),
        ("radius", "i4"),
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
def make_move(atlas: Atlas, opponent: np.void, robot: int, heading: int, stream: Stream) -> None:
    """Move once, against a robot whose last move was `heading`."""
    tactic, amount = signed(opponent["tactic"]), signed(opponent["amount"])
    if opponent["radius"] > 0 and ticks_between(atlas, signed(opponent["cell"]), robot) <= opponent["radius"]:
        tactic = Tactic.CHASE.value
    if opponent["noise"] > 0 and uniform(stream) < opponent["noise"]:
        tactic = Tactic.WANDER.value
    move = choose_move(atlas, opponent, tactic, amount, robot, heading, stream)
    if move != STAY:
        opponent["cell"] += offset(move, atlas.width)
        opponent["heading"] = move

"""A beam search over whole paths, for the interest that they will see and how soon.

Each path carries a board of what it has yet to see, so nothing counts twice. Of the paths of one length that end on one
spot only the best goes on, and only if it is the first to get there, the best in its block, or where the last plan
would be by then. Keeping simply the best few instead would crowd them all into one place.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from skittish._jit import inlined, kernel, subroutine
from skittish.exploration.window import (
    CENTRE,
    RADIUS,
    SIDE,
    Board,
    Window,
    cell_under,
    find_view,
    gain,
    lowest_bit,
    strike_out,
)
from skittish.world.moves import offset
from skittish.world.routes import Path

_BLOCK = 4  # spots along a block's side
_WIDTH = 384  # the most paths of one length
_NONE = -1

# A path's last step. `weight` is what a unit of interest seen there adds to its worth.
_NODE = np.dtype([("spot", np.int32), ("parent", np.int32), ("worth", np.float64), ("weight", np.float64)], align=True)
_SPOT = np.dtype([("offer", np.int16), ("most", np.int16), ("reached", np.bool_)], align=True)


class Outlook(NamedTuple):
    """How a path's gains are weighed."""

    discount: float = 0.89  # for each straight move until a cell is seen
    diagonal: float = 1.0  # the straight moves that a diagonal one counts for
    sequel: float = 0.78  # the share of its own rate of gain that a path is expected to keep up after its end
    detour: float = 0.2  # the share of what follows that a wall in the way would cost


class Beam(NamedTuple):
    """Working space."""

    nodes: NDArray[Any]  # the paths kept, as a tree, shorter ones first
    offers: NDArray[Any]  # the paths one step longer, before any are dropped
    spots: NDArray[Any]  # the offer that ends on each, the most that it can gain, and whether any path has reached it
    leaders: NDArray[np.int16]  # the best offer in each block
    unseen: Board  # [2, _WIDTH, SIDE]: for the paths of even and of odd length


def new_beam() -> Beam:
    nodes, offers = np.zeros(RADIUS * _WIDTH, _NODE), np.zeros(SIDE * SIDE, _NODE)
    spots, leaders = np.zeros(SIDE * SIDE, _SPOT), np.zeros((SIDE // _BLOCK) ** 2, np.int16)
    return Beam(nodes, offers, spots, leaders, np.zeros((2, _WIDTH, SIDE), np.uint64))


@kernel
def best_path(
    window: Window,
    beam: Beam,
    outlook: Outlook,
    cell: int,
    width: int,
    last: Path,
    path: Path,
    worth: NDArray[np.float64],
) -> tuple[int, int]:
    """Fill in the best path from `cell`, and its worth up to each step. Returns its length, and the paths tried."""
    nodes = beam.nodes
    for i in range(len(beam.spots)):
        spot = beam.spots[i]
        spot.offer, spot.most, spot.reached = _NONE, _NONE, i == CENTRE
    nodes[0].spot, nodes[0].worth, nodes[0].weight = CENTRE, 0.0, 1.0
    _copy(window.wanted, beam.unseen[0, 0])
    first, end, best, best_length, work = 0, 1, 0, 1, 0
    for step in range(1, RADIUS - window.reach + 1):
        before, after = beam.unseen[(step - 1) % 2], beam.unseen[step % 2]
        offers = _extend(window, beam, outlook, first, end, before)
        planned = last[step + 1] if step + 1 < len(last) else _NONE
        parents, first, work = first, end, work + offers
        _elect(beam, offers, step)
        for i in range(offers):
            offer = beam.offers[i]
            spot = beam.spots[offer.spot]
            leads = beam.leaders[_block(offer.spot, step)] == i
            chosen = leads or not spot.reached or cell_under(offer.spot, cell, width) == planned
            spot.offer, spot.reached = _NONE, True
            if chosen and end - first < _WIDTH:
                nodes[end] = offer
                _copy(before[offer.parent - parents], after[end - first])
                if spot.most:
                    strike_out(window, offer.spot, after[end - first])
                if _score(offer, outlook) > _score(nodes[best], outlook):
                    best, best_length = end, step + 1
                end += 1
    for step in range(best_length - 1, -1, -1):
        node = nodes[best]
        path[step], worth[step], best = cell_under(node.spot, cell, width), node.worth, node.parent
    return best_length, work


@subroutine
def _extend(window: Window, beam: Beam, outlook: Outlook, first: int, end: int, unseen: Board) -> int:
    """Try every move from these nodes, and offer the best that ends on each spot. Returns how many offers there are."""
    count, diagonal = 0, outlook.discount**outlook.diagonal
    for parent in range(first, end):
        node = beam.nodes[parent]
        exits = np.uint64(window.exits[node.spot])
        while exits:
            move = lowest_bit(exits)
            onward = node.spot + offset(move, SIDE)
            discount = outlook.discount if move < 4 else diagonal
            exits &= exits - np.uint64(1)
            spot = beam.spots[np.uintp(onward)]
            if spot.most == _NONE:
                spot.most = gain(window, onward, window.wanted) if find_view(window, onward) else 0
            weight = node.weight * discount * (1 - outlook.detour * window.doubt[np.uintp(onward)])
            if spot.offer == _NONE:
                spot.offer, beam.offers[count].worth, count = count, -1.0, count + 1
            offer = beam.offers[np.uintp(spot.offer)]
            if node.worth + weight * spot.most > offer.worth:
                worth = node.worth + (weight * gain(window, onward, unseen[parent - first]) if spot.most else 0.0)
                if worth > offer.worth:
                    offer.spot, offer.parent, offer.worth, offer.weight = onward, parent, worth, weight
    return count


@inlined
def _score(node: Any, outlook: Outlook) -> float:
    """A path's worth with that of its likely sequel, which lets short paths be compared with long ones."""
    return float(node.worth / (1 - outlook.sequel * node.weight))


@inlined
def _elect(beam: Beam, offers: int, step: int) -> None:
    """Find the best offer in each block."""
    for block in range(len(beam.leaders)):
        beam.leaders[block] = _NONE
    for i in range(offers):
        block = _block(beam.offers[i].spot, step)
        if beam.leaders[block] == _NONE or beam.offers[i].worth > beam.offers[beam.leaders[block]].worth:
            beam.leaders[block] = i


@inlined
def _block(spot: int, step: int) -> int:
    """Blocks drift with each step, so that no path is always judged with the same rivals."""
    return (spot // SIDE + step) % SIDE // _BLOCK * (SIDE // _BLOCK) + (spot + step // 2) % SIDE // _BLOCK


@inlined
def _copy(source: Board, target: Board) -> None:
    for row in range(len(source)):
        target[row] = source[row]

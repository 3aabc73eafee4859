"""Distances between any two cells, worked out when first asked for and kept while there is room."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from skittish._jit import dispatched, inlined, signed, subroutine
from skittish.world.fields import NOWHERE, Ticks, downhill, flood
from skittish.world.moves import STAY, Cell, Exits, follow

OUT_OF_REACH = 2**16 - 1  # ticks, where there is no way
SMALL_MAP = 6_400  # cells; on larger maps a page is filled only as far as it is needed
_MEMORY = 2**27  # bytes that pages may take
BLANK = 255  # a move that has not been worked out

_PAGE = np.dtype([("target", "i4"), ("sheet", "i8"), ("first", "i4"), ("last", "i4"), ("whole", "?")], align=True)
_LEDGER = np.dtype([("opened", "i8"), ("flooded", "i8")])


class DistanceCache(NamedTuple):
    """A map and its goal, with one *page* of distances for each target that has been asked about."""

    exits: Exits
    width: int
    goal: int  # NOWHERE if there is none, or if it lies outside this part of a larger map
    goal_x: int
    goal_y: int
    to_goal: NDArray[np.int32]  # [cells]; all 0 if there is no goal
    goalward: NDArray[np.uint8]  # [cells], the move down `to_goal`
    page_of: NDArray[np.int32]  # [cells]; 0 until first asked for, and right only if that page names the cell
    pages: NDArray[np.void]  # [pages] of _PAGE: the target, and the span of flat indices that has been written
    ticks: NDArray[np.uint16]  # [pages, cells] to the page's target
    moves: NDArray[np.uint8]  # [pages, cells] toward the page's target
    queue: NDArray[np.uint32]  # [cells + 1]
    ledger: NDArray[np.void]  # [1] of _LEDGER: pages opened, and cells flooded for targets never asked for before
    sheet: int  # the map's serial number, where maps share their pages
    whole: bool  # whether a page is filled at once, rather than only as far as it is needed

    def ticks_between(self, cell: int, target: int) -> int:
        return signed(self.ticks[_page(self, cell, target), np.uintp(cell)])

    def is_within(self, cell: int, target: int, ticks: float) -> bool:
        return ticks_between(self, cell, target) <= ticks

    def move_toward(self, cell: int, target: int) -> int:
        page = _page(self, cell, target)
        if self.moves[page, np.uintp(cell)] == BLANK:
            x, y = target % self.width, target // self.width
            self.moves[page, cell] = downhill(self.exits, self.width, self.ticks[page], cell, x, y)
        return signed(self.moves[page, np.uintp(cell)])

    def quickest_moves(self, cell: int, target: int) -> int:
        return lower_moves(self.exits, self.width, self.ticks[_page(self, cell, target)], cell)


def new_cache(exits: Exits, width: int, goal: Cell | None, to_goal: NDArray[np.int32], pages: int = 0) -> DistanceCache:
    """It keeps so many `pages`: by default, one for each free cell, if they fit."""
    cells = len(exits)
    count = 1 + (pages or min(int(np.count_nonzero(exits)) + 2, max(_MEMORY // (3 * cells), 2)))  # page 0 stays blank
    cache = DistanceCache(
        exits,
        width,
        NOWHERE,
        0,
        0,
        to_goal,
        goalward=np.empty(cells, np.uint8),
        page_of=np.zeros(cells, np.int32),
        pages=np.empty(count, _PAGE),
        ticks=np.empty((count, cells), np.uint16),
        moves=np.empty((count, cells), np.uint8),
        queue=np.empty(cells + 1, np.uint32),
        ledger=np.zeros(1, _LEDGER),
        sheet=0,
        whole=cells <= SMALL_MAP,
    )
    cache.pages[:] = NOWHERE, 0, 0, cells - 1, False
    return with_goal(cache, goal, to_goal)


def with_goal(cache: DistanceCache, goal: Cell | None, to_goal: NDArray[np.int32]) -> DistanceCache:
    """The same map and pages under another goal. The old cache must not be used again."""
    cache.goalward[:] = STAY if goal is None else BLANK
    x, y = goal or (-1, -1)
    inside = 0 <= x < cache.width and 0 <= y < len(cache.exits) // cache.width
    return cache._replace(goal=y * cache.width + x if inside else NOWHERE, goal_x=x, goal_y=y, to_goal=to_goal)


@dispatched
def ticks_between(cache: DistanceCache, cell: int, target: int) -> int:
    return cache.ticks_between(cell, target)


@dispatched
def is_within(cache: DistanceCache, cell: int, target: int, ticks: float) -> bool:
    return cache.is_within(cell, target, ticks)


@dispatched
def move_toward(cache: DistanceCache, cell: int, target: int) -> int:
    """The first move of a quickest way to `target`."""
    return cache.move_toward(cell, target)


@dispatched
def quickest_moves(cache: DistanceCache, cell: int, target: int) -> int:
    """A bit for the first move of each quickest way to `target`."""
    return cache.quickest_moves(cell, target)


@inlined
def lower_moves(exits: Exits, width: int, ticks: Ticks, cell: int) -> int:
    """A bit for each move that lowers `ticks`."""
    lower = 0
    for move in range(STAY):
        lower |= (ticks[follow(cell, exits[cell], move, width)] < ticks[cell]) << move
    return lower


@inlined
def move_goalward(cache: DistanceCache, cell: int) -> int:
    """The first move of a quickest way to the goal."""
    if cache.goalward[np.uintp(cell)] == BLANK:
        cache.goalward[cell] = downhill(cache.exits, cache.width, cache.to_goal, cell, cache.goal_x, cache.goal_y)
    return signed(cache.goalward[np.uintp(cell)])


@inlined
def _page(cache: DistanceCache, cell: int, target: int) -> np.uintp:
    """The page of `target`, filled at least as far as `cell`."""
    page = np.uintp(cache.page_of[np.uintp(target)])
    entry = cache.pages[page]
    if not _is_for(cache, entry, target) or not (entry["whole"] or cache.ticks[page, np.uintp(cell)] != OUT_OF_REACH):
        return np.uintp(_fill_page(cache, cell, target))
    return page


@inlined
def _is_for(cache: DistanceCache, entry: np.void, target: int) -> bool:
    return bool((entry["target"] == target) & (entry["sheet"] == cache.sheet))


@subroutine
def _fill_page(cache: DistanceCache, cell: int, target: int) -> int:
    ledger, cells = cache.ledger[0], len(cache.exits)
    page = signed(cache.page_of[target])
    novel = page == 0
    if not _is_for(cache, cache.pages[page], target):
        page = cache.page_of[target] = 1 + ledger["opened"] % (len(cache.pages) - 1)
        ledger["opened"] += 1
    entry, ticks, moves = cache.pages[page], cache.ticks[page], cache.moves[page]
    for stale in range(np.uintp(entry["first"]), np.uintp(entry["last"] + 1)):
        ticks[stale], moves[stale] = OUT_OF_REACH, BLANK
    ticks[target], cache.queue[0] = 0, target
    until = NOWHERE if cache.whole else cell
    reached = flood(cache.exits, cache.width, ticks, cache.queue, 1, until, OUT_OF_REACH - 1)
    entry["target"], entry["sheet"] = target, cache.sheet
    entry["whole"] = until == NOWHERE or ticks[cell] == OUT_OF_REACH
    span = cells if entry["whole"] else (signed(ticks[cell]) + 1) * (cache.width + 1)
    entry["first"], entry["last"] = max(target - span, 0), min(target + span, cells - 1)
    ledger["flooded"] += reached * novel  # so that the count owes nothing to what others have evicted
    return int(page)

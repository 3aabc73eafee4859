"""Room to plan in. Nothing in it outlasts a plan, so all planners on a thread share it, and no copy has to carry it."""

import functools
import threading
from typing import NamedTuple

from skittish.exploration.beam import Beam, new_beam
from skittish.exploration.survey import Notes, new_notes
from skittish.exploration.window import MAX_REACH, Window, new_window


class Workspace(NamedTuple):
    window: Window
    notes: Notes
    beam: Beam


def workspace(sight: int, given: bool = False) -> Workspace:
    """`given` is as in `Window`."""
    return _workspace(threading.get_ident(), min(sight, MAX_REACH), given)


@functools.lru_cache(64)
def _workspace(_thread: int, reach: int, given: bool) -> Workspace:
    return Workspace(new_window(reach)._replace(given=given), new_notes(), new_beam())

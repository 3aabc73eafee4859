"""The tuned numbers of a search on wheels."""

from typing import NamedTuple


class SearchSettings(NamedTuple):
    inspection: float = 4.0  # m within which a lidar is trusted to notice someone, so that a patrol may pass on
    glance: float = 0.1  # the share of its sight that the robot goes between one look and the next

    depth: float = 6.0  # m of unknown ground that a beam is expected to cross before it meets a wall
    doubt: float = 0.3  # the chance that an unknown block is shut
    interest: float = 8.0  # of a whole block; less than 0.5 is overlooked until nothing else is left
    pocket: float = 60.0  # blocks that a smaller patch counts for, as coming back for it is dear
    boost: float = 3.0  # but no more than so many times its own
    outlying: float = 1.5  # the extra interest of the map's edge, which is on the way to nowhere else
    discount: float = 0.89  # for each block driven until a place is seen
    sequel: float = 0.85  # the share of its own rate of gain that a tour is expected to keep up after its end
    about_turn: float = 0.25  # the share of what follows that turning round costs

    lead: int = 4  # waypoints ahead at which the robot aims
    claim: int = 6  # waypoints ahead whose views teammates leave to it; with more, they keep trading plans
    there: float = 0.3  # m from a waypoint that count as reaching it
    astray: float = 3.0  # m from the next waypoint at which it plans afresh
    interval: float = 1.0  # s between looks at whether there is anything new to plan for
    lingering: float = 1.5  # m; to stay within this for `patience` is to be stuck
    patience: float = 12.0  # s, after which it gives up on where it was going until a later round
    fresh_ground: float = 1.0  # m² discovered in an interval that turn a patrol back into exploring

    work: int = 150_000  # nodes of a trip's flood in one step

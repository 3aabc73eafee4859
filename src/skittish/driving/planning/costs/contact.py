"""How near two bodies come within one step."""

from skittish._jit import vectorised
from skittish.world.raster import dot, squared


@vectorised
def nearness(before: complex, after: complex, contact: float, reach: float, slope: float) -> float:
    """For an offset that goes straight from `before` to `after`: 0 if it keeps beyond `reach`, and 1 at `contact`.

    Within that it goes on rising at this `slope`, so that a plan which cannot miss still comes as near to it as it can.
    """
    change = after - before
    share = min(max(-dot(before, change) / (squared(change) + 1e-9), 0.0), 1.0)
    depth = max(reach * reach - squared(before + change * share), 0.0) * (1 / (reach * reach - contact * contact))
    return 1 + slope * (depth - 1) if depth > 1 else depth * depth * depth

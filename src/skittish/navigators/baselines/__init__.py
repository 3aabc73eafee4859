"""The standard methods that the default navigator is measured against. None predicts, and none searches."""

from skittish.navigators.baselines.costmap import Costmap
from skittish.navigators.baselines.descent import PotentialField, Shortest
from skittish.navigators.baselines.safe_region import SafeRegion

__all__ = ["Costmap", "PotentialField", "SafeRegion", "Shortest"]

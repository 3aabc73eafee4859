import numpy as np

from skittish import Grid
from skittish.driving.lidar import Lidar
from skittish.driving.mapping import Floor
from skittish.driving.scan import Scan, checked

ANGLES = np.radians(np.arange(-180, 180))


def test_a_walker_is_found_and_leaves_nothing_on_the_map():
    floor, lidar = Floor(Grid.unmapped(200, 200, resolution=0.05)), Lidar(0.2, 0.3)
    for tick in range(20):
        walker = complex(2, tick / 10 - 1)
        local = walker * np.exp(-1j * ANGLES)
        hit = (local.real > 0) & (abs(local.imag) < 0.25)
        ranges = np.where(hit, local.real - np.sqrt((0.25**2 - local.imag**2).clip(0)), 4.0)
        scan = checked(Scan(ranges, ANGLES[0], np.radians(1), 8))
        found = lidar.take_in(floor, tick / 10, scan, 5 + 5j, 0.0, np.empty(0, complex), np.empty(0))
    assert abs(found.centres - (5 + 5j + walker)).max() < 0.03
    assert abs(found.radii - 0.25).max() < 0.03
    assert not (floor.cells[60:140, 60:150] > 0).any()

import numpy as np

from skittish.lookahead.pairing import pair_nearest


def test_the_nearest_pair_is_made_first_and_none_is_shared():
    misses = np.array([[2.0, 3.0], [1.0, 9.0], [4.0, 5.0]])
    assert pair_nearest(misses, 10).tolist() == [1, 0, -1]


def test_each_column_has_its_own_limit():
    assert pair_nearest(np.array([[2.0, 3.0]]), [1, 3]).tolist() == [1]


def test_with_nothing_to_follow_every_sighting_is_new():
    assert pair_nearest(np.empty((2, 0)), 1).tolist() == [-1, -1]

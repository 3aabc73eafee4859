import numpy as np
import pytest

import skittish as sk
from skittish.drives.boredom import Boredom

CELLS = np.arange(100)


def seen_in_order(patrol, seed=0):
    boredom = Boredom(len(CELLS), patrol, seed)
    for cell in CELLS:
        boredom.dull(CELLS[[cell]])
    return boredom


def round_sizes(patrol, seed=0):
    boredom = seen_in_order(patrol, seed)
    return [boredom.renew(CELLS) or int(boredom.interesting(CELLS).sum()) for _ in range(200)]


def test_a_cell_grows_dull_when_seen_and_only_the_first_sight_is_a_discovery():
    boredom = Boredom(3, "steady", 0)
    boredom.dull(np.array([1]))
    first = boredom.discovered
    boredom.dull(np.array([1]))
    assert boredom.interesting(np.arange(3)).tolist() == [True, False, True]
    assert boredom.discovered == first == boredom.now - 1


def test_a_steady_round_takes_in_the_cells_unseen_for_longest():
    boredom = seen_in_order("steady")
    boredom.renew(CELLS)
    assert CELLS[boredom.interesting(CELLS)].tolist() == [0, 1]
    boredom.renew(CELLS, in_team=True)
    assert CELLS[boredom.interesting(CELLS)].tolist() == list(range(30))


def test_what_is_in_sight_never_becomes_interesting():
    boredom = Boredom(len(CELLS), "random", 0)
    boredom.dull(CELLS)
    boredom.renew(CELLS)
    assert not boredom.interesting(CELLS).any()


@pytest.mark.parametrize("patrol", ["random", "chua"])
def test_a_signal_varies_the_rounds_and_follows_the_seed(patrol):
    sizes = round_sizes(patrol)
    assert 2 <= min(sizes) < 15 < 45 < max(sizes) <= 60
    assert sizes == round_sizes(patrol) != round_sizes(patrol, seed=1)


def test_a_misspelt_patrol_is_named():
    with pytest.raises(sk.SkittishError, match="did you mean 'chua'"):
        sk.Navigator(sk.Grid(np.zeros((3, 3))), patrol="chau")

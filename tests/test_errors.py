import numpy as np
import pytest

from skittish.errors import SkittishError, call_checked, check_count, check_number


class Mine:
    def __init__(self, grid, weight=1):
        self.weight = weight + 1


def test_a_call_that_does_not_fit_is_explained():
    assert call_checked("cannot build", Mine, None, weight=2).weight == 3
    with pytest.raises(SkittishError, match=r"cannot build: .*'wieght'.*; did you mean 'weight'"):
        call_checked("cannot build", Mine, None, wieght=2)
    with pytest.raises(SkittishError, match=r"missing 1 required positional argument: 'grid'$"):
        call_checked("cannot build", Mine)


def test_a_fault_in_the_users_own_code_keeps_its_traceback():
    with pytest.raises(TypeError, match="can only concatenate"):
        call_checked("cannot build", Mine, None, weight="2")


@pytest.mark.parametrize("check", [check_count, check_number])
def test_only_numbers_within_the_bounds_pass(check):
    assert [check("it", value, 0, 5) for value in (0, np.uint8(5))] == [0, 5]
    for value in (-1, 6, True, "1", None, np.nan, 10**400):
        with pytest.raises(SkittishError, match=r"it must be a \w+ number of at least 0 and at most 5, not"):
            check("it", value, 0, 5)

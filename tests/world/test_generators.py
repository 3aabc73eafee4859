import zlib

import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.ndimage import label

import skittish as sk
from skittish.world.generators import GENERATORS


@pytest.mark.parametrize("kind", GENERATORS)
@given(st.integers(5, 60), st.integers(5, 60), st.integers(0, 2**32))
def test_a_generated_map_is_one_roomy_region(kind, width, height, seed):
    grid = sk.generate_map(kind, width, height, seed=seed)
    assert (grid.width, grid.height) == (width, height)
    assert label(grid.free)[1] == 1
    assert grid.free.mean() > 0.3


@pytest.mark.parametrize("kind", GENERATORS)
def test_the_seed_decides_the_map(kind):
    first, again, other = (sk.generate_map(kind, 40, seed=seed) for seed in (1, 1, 2))
    assert first == again != other
    assert 0.05 < first.occupied.mean() < 0.5


@pytest.mark.parametrize(
    ("kind", "checksum"), list(zip(GENERATORS, [1275537035, 3946241177, 780128914, 795673504], strict=True))
)
def test_a_seed_keeps_the_map_that_numpys_generator_first_drew(kind, checksum):
    maps = [sk.generate_map(kind, 5 + 3 * seed, 5 + seed, seed=seed) for seed in range(30)]
    assert zlib.crc32(b"".join(grid.free.tobytes() for grid in maps)) == checksum


@pytest.mark.parametrize(
    ("arguments", "message"), [(("mase", 9), "did you mean 'maze'"), (("maze", 4), "width"), (("maze", 10**6), "limit")]
)
def test_bad_requests_are_refused(arguments, message):
    with pytest.raises(sk.SkittishError, match=message):
        sk.generate_map(*arguments)

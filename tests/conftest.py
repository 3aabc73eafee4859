import os
from pathlib import Path

import pytest
from hypothesis import settings

import skittish as sk

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def real_maps():
    """A folder of real maps with their expected values. They are other people's work, so they are not committed."""
    if "SKITTISH_MAPS" not in os.environ:
        pytest.skip("SKITTISH_MAPS is not set")
    return Path(os.environ["SKITTISH_MAPS"])


@pytest.fixture(scope="session")
def drawn():
    """Makes a Grid from rows of text in which `#` is a wall and `?` is unknown."""
    return lambda *rows, **frame: sk.Grid([[{"#": 1, "?": -1}.get(mark, 0) for mark in row] for row in rows], **frame)

import runpy
from pathlib import Path

import numpy as np
import pytest

EXAMPLE = Path(__file__).parents[2] / "examples" / "minigrid_search.py"


@pytest.mark.parametrize(("task", "episodes"), [(0, 40), (1, 10)])
def test_every_episode_is_solved_and_sooner_than_by_nearest_frontier(task, episodes):
    pytest.importorskip("minigrid")
    example = runpy.run_path(str(EXAMPLE))
    env = example["gymnasium"].make(example["TASKS"][task])
    ours, theirs = (
        [example["play"](env, seed, example[method]) for seed in range(episodes)]
        for method in ("by_boredom", "by_nearest_frontier")
    )
    assert all(ours)
    assert np.mean(ours) > np.mean(theirs)

import dataclasses
from pathlib import Path

import numpy as np
import pytest

import skittish as sk
from skittish.formats import policies

GRID = sk.Grid([[0, 0, 0], [1, 1, 0]], resolution=0.5)
VERSION_1 = Path(__file__).with_name("policy-v1.npz")


@pytest.mark.parametrize("method", ["boredom", "sarsa-rbf", "sarsa-chaos", "value-iteration"])
def test_round_trip(method, tmp_path):
    result = sk.learn(GRID, (0, 0), (2, 1), method, seed=4)
    sk.save_policy(result, tmp_path / "policy.npz")
    loaded = sk.load_policy(tmp_path / "policy.npz", GRID)
    assert (loaded.grid, loaded.settings, loaded.seed, loaded.route) == (GRID, result.settings, 4, result.route)
    np.testing.assert_equal((loaded.q, loaded.visits, loaded.curve), (result.q, result.visits, result.curve))
    with pytest.raises(sk.SkittishError, match="already exists"):
        sk.save_policy(result, tmp_path / "policy.npz")


def test_version_1_still_loads():
    loaded = sk.load_policy(VERSION_1, GRID)
    assert loaded.route.cells == [(0, 0), (1, 0), (2, 0), (2, 1)]
    assert loaded.values[0, 0] == pytest.approx(0.81)


def test_the_wrong_map_is_refused():
    with pytest.raises(sk.SkittishError, match=r"policy-v1\.npz.*different map.*\(0, 1\)"):
        sk.load_policy(VERSION_1, GRID.replace([[0, 0, 0], [0, 100, 0]]))


def test_a_newer_version_is_refused(tmp_path, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(policies, "VERSION", 2)
        sk.save_policy(sk.load_policy(VERSION_1), tmp_path / "new.npz")
    with pytest.raises(sk.SkittishError, match=r"new\.npz.*version 2"):
        sk.load_policy(tmp_path / "new.npz")


@pytest.mark.parametrize("damage", [{"q": np.zeros((2, 3, 12))}, {"q": np.full((2, 3, 9), np.nan)}, {"goal": (9, 9)}])
def test_damage_is_refused(damage, tmp_path):
    sk.save_policy(dataclasses.replace(sk.load_policy(VERSION_1), **damage), tmp_path / "bad.npz")
    with pytest.raises(sk.SkittishError, match=r"bad\.npz"):
        sk.load_policy(tmp_path / "bad.npz")

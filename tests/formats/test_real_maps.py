"""Maps that other people made, against the values that came with them."""

import json
import warnings

import pytest

import skittish as sk
from skittish.formats.maps import read_map
from skittish.formats.movingai import load_problems


def check(path, expected):
    if "refusal_names" in expected:
        with pytest.raises(sk.SkittishError) as refusal:
            sk.load_map(path)
        assert all(name in str(refusal.value) for name in expected["refusal_names"])
        return
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        grid, start, goal = read_map(path)
    assert len(caught) == len(expected.get("warning_names", []))
    assert all(name in str(caught[0].message) for name in expected.get("warning_names", []))
    found = {state: getattr(grid, state).sum() for state in ("free", "occupied", "unknown", "partial")}
    found |= {"width": grid.width, "height": grid.height, "resolution": grid.resolution, "origin": list(grid.origin)}
    if start:
        found |= {"start_xy": list(start), "goal_xy": list(goal)}
    assert found == {key: expected.get(key, value) for key, value in found.items()}, path
    for probe in expected.get("probes", []):
        cell = probe["col"], probe["image_row"]
        assert grid.to_world(cell) == pytest.approx(probe["world"], abs=1e-5)
        assert grid.to_cell(probe["world"]) == cell
        assert getattr(grid, probe["state"])[cell[::-1]]
    if "octile_length" in expected:
        route = sk.shortest_route(grid, expected["start_xy"], expected["goal_xy"])
        assert route.length == pytest.approx(expected["octile_length"])


@pytest.mark.parametrize("listing", ["expected.json", "movingai/expected.json"])
def test_counts_and_probes(real_maps, listing):
    for name, expected in json.loads((real_maps / listing).read_text()).items():
        check(real_maps / name, expected)


def test_quirks(real_maps):
    listings = list(real_maps.glob("quirks/*/expected.json"))
    assert listings
    for listing in listings:
        expected = json.loads(listing.read_text())
        check(listing.parent / expected["open"], expected)


def test_every_listed_length_is_matched(real_maps):
    for expected in json.loads((real_maps / "movingai/expected.json").read_text()).values():
        problems = load_problems(real_maps / expected["scen"])
        assert [problem.solve() for problem in problems] == pytest.approx([p.length for p in problems], abs=0.006)
        assert len(problems) == expected["problems"]

import dataclasses
import zipfile
from pathlib import Path
from random import Random

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import skittish as sk
from skittish.driving.records import Command, Mover
from skittish.formats import archive, traces

VERSION_1 = Path(__file__).with_name("trace-v1.npz")


def by_hand():
    """Two robots and two hazards for two ticks, with every field in use. It is what VERSION_1 holds."""
    route = np.array([[1, 0], [2, 0], [2, 1]], np.int32)
    beliefs = sk.Belief((2, 1), "chases", 0.5, 0.9, 3), sk.Belief((0, 1), "rôde", 1.0, 0.1)
    return sk.Trace(
        name="=étage </script>",
        navigator="by hand",
        seed=2**70,
        outcome="caught",
        grid=sk.Grid([[0, 0, 0, -1], [0, 0, 0, 40]], resolution=0.05, origin=(1, -2, 0.3), neighbours=4),
        goal=(2, 1),
        sight=3,
        mapped=False,
        collapses=(sk.Collapse(2, ((2, 1),)),),
        kinds=("chaser", "obstacle"),
        speeds=(0.5, 1.0),
        robots=np.array([[[0, 0], [1, 1]], [[1, 0], [1, 1]], [[2, 0], [0, 1]]], np.int32),
        hazards=np.array([[[2, 1], [0, 1]], [[2, 1], [0, 0]], [[-1, -1], [0, 1]]], np.int32),
        decisions=(
            (sk.Decision((1, 0), 0.25, "race", route, 0.0, beliefs, 0.125, 2**40), sk.Decision((1, 1))),
            (sk.Decision((2, 0), 0.1, "lure", route[1:], 0.7, beliefs[1:]), sk.Decision((0, 1), route=route * 10**6)),
        ),
        seconds=np.array([1e-6, 0.25]),
    )


def assert_same(loaded, trace):
    for field in dataclasses.fields(trace):
        np.testing.assert_equal(getattr(loaded, field.name), getattr(trace, field.name), field.name)


def test_every_field_of_a_decision_is_stored():
    assert {*traces.cells._DECISION.names, "route"} == set(sk.Decision._fields)
    assert traces.cells._BELIEF.names == sk.Belief._fields


def test_version_1_still_loads():
    assert_same(sk.load_trace(VERSION_1), by_hand())


@pytest.mark.parametrize("goal", [(0, 0), (11, 11)])  # a game of no ticks, and a real one
def test_write_then_read_is_the_identity(tmp_path, goal):
    scenario = sk.Scenario(sk.generate_map("warehouse", 12), (0, 0), goal, [sk.Opponent("wanderer", (11, 0))])
    for trace in (sk.run(scenario, "shortest"), by_hand()):
        sk.save_trace(trace, tmp_path / "game.trace", overwrite=True)
        assert_same(sk.load_trace(tmp_path / "game.trace", trace.grid), trace)


def test_a_long_route_at_every_tick_takes_little_room(tmp_path):
    route = np.random.default_rng(0).integers(-1, 2, (5000, 2)).cumsum(axis=0, dtype=np.int32)
    still = np.zeros((5001, 2, 2), np.int32)
    decisions = tuple((sk.Decision((0, 0), route=route[tick:]),) * 2 for tick in range(5000))
    trace = dataclasses.replace(by_hand(), robots=still, hazards=still, decisions=decisions, seconds=np.zeros(5000))
    sk.save_trace(trace, tmp_path / "long.npz")
    assert (tmp_path / "long.npz").stat().st_size < 50_000
    assert (sk.load_trace(tmp_path / "long.npz").decisions[4000][1].route == route[4000:]).all()


def test_the_wrong_map_is_refused_by_name():
    grid = by_hand().grid
    with pytest.raises(sk.SkittishError, match=r"different map: that has resolution 0.05, and this has 0.1"):
        sk.load_trace(VERSION_1, grid.replace(resolution=0.1))
    with pytest.raises(sk.SkittishError, match=r"different map: .*first at \(3, 0\)"):
        sk.load_trace(VERSION_1, grid.replace(np.zeros((2, 4))))


@pytest.mark.parametrize(
    ("kind", "version", "message"),
    [("trace", traces.VERSION + 1, "version 3.*upgrade"), ("policy", 1, "a skittish policy, not a trace")],
)
def test_other_kinds_and_newer_versions_are_refused(tmp_path, kind, version, message):
    archive.save_archive(tmp_path / "a.npz", kind, version, {}, {})
    with pytest.raises(sk.SkittishError, match=message):
        sk.load_trace(tmp_path / "a.npz")


def test_a_pickle_is_never_loaded(tmp_path):
    archive.save_archive(tmp_path / "a.npz", "trace", 1, {}, {})
    with zipfile.ZipFile(tmp_path / "a.npz", "a") as file, file.open("frame.npy", "w") as member:
        np.save(member, np.array([None]))
    with pytest.raises(sk.SkittishError, match="allow_pickle=False"):
        sk.load_trace(tmp_path / "a.npz")


def test_an_archive_that_expands_past_the_limit_is_refused(monkeypatch):
    monkeypatch.setattr(archive, "MAX_FILE_BYTES", 1000)
    with pytest.raises(sk.SkittishError, match="it expands to"):
        sk.load_trace(VERSION_1)


def test_positions_off_the_map_are_refused(tmp_path):
    sk.save_trace(dataclasses.replace(by_hand(), robots=by_hand().robots + 2), tmp_path / "a.npz")
    with pytest.raises(sk.SkittishError, match="off the map"):
        sk.load_trace(tmp_path / "a.npz")


@settings(max_examples=150)
@given(st.integers(0, 2**32).map(Random))
def test_a_mutated_file_gives_a_trace_or_our_error(tmp_path_factory, mutate, random):
    mutant = tmp_path_factory.getbasetemp() / "mutant.npz"
    with zipfile.ZipFile(VERSION_1) as good, zipfile.ZipFile(mutant, "w") as bad:
        victim = random.choice([*good.namelist(), None])
        for name in good.namelist():
            bad.writestr(name, mutate(good.read(name), random) if name == victim else good.read(name))
    if victim is None:
        mutant.write_bytes(mutate(VERSION_1.read_bytes(), random))
    try:
        outcome = sk.load_trace(mutant)
    except sk.SkittishError as error:
        outcome = str(error)
    assert isinstance(outcome, sk.Trace) or outcome.startswith(str(mutant))


def test_a_version_1_scenario_and_the_trace_that_was_made_of_it_still_open():
    game = sk.load_scenario(VERSION_1.with_name("scenario-v1.yaml"))
    assert game == sk.Scenario(
        sk.Grid(np.pad(np.ones((2, 2)), ((2, 2), (4, 8))), neighbours=4),
        (0, 0),
        (13, 5),
        [sk.Opponent("patroller", (9, 0), 0.5, [(9, 2)], 2)],
        obstacles=[sk.Obstacle((7, 5), [(2, 5)], 0.25)],
        collapses=[sk.Collapse(3, [(13, 0), (0, 4), (0, 5)])],
        teammates=[(0, 1)],
        radius=0.1,
        sight=20,
        mapped=False,
        hidden=True,
        limit=60,
        work_per_tick=10**6,
        name="everything",
    )
    trace = sk.load_trace(VERSION_1.with_name("played-v1.npz"), game.grid)
    assert (trace.outcome, trace.ticks, trace.collapses, trace.radius) == ("late", 60, game.collapses, 0)
    assert trace.path[:5] == [(0, 0), (0, 1), (0, 1), (0, 2), (0, 1)]


def test_a_played_trace_holds_a_long_route_once():
    trace = sk.run(sk.Scenario(sk.Grid(np.zeros((2, 301))), (0, 0), (300, 0)))
    routes = [decision.route for (decision,) in trace.decisions]
    assert [route[:, 0].tolist() for route in routes] == [list(range(x, 301)) for x in range(1, 301)]
    assert all(np.shares_memory(route, routes[0]) for route in routes[:250])


class Believer:
    """Fills in every field of a Command."""

    def __init__(self, *_, **__): ...

    def step(self, now, pose, opponents, scan):
        ahead = np.arange(round(10 * now), dtype=float)
        mover = Mover((1.0, 2.0), (now, 0.5), 0.3, 0.9, np.c_[ahead, -ahead], ahead / 3, ahead / 7, "é", 0.2)
        return Command(0.1, 0.0, now, np.c_[ahead, ahead], 0.5, f"mode {now}", (mover, mover._replace(id=7)))


def in_metres(**rules):
    movers = [sk.Actor("person"), sk.Actor("recorded", track=[(0.1, 4, 4), (0.2, 4, 3)])]
    rules = {"goal": (4, 1, 2), "teammates": [(1, 2)], "clutter": [((2, 2), (3, 3))], "limit": 0.3} | rules
    return sk.run(sk.DriveScenario(sk.Grid(np.zeros((5, 5))), (1, 1), movers=movers, **rules), Believer)


@pytest.mark.parametrize("rules", [{}, {"lidar": None, "goal": None}, {"goal": (1, 1)}])
def test_a_trace_in_metres_is_stored_whole(tmp_path, rules):
    sk.save_trace(trace := in_metres(**rules), tmp_path / "a.npz")
    assert_same(sk.load_trace(tmp_path / "a.npz"), trace)
    assert traces.metres._COMMAND.names == Command._fields


@pytest.mark.parametrize("damage", [{"radii": ()}, {"gaps": np.zeros(3)}, {"outcome": "drawn"}, {"lidar": None}])
def test_one_whose_parts_do_not_fit_is_refused(tmp_path, damage):
    sk.save_trace(dataclasses.replace(in_metres(), **damage), tmp_path / "a.npz")
    with pytest.raises(sk.SkittishError, match="do not fit together"):
        sk.load_trace(tmp_path / "a.npz")

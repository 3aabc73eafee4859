"""Scenario files with a chassis, and the recorded tracks that they may name."""

from random import Random

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import skittish as sk
from skittish.formats import tracks

FLOOR = "map: |\n  S.....\n  ......\n  .....G\n"
EVERYTHING = f"""{FLOOR}resolution: 2
chassis: {{radius: 0.3, Max Speed: 1, holonomic: yes}}
start: {{x: 1, y: 2, heading: 3}}
teammates: ["1, 4"]
lidar: {{beams: 90, lag: 0.1}}
tracker: false
movers:
  - {{kind: Person, count: 3, area: [[6, 0], [12, 6]], gives_way: true}}
  - {{kind: vehicle, at: [5, 5], speed: 2, radius: 0.5, waypoints: [[9, 5]]}}
  - {{kind: recorded, track: [[0, 3, 3], [1, 4, 3]]}}
clutter: [[[7, 2], [6, 1]]]
mapped: false
pose_noise: 0.01
period: 0.05
tolerance: 0.2
limit: 30
"""
TRACKS = [((0, 1.5, -2), (0.5, 2, -2)), ((0.5, 4, 4), (1, 5, 4))]


@pytest.fixture
def written(tmp_path):
    def write(text, name="game.yaml"):
        (tmp_path / name).write_bytes(text.encode())
        return tmp_path / name

    return write


def test_every_key(written):
    assert sk.load_scenario(written(EVERYTHING)) == sk.DriveScenario(
        sk.Grid(np.zeros((3, 6)), resolution=2),
        (1, 2, 3),
        (11, 1),
        [
            sk.Actor("person", count=3, area=((6, 0), (12, 6)), gives_way=True),
            sk.Actor("vehicle", (5, 5), 2, 0.5, waypoints=[(9, 5)]),
            sk.Actor("recorded", track=[(0, 3, 3), (1, 4, 3)]),
        ],
        chassis=sk.Chassis(0.3, 1, holonomic=True),
        lidar=sk.Lidar(90, lag=0.1),
        tracker=None,
        clutter=[((6, 1), (7, 2))],
        teammates=[(1, 4)],
        mapped=False,
        pose_noise=0.01,
        period=0.05,
        tolerance=0.2,
        limit=30,
        name="game",
    )


@pytest.mark.parametrize("chassis", ["", "{}", "true"])
def test_a_chassis_is_all_that_a_game_in_cells_lacks(written, chassis):
    game = sk.load_scenario(
        written(f"{FLOOR}chassis: {chassis}\nunits: metres\nopponents: [{{kind: guard, at: [3, 1]}}]")
    )
    assert game == sk.DriveScenario(game.grid, (0.5, 2.5), (5.5, 0.5), [sk.Actor("guard", (3, 1))], name="game")


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        ("movers: []", "line 5: `movers` belongs to a game in metres"),
        ("chassis: {raduis: 1}", "line 5: unknown key 'raduis'; did you mean 'radius'"),
        ("chassis: {radius: -1}", "line 5, chassis: radius must be"),
        ("chassis:\nlidar: {beams: many}", "line 6, lidar.beams: expected a whole number"),
        ("chassis:\ntracker: {dropout: 10}", "line 6, tracker: the tracker's dropout must be"),
        ("chassis:\nstart: [0.1, 1]", r"line 6, start: .*the nearest place that fits is \(0.3, 1\) m"),
        ("chassis:\ngoal: [1, 1, 1, 1]", r"line 6, goal: expected a position \[x, y\] or \[x, y, heading\]"),
        ("chassis:\nunits: cells", "line 6, units: expected 'metres'"),
        ("chassis:\nmovers:\n- {kind: person}\n- {kind: chaser, at: [9, 1]}", "line 8, movers: mover 2 .*off the map"),
        ("chassis:\nmovers: [{kind: person, file: a.csv}]", "line 6, movers: tracks from a file are given as"),
        ("chassis:\nmovers: [{kind: recorded, file: a.csv}]", "line 6, movers: .*a.csv: No such file"),
    ],
)
def test_a_fault_is_blamed_on_its_line(written, lines, message):
    with pytest.raises(sk.SkittishError, match=f"game.yaml: {message}"):
        sk.load_scenario(written(FLOOR + lines))


@settings(max_examples=60)
@given(st.integers(0, 2**32).map(Random))
def test_a_mutated_file_gives_a_scenario_or_our_error(tmp_path_factory, mutate, random):
    mutant = tmp_path_factory.getbasetemp() / "mutant.yaml"
    mutant.write_bytes(mutate(EVERYTHING.replace("resolution: 2", "").encode(), random))
    try:
        outcome = sk.load_scenario(mutant)
    except sk.SkittishError as error:
        outcome = str(error)
    assert not isinstance(outcome, str) or outcome.startswith(str(mutant))


@pytest.mark.parametrize(
    ("text", "frame_rate"),
    [
        ("time,id,x,y\n7,a,1.5,-2\n7.5,a,2,-2\n7.5,b,4,4\n8,b,5,4\n", None),
        (
            "\ufeffHall\r\n\r\nY (m);X (m);Note;Person;T (s)\r\n-2;2;;1;0,5\r\n-2;1,5;;1;0\r\n4;4;;2;0,5\r\n4;5;;2;1",
            None,
        ),
        (",frame_id,track_id,x,y\n0,10,1,1.5,-2\n1,20,1,2,-2\n2,20,2,4,4\n3,30,2,5,4\n", 20),
        ("780\t1.0\t1.5\t-2\n790\t1\t2\t-2\n790\t2.0\t4\t4\n800\t2.0\t5\t4\n", 20),
        ("# frame  id  x  y\n  0  1  1.5  -2\n  1  1  2  -2\n# a break\n  1  2  4  4\n  2  2  5  4\n", 2),
    ],
)
def test_tracks_as_people_save_them(written, text, frame_rate):
    assert [tuple(each.track) for each in sk.load_tracks(written(text, "a.csv"), frame_rate=frame_rate)] == TRACKS


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("0 1 2 3\n1 1 2 4", "it counts frames, so give its frame_rate"),
        ("0,1,2\n1,2,3", "expected the headings"),
        ("id,x,y\n1,2,3", "no column headed time"),
        ("t,x,y\n", "no rows"),
        ("t,x,y\n0,1,2\n1,nan,2", "line 3: x must be a number, not 'nan'"),
        ("t,x,y\n0,1,2\n#N/A,1,2", "line 3: time must be a number"),
        ('t,x,y\n0,"1,200",2', "line 2: x must be a number"),
        ("t,x,y\n0,1,2\n1,1,5,2,5", "line 3: expected 3 values, not 5"),
        ("t,x,y\n0,1,2\n0,3,4", "line 3: a mover is in two places"),
        ("t,x,y\n0,1,2", "no track has two rows"),
    ],
)
def test_tracks_that_could_be_misread_are_refused(written, text, message):
    with pytest.raises(sk.SkittishError, match=f"a.csv: .*{message}"):
        sk.load_tracks(written(text, "a.csv"))


@pytest.mark.parametrize(("limit", "size"), [("MAX_ROWS", 4), ("MAX_MOVERS", 2)])
def test_a_recording_past_a_limit_is_refused(written, monkeypatch, limit, size):
    path = written("t,id,x,y\n0,1,1,1\n1,1,2,1\n1,2,3,1\n3,2,5,2", "a.csv")
    monkeypatch.setattr(tracks, limit, size)
    assert len(sk.load_tracks(path)) == 2
    monkeypatch.setattr(tracks, limit, size - 1)
    with pytest.raises(sk.SkittishError, match="over the limit"):
        sk.load_tracks(path)


def test_a_slip_in_an_id_is_not_dropped_in_silence(written):
    with pytest.warns(sk.SkittishWarning, match="left out 1 of its 2 ids"):
        assert len(sk.load_tracks(written("t,id,x,y\n0,bob,1,1\n1,bob.,2,1\n2,Bob,3,1", "a.csv"))[0].track) == 2


def test_a_scenario_joins_a_recording_part_way(written):
    written("t,id,x,y\n0,1,1,1\n1,1,2,1\n1,2,3,1\n3,2,5,2", "a.csv")
    game = sk.load_scenario(written(FLOOR + "chassis:\nmovers: [{kind: recorded, file: a.csv, skip: 2, radius: 0.3}]"))
    assert sk.DriveSimulator(game).actors[["at", "radius"]].tolist() == [(4 + 1.5j, 0.3)]


def test_skip_counts_seconds_in_a_table_of_frames(written):
    [mover] = sk.load_tracks(written("10 1 0 0\n50 1 4 0", "a.txt"), frame_rate=10, skip=1)
    assert mover.track == [(-1, 0, 0), (3, 4, 0)]

import json
import subprocess
import sys
import threading

import numpy as np
import pytest
from markdown_it import MarkdownIt
from scipy.stats import binomtest

import skittish as sk
from skittish.experiments.sweeps.document import load_plan
from skittish.experiments.sweeps.folder import Folder
from skittish.experiments.sweeps.identity import Identity
from skittish.experiments.sweeps.packing import pack, unpack
from skittish.experiments.sweeps.plan import Record, record
from skittish.experiments.sweeps.scores import paired_interval, score, wilson_interval
from skittish.experiments.sweeps.tables import to_latex, to_markdown

SMALL = {"scenarios": ["rooms"], "navigators": ["shortest", "costmap"], "seeds": 3}
NAVIGATOR = """
WAYS = {"up", "down", "left"}
PICK = 0

def pick(options):
    return options[PICK] if "up" in {"up", "down"} and WAYS else None

class Mine:
    def __init__(self, grid, goal, seed, K=1):
        super().__init__()
        self.grid = grid

    def step(self, position, opponents):
        return pick(self.grid.options(position))
"""
CACHING = """
import functools

@functools.cache
def fibonacci(n):
    return n if n < 2 else fibonacci(n - 1) + fibonacci(n - 2)

@functools.singledispatch
def double(n):
    return 2 * n

double.register(list, lambda each: sum(map(double, each)))

class Mine:
    @functools.cached_property
    def answer(self):
        return fibonacci(40)

    @functools.lru_cache(3)
    def twice(self, n):
        return double([n])
"""


def identity(plan):
    return Identity().of(plan)


def plan_of(folder, text):
    (folder / "sweep.yaml").write_bytes(text.encode())
    return load_plan(folder / "sweep.yaml")


def test_lists_multiply_and_lists_within_them_mix(tmp_path):
    plan = plan_of(
        tmp_path,
        "scenarios: [{map: [rooms, maze], speeds: [0.5, 1], kinds: [[guard, still]], opponents: 9}, lure, lure]\n"
        "navigators: [shortest, {name: costmap, weight: [10, 20], decay: 2}]\nseeds: [7, 3]",
    )
    assert len(plan) == 6 * 2 * 3
    assert [player.label for player in plan.players][1:] == ["costmap weight=10 decay=2", "costmap weight=20 decay=2"]
    assert [games.label for games in plan.games][3:] == [
        "maze opponents=9 kinds=guard/still speeds=1",
        "lure",
        "lure #2",
    ]
    assert {(each.kind, each.speed) for each in plan.games[0].scenario(7).opponents} == {("guard", 0.5), ("still", 0.5)}


def test_every_navigator_meets_the_same_games():
    plan = load_plan(SMALL)
    games = [run.games.scenario(run.seed) for run in map(plan.run, range(len(plan)))]
    assert games[0::2] == games[1::2]
    assert games[0] != games[2]


def test_settings_change_a_scenario_and_fit_a_map(tmp_path):
    (tmp_path / "hall.txt").write_text("........\n" * 8)
    plan = plan_of(
        tmp_path,
        "scenarios: [{scenario: lure, speeds: 0.25, sight: 4}, {map: hall.txt, cell_size: 2}]\nnavigators: shortest",
    )
    lure, hall = (games.scenario(0) for games in plan.games)
    assert (lure.opponents[0].speed, lure.sight, lure.start) == (0.25, 4, sk.example("lure").start)
    assert (hall.grid.width, len(hall.opponents)) == (4, 1)


def test_a_radius_gives_bodies(tmp_path):
    (tmp_path / "hall.txt").write_text("............\n" * 12)
    plan = plan_of(tmp_path, "scenarios: {map: hall.txt, radius: 1, opponent_radius: 0.5}\nnavigators: shortest")
    assert plan.games[0].scenario(0).reach == 1.5


def test_settings_in_metres_change_only_what_they_name(tmp_path):
    (tmp_path / "hall.txt").write_text("........\n.S....G.\n........\n........\n")
    plan = plan_of(
        tmp_path,
        "scenarios:\n- {scenario: lobby, Chassis: {Max-Speed: [0.5, 2]}, tracker: {lag: 0.2}, limit: 1.5, label: L}\n"
        "- {map: hall.txt, resolution: 0.5, chassis: {radius: 0.1}, lidar: [yes, no], opponents: 0}\n"
        "controllers: [MPPI, {name: skittish, sight: 3}]",
    )
    assert [games.label for games in plan.games][:2] == ["L chassis.max_speed=0.5", "L chassis.max_speed=2"]
    _, fast, seeing, blind = (games.scenario(0) for games in plan.games)
    assert fast.chassis == sk.example("lobby").chassis._replace(max_speed=2)
    assert (fast.tracker, fast.limit) == (sk.Tracker(lag=0.2), 1.5)
    assert (seeing.lidar, blind.lidar, blind.start[:2], blind.goal) == (sk.Lidar(), None, (0.75, 1.25), (3.25, 1.25))


def test_a_marked_start_and_goal_are_the_trip(tmp_path):
    (tmp_path / "hall.txt").write_text("..S.....\n......G.\n")
    games = plan_of(tmp_path, "scenarios: hall.txt\nnavigators: shortest").games[0]
    assert {(game.start, game.goal) for game in map(games.scenario, range(5))} == {((2, 0), (6, 1))}


def test_a_file_as_people_type_it_is_the_same_sweep(tmp_path):
    clean = "scenarios: [{map: rooms, kinds: guard}]\nnavigators: [{name: safe-region, radius: 2}]\nseeds: 100"
    typed = "\ufeffScenarios:\r\n  Map: Rooms \r\n  Kinds: GUARD\r\n\r\n"
    typed += "NAVIGATORS:\r\n- Safe_Region: {Radius: 2}\r\nSeeds: 1e2"
    assert identity(plan_of(tmp_path, typed)) == identity(plan_of(tmp_path, clean))


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"seed": 3}, "unknown key 'seed'; did you mean 'seeds'"),
        ({"seeds": 0}, "seeds.*at least 1"),
        ({"seeds": [1, 2, 1]}, "seed 1 is listed twice"),
        ({"scenarios": []}, "scenarios"),
        ({"scenarios": ["room"]}, "did you mean 'rooms'"),
        ({"scenarios": ["absent.yaml"]}, "absent.yaml: No such file"),
        ({"scenarios": [{"map": "rooms", "speed": 1}]}, "did you mean 'speeds'"),
        ({"scenarios": [{"map": "rooms", "kinds": [["chaser"] * 30 + ["chasr"]]}]}, "did you mean 'chaser'"),
        ({"scenarios": [{"map": "rooms", "speeds": [[1] * 30 + [-1]]}]}, "speed"),
        ({"scenarios": [{"scenario": "lure", "size": 9}]}, "`size` does not apply"),
        ({"navigators": ["costmop"]}, "did you mean 'costmap'"),
        ({"scenarios": ["lure", "lobby"]}, "in cells and in metres cannot be pooled"),
        ({"scenarios": [{"scenario": "lobby", "sight": 3}]}, "`sight` does not apply to a game in metres"),
        ({"scenarios": [{"map": "rooms", "lidar": True}]}, "a map with a `chassis` is played in metres"),
        ({"scenarios": [{"scenario": "lobby", "lidar": {"nosie": 1}}]}, "did you mean 'noise'"),
        ({"scenarios": [{"scenario": "lobby", "lidar": {"noise": []}}]}, "`noise` lists no values"),
        ({"navigators": ["mppi"]}, "unknown navigator 'mppi'"),
        ({"timeout": 0}, "timeout.*greater than 0"),
        ({"navigators": [{"name": "costmap", "weight": []}]}, "lists no values"),
        ({"navigators": [{"name": "costmap", "seed": 1}]}, "`seed` cannot be set here"),
        ({"navigators": [{"name": "costmap", "weight": [1] * 101, "decay": [1] * 100}]}, "10,100 combinations"),
        ({"navigators": [3]}, "expected a name"),
        ({"learners": ["sarsa"]}, "either `navigators` or `learners`"),
    ],
)
def test_a_fault_is_named_before_anything_is_written(tmp_path, change, cause):
    (tmp_path / "sweep.yaml").write_text(json.dumps(SMALL | change, indent=1))
    for source, place in ((tmp_path / "sweep.yaml", "sweep.yaml: "), (SMALL | change, "the sweep")):
        with pytest.raises(sk.SkittishError, match=f"{place}.*{cause}"):
            sk.sweep(source, tmp_path / "out")
    assert not (tmp_path / "out").exists()


def test_a_bad_setting_is_named_before_anything_is_written(tmp_path):
    (tmp_path / "sweep.yaml").write_text("scenarios: lure\nnavigators:\n- shortest\n- {name: costmap, wieght: 1}")
    with pytest.raises(sk.SkittishError, match=r"sweep\.yaml: line 4, navigators: .*did you mean 'weight'"):
        sk.sweep(tmp_path / "sweep.yaml", tmp_path / "out", jobs=1)
    assert not (tmp_path / "out").exists()


def test_a_files_code_counts_toward_identity_but_not_its_place_or_comments(tmp_path):
    def identity_with(name, code):
        (folder := tmp_path / name).mkdir()
        (folder / "mine.py").write_text(code)
        return identity(plan_of(folder, "scenarios: rooms\nnavigators: {name: 'mine.py:Mine', K: 2}"))

    first = identity_with("first", NAVIGATOR)
    assert identity_with("moved", f"# a comment\n{NAVIGATOR}") == first
    assert identity_with("edited", NAVIGATOR.replace("PICK = 0", "PICK = -1")) != first


@pytest.mark.parametrize(
    "importing",
    [
        "import kit.deep.tactics",
        "from kit import front",
        "def later():\n    from kit.deep import tactics",
        "import importlib\ndef later():\n    importlib.import_module('kit.front')",
    ],
)
@pytest.mark.parametrize("home", ["file", "module", "script"])
def test_whatever_a_navigator_imports_counts_toward_identity(tmp_path, monkeypatch, importing, home):
    if home == "script" and importing.startswith("import"):
        importing = "from kit.deep import tactics as later"
    code = f"later = front = None\n{importing}\ndef mine(grid, goal, seed):\n    return later, front"
    files = {"mine": code, "kit/__init__": "", "kit/front": "from .deep import tactics", "kit/deep/tactics": "K = 1"}
    (tmp_path / "kit/deep").mkdir(parents=True)
    monkeypatch.syspath_prepend(tmp_path)

    def identity_with(**edited):
        for name, text in (files | edited).items():
            (tmp_path / f"{name}.py").write_text(text)
        exec(code, script := {"__name__": "__main__"})
        given = {"file": f"{tmp_path}/mine.py:mine", "module": "mine:mine", "script": script["mine"]}[home]
        return identity(load_plan({"scenarios": "lure", "navigators": given}))

    try:
        first = identity_with()
        assert identity_with(**{"kit/deep/tactics": "K = 1  # a comment", "kit/unused": "K = 3"}) == first
        assert identity_with(**{"kit/deep/tactics": "K = 2"}) != first
    finally:
        for name in ("mine", "kit", "kit.front", "kit.deep", "kit.deep.tactics"):
            sys.modules.pop(name, None)


def test_the_state_of_an_object_counts_toward_identity():
    class Policy:
        def __init__(self, weights):
            self.weights, self.rng = weights, np.random.default_rng()

    def identity_with(policy):
        return identity(load_plan({"scenarios": "lure", "navigators": lambda grid, goal, seed: policy}))

    assert identity_with(Policy(np.ones(3))) == identity_with(Policy(np.ones(3))) != identity_with(Policy(np.zeros(3)))


def test_a_maps_frame_counts_toward_identity():
    grid = sk.Grid(np.zeros((9, 9)))
    grids = grid, grid.replace(resolution=2), grid.replace(neighbours=4), grid.replace(origin=(1, 0, 0))
    assert len({each["digest"] for each in identity(load_plan(SMALL | {"scenarios": grids}))["scenarios"]}) == 4


def test_weights_that_a_file_loads_count_toward_identity(tmp_path):
    def identity_with(name, weights):
        (folder := tmp_path / name).mkdir()
        np.save(folder / "mine.npy", weights)
        (folder / "mine.py").write_text("import numpy\nW = numpy.load(__file__[:-2] + 'npy')\nmine = lambda grid: W")
        return identity(plan_of(folder, "scenarios: lure\nnavigators: mine.py:mine"))

    assert identity_with("a", [1, 2]) == identity_with("b", [1, 2]) != identity_with("c", [1, 3])


def test_caches_travel_to_workers(tmp_path):
    (tmp_path / "mine.py").write_text(CACHING)
    mine = unpack(pack(plan_of(tmp_path, "scenarios: lure\nnavigators: mine.py:Mine").players[0])).base()
    assert (mine.answer, mine.twice(4), mine.twice.cache_info().maxsize) == (102334155, 8, 3)


def test_a_class_from_a_script_has_one_identity_in_every_process_until_it_is_edited():
    def program(code):
        return (
            f"{code}\nfrom skittish.experiments.sweeps import document, identity\n"
            "answer = identity.Identity().of(document.load_plan({'scenarios': 'lure', 'navigators': Mine}))"
        )

    def identity_here(code):
        exec(program(code), script := {"__name__": "__main__"})
        return script["answer"]

    elsewhere = subprocess.check_output([sys.executable, "-c", program(NAVIGATOR) + ";print(answer)"], text=True)
    assert f"{identity_here(NAVIGATOR)}\n" == elsewhere
    assert identity_here(NAVIGATOR.replace("PICK = 0", "PICK = -1")) != identity_here(NAVIGATOR)


def test_a_navigator_that_cannot_travel_is_refused_before_anything_is_written(tmp_path):
    lock = threading.Lock()
    with pytest.raises(sk.SkittishError, match="cannot be sent to workers"):
        sk.sweep(SMALL | {"navigators": lambda grid, goal, seed: lock}, tmp_path / "out")
    assert not (tmp_path / "out").exists()


def claim(folder, **change):
    return Folder(folder, load_plan(SMALL | change)).open()


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"seeds": 4}, "the seeds differ"),
        ({"navigators": ["costmap", "shortest"]}, "the navigators differ"),
        ({"navigators": ["shortest", {"name": "costmap", "decay": 2}]}, "'costmap decay=2' is new or has changed"),
        ({"scenarios": [sk.Grid(np.zeros((9, 9)))]}, "'map' is new or has changed"),
    ],
)
def test_another_sweeps_folder_is_refused(tmp_path, change, cause):
    with claim(tmp_path):
        pass
    with pytest.raises(sk.SkittishError, match=f"different sweep: {cause}"), claim(tmp_path, **change):
        pass


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("runs.csv", "mine", "already holds runs.csv"),
        ("manifest.json", "[]", "not the manifest"),
        ("summary.tex", "mine", "already holds summary.tex"),
        ("manifest.json", '{"format": "skittish sweep", "version": 3}', "format version 3"),
        ("manifest.json", '{"format": "skittish sweep", "version": 2, "scenarios": 1}', "damaged"),
    ],
)
def test_files_that_are_not_ours_are_left_alone(tmp_path, name, text, cause):
    (tmp_path / name).write_text(text)
    with pytest.raises(sk.SkittishError, match=cause), claim(tmp_path):
        pass
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [(name, text)]


def test_a_folder_in_use_is_refused(tmp_path):
    with claim(tmp_path), pytest.raises(sk.SkittishError, match="another process"), claim(tmp_path):
        pass


def test_another_release_may_read_a_folder_but_not_add_to_it(tmp_path):
    with claim(tmp_path):
        manifest = json.loads((tmp_path / "manifest.json").read_text())
    (tmp_path / "manifest.json").write_text(json.dumps(manifest | {"versions": {"skittish": "0.0"}}))
    with pytest.raises(sk.SkittishError, match=r"made by skittish 0\.0"):
        sk.sweep(SMALL, tmp_path)
    with claim(tmp_path) as journal:
        assert len(journal) == 0


def test_labels_are_for_display_and_can_be_changed(tmp_path):
    def plan(**label):
        costmap = {"name": "costmap", "weight": [1, 2], "decay": 2} | label
        return load_plan({"scenarios": {"scenario": "lure", "limit": 9} | label, "navigators": costmap})

    with Folder(tmp_path, plan()).open():
        labelled = plan(label="A*")
    assert [each.label for each in (*labelled.games, *labelled.players)] == ["A*", "A* weight=1", "A* weight=2"]
    assert not Folder(tmp_path, labelled).is_new


def test_the_journal_knows_what_is_missing(tmp_path):
    with claim(tmp_path, seeds=4501) as journal:
        journal.add(Record(row, "won") for row in range(9000) if row not in (0, 4095, 4096))
    with claim(tmp_path, seeds=4501) as journal:
        assert list(journal.missing(9001)) == [0, 4095, 4096, 9000]


def test_damage_to_a_journal_is_named_or_harmless(tmp_path):
    records = [Record(row, "won", 7, 0.5, 1.5, b"abcdefg") for row in range(6)]
    folder, file = Folder(tmp_path, load_plan(SMALL)), tmp_path / "journal.sqlite"
    with folder.open() as journal:
        journal.add(records)
    sound, refusals = file.read_bytes(), []
    for at in np.flatnonzero(np.frombuffer(sound, np.uint8))[::3]:
        file.write_bytes(sound[:at] + bytes([sound[at] ^ (0x81 if at % 2 else 0x02)]) + sound[at + 1 :])
        try:
            with folder.open() as journal:
                assert set(journal) <= set(records)  # a row that is missing is played again
        except sk.SkittishError as error:
            refusals.append(str(error))
    assert len(refusals) > 80
    assert all("journal.sqlite is damaged" in message for message in refusals)


def test_labels_stay_text_in_markdown_and_latex():
    label = "*a*|b_ <i>&amp; [c](d) `e` \\input{f} 5% $g$ ~h~ #1 --\nhttp://i"
    plan = load_plan(
        {
            "scenarios": [{"scenario": "lure", "label": label}, "rooms"],
            "navigators": {"shortest": {"label": label}},
            "seeds": 1,
        }
    )
    scores = score(plan, [Record(0, "won", 5), Record(1, "late", 9)])
    cells = [
        token
        for token in MarkdownIt().enable(["table", "strikethrough"]).parse(to_markdown(plan, scores))
        if token.type == "inline"
    ]
    assert len(cells) == 4 * 7
    for cell in cells[7:9]:
        assert [(part.type, part.content) for part in cell.children] == [("text", label.replace("\n", " "))]
    assert (
        r"{*a*\textbar{}b\_ \textless{}i\textgreater{}\&amp; [c](d) \textasciigrave{}e\textasciigrave{} "
        r"\textbackslash{}input\{f\} 5\% \$g\$ \textasciitilde{}h\textasciitilde{} \#1 -{}- http://i} & "
        r"50.0 (9.5, 90.5) &  & 5.0 &  &  \\"
    ) in to_latex(plan, scores)


@pytest.mark.parametrize(("wins", "runs"), [(0, 10), (7, 10), (10, 10), (431, 600)])
def test_the_win_interval_is_wilsons(wins, runs):
    assert wilson_interval(wins, runs) == pytest.approx(tuple(binomtest(wins, runs).proportion_ci(method="wilson")))


def test_the_paired_interval_covers_the_truth():
    draws = np.random.default_rng(0).multinomial(80, [0.2, 0.1, 0.7], size=4000)
    intervals = np.array([paired_interval(gained, lost, 80) for gained, lost, _ in draws])
    assert 0.94 < np.mean((intervals[:, 0] < 0.1) & (intervals[:, 1] > 0.1)) < 0.97


def test_the_paired_interval_by_hand():
    """With one more of each sort, the shares are 0.3 and 0.1 of 100: 0.2 +- 1.96 sqrt((0.4 - 0.04) / 100)."""
    assert paired_interval(29, 9, 98) == pytest.approx((0.2 - 0.1176, 0.2 + 0.1176), abs=1e-4)


def test_scores_pair_runs_game_by_game():
    results = [("won", 10), ("won", 14), ("caught", 3), ("won", 30), ("error", None), ("late", 99)]
    first, second, *_ = score(load_plan(SMALL), [Record(row, *result) for row, result in enumerate(results)])
    assert (first.won, first.caught, first.errors, first.ticks, first.difference) == (1, 1, 1, 10, None)
    assert (second.won, second.late, second.ticks, second.ticks_difference) == (2, 1, 22, 4)
    assert second.difference == pytest.approx(1 / 3)


def test_latency_is_pooled_over_decisions():
    plan = load_plan(SMALL | {"navigators": "shortest", "seeds": 40})
    traces = [plan.run(row).play() for row in range(len(plan))]
    for i, trace in enumerate(traces):
        trace.seconds[:] = np.random.default_rng(i).lognormal(-8, 1, trace.ticks)
    total, pooled = score(plan, map(record, range(40), traces))[0], 1e3 * np.concatenate([t.seconds for t in traces])
    assert total.mean_ms == pytest.approx(pooled.mean(), rel=1e-3)
    assert total.p99_ms == pytest.approx(np.quantile(pooled, 0.99, method="inverted_cdf"), rel=0.05)
    assert record(0, traces[0]).p99_ms == pytest.approx(1e3 * traces[0].seconds.max(), rel=1e-3)  # of under 100

import json

import pytest
from click.testing import CliRunner

import skittish as sk
from skittish.cli import main


@pytest.fixture
def learn(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "yard.txt").write_text("S..#.\n.#.#.\n..G#.\n")
    return lambda *arguments: CliRunner().invoke(main, ["learn", "yard.txt", *arguments])


def test_json_and_files(learn, tmp_path):
    answer = json.loads(learn("--runs", "3", "--seed", "5", "--out", "p.npz", "--plot", "p.png", "--json").stdout)
    assert (answer["method"], answer["arrived"], answer["ticks"]) == ("boredom", True, 4)
    assert [run["seed"] for run in answer["runs"]] == [5, 6, 7]
    assert [list(cell) for cell in sk.load_policy("p.npz").route.cells] == answer["path"]
    assert (tmp_path / "p.png").read_bytes().startswith(b"\x89PNG")


def test_of_several_runs_the_shortest_route_is_kept(learn):
    answer = json.loads(learn("--method", "sarsa", "--episodes", "6", "--runs", "20", "--json").stdout)
    lengths = {run["length"] for run in answer["runs"]}
    assert len(lengths) > 1
    assert answer["length"] == min(lengths - {None})


def test_it_says_whether_the_route_arrives(learn):
    assert "arrives in 4 moves" in learn("--method", "q-learning").stdout
    assert "does not arrive: walls" in learn("--goal", "4,0").stdout


@pytest.mark.parametrize(
    "arguments",
    [("--gamma", "nan"), ("--episodes", "-3"), ("--method", "dqn"), ("--out", "yard.txt", "--force"), ("--plot", "p")],
)
def test_bad_input(learn, arguments):
    result = learn(*arguments)
    assert (result.exit_code, result.stdout) == (2, "")

import csv
import json
from pathlib import Path

import pytest
from click.testing import CliRunner

from skittish.cli import main
from skittish.experiments.papers.danger import random_walk


def test_the_random_walk_baseline():
    assert random_walk(100) == pytest.approx((186.8688, 18.43), abs=0.005)


@pytest.mark.parametrize(("paper", "figures"), [("danger", range(1, 10)), ("boredom", range(4, 12))])
def test_reproduce(paper, figures, tmp_path):
    command = ["reproduce", paper, "--out", str(tmp_path), "--runs", "2", "--json"]
    page, *others = map(Path, json.loads(CliRunner().invoke(main, command).stdout)["files"])
    assert {page, *others} == set(tmp_path.iterdir())
    assert {f"{paper}-fig{number}.png" for number in figures} <= {file.name for file in others}
    text = page.read_text(encoding="utf-8")
    for file in others:
        assert f"({file.name})" in text
        if file.suffix == ".csv":
            assert len(list(csv.reader(file.read_text(encoding="utf-8").splitlines()))) > 2

    again = CliRunner().invoke(main, command)
    assert again.exit_code == 2
    assert "already exists" in again.stderr

import csv
import json
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner

from skittish.cli import main
from skittish.experiments.papers.danger import random_walk
from skittish.experiments.papers.estimates import Estimate, geometric_mean_of, mean_of


def test_the_random_walk_baseline():
    assert random_walk(100) == pytest.approx((186.8688, 18.43), abs=0.005)


def test_intervals_over_scenes():
    values = np.random.default_rng(0).normal(5, 2, 100)
    reach = 1.96 * values.std() / 10
    assert mean_of(values) == pytest.approx((values.mean(), values.mean() - reach, values.mean() + reach), abs=0.03)
    assert geometric_mean_of([1, 100]) == pytest.approx((10, 1, 100))
    assert [Estimate(3, 2, 4).exceeds(bound) for bound in (1, 3, 5)] == [True, None, False]


@pytest.mark.parametrize(("paper", "figures"), [("danger", range(1, 10)), ("boredom", range(4, 12))])
def test_reproduce(paper, figures, tmp_path):
    command = ["reproduce", paper, "--out", str(tmp_path), "--runs", "2", "--json"]
    page, *others = map(Path, json.loads(CliRunner().invoke(main, command).stdout)["files"])
    assert {page, *others} == set(tmp_path.iterdir())
    assert {f"{paper}-fig{number}.png" for number in figures} <= {file.name for file in others}
    text = page.read_text(encoding="utf-8")
    if paper == "danger":  # a trend is told as the figure draws it: from no danger to the most
        rows = list(csv.DictReader((tmp_path / "danger-fig5.csv").read_text(encoding="utf-8").splitlines()))
        calm, hurried = (
            Estimate(*(float(rows[i][f"mean_moves{end}"]) for end in ("", "_low", "_high"))) for i in (22, 32)
        )
        assert (rows[22]["danger"], rows[32]["danger"]) == ("0.0", "1.0")
        assert f"Moves go from {calm:.0f} to {hurried:.0f}" in text
    for file in others:
        assert f"({file.name})" in text
        if file.suffix == ".csv":
            assert len(list(csv.reader(file.read_text(encoding="utf-8").splitlines()))) > 2

    again = CliRunner().invoke(main, command)
    assert again.exit_code == 2
    assert "already exists" in again.stderr

import numpy as np
import pytest

import skittish as sk
from skittish.formats.examples import EXAMPLES


@pytest.mark.parametrize("name", EXAMPLES)
def test_each_example_is_won(name):
    outcomes = [sk.run(sk.example(name), seed=seed).outcome for seed in range(3)]
    assert outcomes[0] == "won"
    assert outcomes.count("won") >= (2 if name == "maze" else 3)  # about one maze game in ten is lost


@pytest.mark.parametrize("navigator", ["shortest", "costmap"])
def test_standard_methods_lose_the_default_one(navigator):
    assert sk.run(sk.example(), navigator).outcome != "won"


def test_in_the_lobby_the_hunter_is_picked_out_and_catches_the_baseline():
    ours, theirs = (sk.run(sk.example("lobby"), navigator) for navigator in ("skittish", "mppi"))
    suspected = np.zeros(len(ours.kinds))
    for places, (command,) in zip(ours.hazards, ours.decisions, strict=False):
        for mover in command.movers:
            suspected[np.hypot(*(places - mover.at).T).argmin()] += mover.hostility
    assert ours.kinds[suspected.argmax()] == "chaser"
    assert theirs.outcome == "caught"
    assert theirs.kinds[np.hypot(*(theirs.hazards[-1] - theirs.path[-1]).T).argmin()] == "chaser"


def test_a_misspelt_name():
    with pytest.raises(sk.SkittishError, match="did you mean 'patrol'"):
        sk.example("petrol")

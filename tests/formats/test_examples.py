import pytest

import skittish as sk
from skittish.formats.examples import EXAMPLES


@pytest.mark.parametrize("name", sorted(EXAMPLES.keys() - {"lobby"}))
def test_each_example_is_won(name):
    assert [sk.run(sk.example(name), seed=seed).outcome for seed in range(3)] == ["won"] * 3


@pytest.mark.parametrize("navigator", ["shortest", "costmap"])
def test_standard_methods_lose_the_default_one(navigator):
    assert sk.run(sk.example(), navigator).outcome != "won"


def test_a_misspelt_name():
    with pytest.raises(sk.SkittishError, match="did you mean 'patrol'"):
        sk.example("petrol")

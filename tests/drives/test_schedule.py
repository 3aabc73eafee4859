import pytest

import skittish as sk


@pytest.mark.parametrize(
    ("danger", "expected"),
    [(0, (0.01, 0.6, 300, 0.5)), (0.5, (0.050003, 0.774664, 55, 0.223656)), (1, (0.250031, 0.99, 10, 0.100044))],
)
def test_reference_values(danger, expected):
    assert sk.schedule(danger) == pytest.approx(expected, abs=1e-6)


def test_each_setting_can_follow_the_danger_alone():
    assert sk.schedule(1, ["episodes"], "table-2-set-1") == (0.07, 0.7, 10, 0.4)
    assert sk.schedule(0, "gamma", "table-2-set-2") == (0.19, 0.6, 73, 0.2)
    assert sk.schedule(1, ()) == (0.1, 0.7, 100, 0.5)


@pytest.mark.parametrize("arguments", [(-0.1,), (1.1,), (float("nan"),), (0, ["lambda"]), (0, (), "table-3")])
def test_bad_input(arguments):
    with pytest.raises(sk.SkittishError):
        sk.schedule(*arguments)

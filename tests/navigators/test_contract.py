"""What every navigator promises."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import skittish as sk
from skittish.navigators.registry import NAVIGATORS

every = pytest.mark.parametrize("name", list(NAVIGATORS))


def is_legal(free, here, there, neighbours):
    (x, y), (to_x, to_y) = here, there
    reach = max(abs(to_x - x), abs(to_y - y)) if neighbours == 8 else abs(to_x - x) + abs(to_y - y)
    inside = 0 <= to_x < free.shape[1] and 0 <= to_y < free.shape[0]
    return reach <= 1 and inside and free[to_y, to_x] and free[y, to_x] and free[to_y, x]


@every
@settings(max_examples=60)
@given(
    width=st.sampled_from([1, 2, 5, 11, 90]),
    height=st.sampled_from([1, 3, 8, 80]),
    walls=st.sampled_from([0, 0.2, 0.5, 1]),
    neighbours=st.sampled_from([4, 8]),
    sight=st.sampled_from([None, 2]),
    seed=st.integers(0, 10_000),
)
def test_no_illegal_move_whatever_happens(name, width, height, walls, neighbours, sight, seed):
    """Opponents jump about and stand in walls, doors open and shut, the goal changes and the robot is moved by hand."""
    rng = np.random.default_rng(seed)
    cells = rng.choice([1, -1, 0], (height, width), p=[0.8 * walls, 0.2 * walls, 1 - walls])
    cells[rng.integers(height), rng.integers(width)] = 0
    free = cells == 0

    def somewhere():
        return tuple(rng.choice(np.argwhere(free))[::-1].tolist())

    def nearby(count):
        return np.clip(position + rng.integers(-4, 5, (count, 2)), 0, (width - 1, height - 1))

    extra = {"sight": sight} if sight else {}
    navigator = sk.make_navigator(name, sk.Grid(cells, neighbours=neighbours), somewhere(), seed=seed, **extra)
    position = somewhere()
    for _ in range(10):
        event = rng.integers(8)
        if event == 0:
            navigator.goal = somewhere() if rng.random() < 0.6 else None
        elif event == 1:
            position = somewhere()
        elif event == 2 and (door := tuple(nearby(1)[0].tolist())) != position:
            free[door[::-1]] ^= True
            navigator.observe(**{"free" if free[door[::-1]] else "blocked": [door]})
        decision = navigator.step(position, nearby(rng.integers(4)), nearby(rng.integers(2)))
        assert is_legal(free, position, decision.cell, neighbours)
        assert [type(part) for part in (decision.cell, *decision.cell)] == [tuple, int, int]
        assert 0 <= decision.danger <= 1
        assert decision.arrival is None or 0 <= decision.arrival <= 1
        assert decision.route[:1].tolist() in ([], [list(decision.cell)])
        position = decision.cell


@every
def test_it_crosses_an_empty_room_and_repeats_itself(name):
    game = sk.Scenario(sk.Grid(np.zeros((9, 12))), (0, 0), (11, 8), [sk.Opponent("wanderer", (0, 8), 0.25)])
    first, second = (sk.run(game, name, seed=3) for _ in range(2))
    assert first.outcome == "won"
    assert first.path == second.path


@every
@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda navigator: navigator.step((3, 0)), r"position \(3, 0\) is off the map"),
        (lambda navigator: navigator.step((1, 0)), "inside a wall"),
        (lambda navigator: navigator.step((0.5, 0)), "two whole numbers"),
        (lambda navigator: navigator.step((0, 0), [(0, -1)]), "opponent .* off the map"),
        (lambda navigator: navigator.step((0, 0), (2, 1)), "opponent must be two whole numbers"),
        (lambda navigator: navigator.observe(blocked=np.array([[0, 7]])), "blocked cell .* off the map"),
        (lambda navigator: setattr(navigator, "goal", (1, 0)), "goal .* inside a wall"),
    ],
)
def test_bad_input_gets_a_clear_error(drawn, name, call, message):
    with pytest.raises(sk.SkittishError, match=message):
        call(sk.make_navigator(name, drawn(".#.", "..."), (2, 0)))


def test_a_navigator_in_a_file_plugs_in_and_edits_are_noticed(tmp_path, drawn):
    file, game = tmp_path / "mine.py", sk.Scenario(drawn("...."), (0, 0), (3, 0), limit=5)
    source = (
        "class Mine:\n def __init__(self, grid, goal, seed): pass\n def step(self, at, opponents): return at[0] + %d, 0"
    )
    for stride, outcome in ((0, "late"), (1, "won")):
        file.write_text(source % stride)
        assert sk.run(game, f"{file}:Mine").outcome == outcome


@pytest.mark.parametrize(
    ("name", "extra", "message"),
    [
        ("costmp", {}, "did you mean 'costmap'"),
        (sk.BaseNavigator, {}, "decide"),
        (object(), {}, "not an instance"),
        ("nowhere.py:Mine", {}, "no file nowhere.py"),
        ("no_such_module:Mine", {}, "no_such_module"),
        ("skittish", {"dedline": 1}, "dedline"),
        ("skittish", {"deadline": -1}, "deadline must be"),
        ("skittish", {"without": ["sheild"]}, "did you mean 'shield'"),
    ],
)
def test_a_navigator_that_cannot_be_built_says_why(drawn, name, extra, message):
    with pytest.raises(sk.SkittishError, match=message):
        sk.make_navigator(name, drawn(".."), (1, 0), **extra)

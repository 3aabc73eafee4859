from dataclasses import replace

import numpy as np
import pytest
from PIL import Image, ImageSequence
from PIL.ImageColor import getrgb

import skittish as sk
from skittish.views import film, style

SUFFIXES = [".html", ".gif", ".png"]


def middle_of(image, colour):
    near = np.abs(np.asarray(image.convert("RGB"), int)[film.CAPTION :] - getrgb(colour)).max(axis=2) < 12
    return np.median(np.argwhere(near), axis=0)[::-1]


def test_a_gif_shows_the_robot_on_its_cell_at_every_tick(play, tmp_path):
    sk.save_replay(play(), tmp_path / "game.gif")
    with Image.open(tmp_path / "game.gif") as gif:
        places = [(middle_of(frame, style.ROBOT) - (film.MARGIN, 0)) // 36 for frame in ImageSequence.Iterator(gif)]
    assert np.array_equal(places, [(x, 1) for x in range(20)])


def test_a_long_gif_skips_ticks_but_not_the_last(play, tmp_path, monkeypatch):
    monkeypatch.setattr(film, "MOST_FRAMES", 4)
    sk.save_replay(play(), tmp_path / "game.gif")
    with Image.open(tmp_path / "game.gif") as gif:
        assert gif.n_frames == 5
        gif.seek(4)
        assert (middle_of(gif, style.ROBOT)[0] - film.MARGIN) // 36 == 19


def test_side_by_side_a_finished_game_waits_for_the_other(play, tmp_path):
    sk.save_replay([play(limit=3), play()], tmp_path / "both.gif")
    with Image.open(tmp_path / "both.gif") as gif:
        assert gif.n_frames == 20
        gif.seek(19)
        halves = [gif.crop((left, 0, left + gif.width // 2, gif.height)) for left in (0, gif.width // 2)]
    assert [(middle_of(half, style.ROBOT)[0] - film.MARGIN) // 24 for half in halves] == [3, 19]


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_only_a_replay_of_the_same_game_is_replaced_unasked(play, tmp_path, suffix):
    path = tmp_path / "new folder" / f"game{suffix}"
    sk.save_replay(play(limit=2), path)
    sk.save_replay(play(limit=2), path)
    first, other = path.read_bytes(), play(limit=2, start=(1, 1))
    with pytest.raises(sk.SkittishError, match="already exists"):
        sk.save_replay(other, path)
    assert path.read_bytes() == first
    sk.save_replay(other, path, overwrite=True)
    assert path.read_bytes() != first


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_a_game_of_no_ticks(play, tmp_path, suffix):
    sk.save_replay(play(goal=(0, 1)), tmp_path / f"game{suffix}")
    assert (tmp_path / f"game{suffix}").stat().st_size > 1000


def test_bad_arguments_write_nothing(play, tmp_path):
    trace = play()
    for traces, name, message in [
        (trace, "game.mp4", r"game\.mp4: end the name of a replay in \.html"),
        ([trace, play(grid=sk.Grid(np.zeros((8, 20))))], "game.html", "same map"),
        ([trace] * 5, "game.html", "at most 4"),
        ([], "game.html", "takes a Trace"),
        ("game.npz", "game.html", "takes a Trace"),
    ]:
        with pytest.raises(sk.SkittishError, match=message):
            sk.save_replay(traces, tmp_path / name)
    assert not list(tmp_path.iterdir())


def test_5000_restless_ticks_on_a_512_map_take_under_5_mb(play, tmp_path):
    """Harder to compress than a real game: noise for a map, and a new random plan of 300 cells at every tick."""
    rng = np.random.default_rng(0)

    def walks(length, count):
        return (256 + rng.integers(-1, 2, (length, count, 2)).cumsum(axis=0)).clip(0, 511).astype(np.int32)

    hazards = walks(5001, 8)
    decisions = tuple(
        (sk.Decision((0, 0), rng.random(), "lure", route, rng.random(), beliefs, rng.random()),)
        for route, cells in zip(walks(300, 5000).swapaxes(0, 1), hazards.tolist(), strict=False)
        for beliefs in [tuple(sk.Belief(cell, "chaser", rng.random(), rng.random()) for cell in cells)]
    )
    players = {"robots": walks(5001, 1), "hazards": hazards, "kinds": ("chaser",) * 8, "speeds": (1.0,) * 8}
    trace = replace(play(), grid=sk.Grid(rng.random((512, 512)) < 0.1), sight=10, decisions=decisions, **players)
    sk.save_replay(trace, tmp_path / "long.html")
    assert (tmp_path / "long.html").stat().st_size < 5_000_000


def test_a_replay_of_another_seed_is_not_replaced(play, tmp_path):
    sk.save_replay(trace := play(), tmp_path / "game.png")
    with pytest.raises(sk.SkittishError, match="already exists"):
        sk.save_replay(replace(trace, seed=trace.seed + 1), tmp_path / "game.png")

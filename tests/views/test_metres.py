"""Games in metres, in every view but the page."""

import math
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image
from PIL.ImageColor import getrgb

import skittish as sk
from skittish.views import story, style
from skittish.views.footage import footage_of, to_places
from skittish.views.raster import to_rgb
from skittish.views.scene import action_box, drive_scene, last_scene, scenes
from skittish.views.terminal import to_text


def colour_at(image, x, y):
    """In a picture of the whole floor, at 50 pixels to a metre."""
    return tuple(image[int((7 - y) * 50), int((x + 5) * 50)].tolist())


def picture(trace, tick):
    return to_rgb(next(scenes(footage_of(trace), [tick])), 500)


@pytest.mark.parametrize("turned", [False, True])
def test_a_picture_has_bodies_to_scale_the_scan_and_the_forecasts(drive, turned):
    image = np.rot90(picture(drive(turned), 0), turned)
    passer_by = np.argwhere((image == getrgb(style.OBSTACLE)).all(axis=2)[100:]) + np.array((100.5, 0.5))
    assert passer_by.mean(axis=0) / 50 == pytest.approx((7 - 3.6, 5 - 2), abs=0.01)
    assert math.sqrt(len(passer_by) / math.pi) / 50 == pytest.approx(0.5, abs=0.02)
    assert colour_at(image, -4.12, 5) == getrgb(style.ROBOT)
    assert colour_at(image, -3.88, 5) == getrgb(style.FLOOR)  # its nose
    assert colour_at(image, -3, 6.25) == getrgb(style.WALL)  # clutter
    assert colour_at(image, -2.4, 6.8) == getrgb(style.FLOOR) != colour_at(image, -4.5, 6.8)  # and its shadow
    (red, _, blue), (grey_red, _, grey_blue) = colour_at(image, 2, 6.5), colour_at(image, -2, 4.6)
    assert red - blue > 100 > 0 > grey_red - grey_blue  # the hunter's forecast, and the other's


@pytest.mark.parametrize("turned", [False, True])
def test_a_scan_ends_at_the_traces_echoes(drive, turned):
    trace = drive(turned, lidar=sk.Lidar(beams=7, field_of_view=3.0))
    ends = footage_of(trace).scan(9, 0).outline()[:-1][np.isfinite(trace.scans[9, 0])]
    assert len(ends) > 3
    assert ends == pytest.approx(to_places(trace.grid, trace.echoes(9)))


def test_a_simulator_is_drawn_as_its_trace_is(drive):
    movers = [sk.Actor("still", (-2, 3.6), radius=0.5), sk.Actor("chaser", (2, 5.7), 0.0, 0.3)]
    game = sk.DriveScenario((trace := drive(True)).grid, (-4, 5), (4, 5), movers, clutter=trace.clutter)
    world, bare = sk.DriveSimulator(game), {"route": (), "trails": (), "wakes": (), "scan": None, "beliefs": None}
    recorded = next(scenes(footage_of(trace), [0]))._replace(**bare)
    assert (to_rgb(drive_scene(game, world.robots, world.actors)) == to_rgb(recorded)).all()


def test_fog_lifts_as_far_as_the_lidar_reaches(drive):
    seen = last_scene(drive(mapped=False, lidar=sk.Lidar(range=1.0), limit=0.1)).seen
    assert seen.sum() * 0.1**2 == pytest.approx(math.pi * 1.1**2, rel=0.1)


def test_the_terminal(drive):
    assert to_text(last_scene(drive(start=(-3.8, 4.5), goal=(3.9, 4.5))), 22, 8, ascii_only=True).splitlines() == [
        "+--------------------+",
        "|   &&               |",
        "|              X     |",
        "|  S**************@  |",
        "|      O  ::         |",
        "+--------------------+",
    ]


def test_the_story(drive):
    trace = drive()
    assert story.setting(trace) == "10 x 4 m, radius 0.2 m, lidar to 8 m, 1 still mover, 1 chaser at 0 m/s, seed 0"
    assert f"it reached the goal in {trace.duration} s" in story.tell(trace)
    assert "0.20 m from the chaser" in story.tell(trace)
    assert "was caught by the chaser" in story.tell(drive(start=(1, 5.5)))
    assert story.headline(footage_of(drive(start=(-3.5, 3.7)))).startswith("collided after")
    assert "it hit a wall" in story.tell(drive(start=(-1, 3.5)))


def test_a_film_lasts_as_long_as_the_longer_drive(drive, tmp_path):
    sk.save_replay([drive(limit=1, period=0.05), drive(limit=0.5, period=0.25)], tmp_path / "both.gif")
    with Image.open(tmp_path / "both.gif") as gif:
        assert (gif.n_frames, gif.info["duration"]) == (11, 100)


@pytest.mark.parametrize("suffix", [".html", ".gif", ".png"])
def test_a_drive_of_no_ticks(drive, tmp_path, suffix):
    sk.save_replay(drive(goal=(-4, 5), mapped=False), tmp_path / f"game{suffix}")
    assert (tmp_path / f"game{suffix}").stat().st_size > 1000


def test_metres_and_cells_do_not_go_side_by_side(drive, play, tmp_path):
    with pytest.raises(sk.SkittishError, match="in metres cannot go beside"):
        sk.save_replay([drive(), play(grid=drive().grid)], tmp_path / "both.html")


@pytest.mark.parametrize("turned", [False, True])
def test_a_figure_is_in_the_maps_frame(drive, turned):
    gaps, dangers, plan = sk.plot_trace(trace := drive(turned)).axes
    path = plan.lines[2]
    assert (path.get_transform() - plan.transData).transform(path.get_xydata()) == pytest.approx(np.array(trace.path))
    assert (*plan.get_xlim(), *plan.get_ylim()) == pytest.approx((-5, 5, 3, 7))
    assert gaps.lines[0].get_ydata().min() == pytest.approx(trace.closest)
    assert dangers.lines[0].get_xydata()[20] == pytest.approx((2.0, 0.2))


@pytest.mark.parametrize(("side", "metres"), [(400, (40, 40)), (401, (17, 10))])
def test_a_large_map_is_cut_down_to_the_action(drive, side, metres):
    trace = replace(drive(), grid=sk.Grid(np.zeros((side, side)), resolution=0.1, origin=(-5, 3, 0)))
    left, top, right, bottom = action_box([footage_of(trace)])
    assert ((right - left) / 10, (bottom - top) / 10) == pytest.approx(metres, abs=0.11)


@pytest.mark.parametrize("suffix", [".html", ".gif"])
def test_a_controllers_wild_numbers_do_not_stop_a_replay(drive, tmp_path, suffix):
    trace = drive(limit=0.1)
    ((command,),) = trace.decisions
    mover = command.movers[0]._replace(hostility=1)
    movers = [mover._replace(**{name: np.multiply(getattr(mover, name), math.nan)}) for name in mover._fields[:6]]
    wild = command._replace(path=np.array([(0, 0), (1e9, 1e9)]), danger=math.nan, movers=movers)
    sk.save_replay(replace(trace, decisions=((wild,),)), tmp_path / f"game{suffix}")
    assert 1000 < (tmp_path / f"game{suffix}").stat().st_size < 100_000

"""The replay page, in a real browser."""

import base64
import io
import re
import shutil
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image
from PIL.ImageColor import getrgb

import skittish as sk
from skittish.views import style

sync_api = pytest.importorskip("playwright.sync_api")
expect = sync_api.expect

QUIET = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
SIX = [sk.Opponent("still", (x, y)) for x in (9, 10, 11) for y in (0, 2)]  # on both sides of the robot's way


@pytest.fixture(scope="module")
def browser():
    if (chromium := shutil.which("chromium") or shutil.which("chromium-browser")) is None:
        pytest.skip("chromium is not on the PATH")
    with sync_api.sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=QUIET)


@pytest.fixture
def page(browser):
    """A page that is offline, and fails the test if a script does or if it asks for anything but its own file."""
    page, trouble = browser.new_page(offline=True, viewport={"width": 1100, "height": 700}), []
    page.on("pageerror", lambda error: trouble.append(error))
    page.on("console", lambda message: trouble.append(message.text))
    page.on("request", lambda request: request.url.startswith("file:") or trouble.append(request.url))
    yield page
    page.close()
    assert not trouble


@pytest.fixture
def watch(page, tmp_path):
    def watch(traces, fragment="#0"):
        sk.save_replay(traces, tmp_path / "replay.html")
        page.goto((tmp_path / "replay.html").as_uri() + fragment)
        page.wait_for_selector("section")

    return watch


def canvas(page, selector=".stage canvas"):
    """What the first such canvas shows on white, as an array [y, x, RGB]."""
    page.evaluate("() => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))")
    address = page.locator(selector).first.evaluate("(canvas) => canvas.toDataURL()")
    image = Image.open(io.BytesIO(base64.b64decode(address.split(",")[1])))
    return np.asarray(Image.alpha_composite(Image.new("RGBA", image.size, "white"), image), int)[..., :3]


def board(page, across=20, down=8):
    """The colour in the middle of each of so many squares of the map, as an array [y, x, RGB]."""
    pixels = canvas(page)
    height, width, _ = pixels.shape
    scale = min((width - 14) / across, (height - 14) / down)  # inside the margins
    rows, columns = (
        ((np.arange(n) + 0.5 - n / 2) * scale + side / 2).astype(int) for n, side in ((down, height), (across, width))
    )
    return pixels[np.ix_(rows, columns)]


def cells_in(colour, colours):
    return {(x, y) for y, x in np.argwhere(np.abs(colours - getrgb(colour)).max(axis=2) < 6).tolist()}


def test_it_shows_the_map_and_the_decision_of_a_tick(page, watch, play):
    watch(play(collapses=[sk.Collapse(7, [(0, 7)]), sk.Collapse(8, [(1, 7)])]), "#7")
    colours = board(page)
    assert cells_in(style.ROBOT, colours) == {(7, 1)}
    assert cells_in(style.OPPONENT, colours) == {(10, 6)}
    assert cells_in(style.PLAN, colours) == {(x, 1) for x in range(8, 19)}  # the goal's glow tints the last
    assert cells_in(style.WALL, colours) == {(x, 4) for x in range(4, 16)} | {(0, 7)}
    expect(page.locator(".status")).to_have_text("race")
    expect(page.locator(".gauge b")).to_have_text(["35%", "10%", "75%"])
    expect(page.locator(".belief")).to_have_text("believed: lurker, speed 0.25 (trust 50%)")
    page.get_by_label("plan").uncheck()
    assert not cells_in(style.PLAN, board(page))


def test_a_goal_among_several_vanishes_once_reached(page, watch, play):
    watch(replace(play(), goal=None, goals=((5, 1), (12, 1), (19, 1))), "#7")
    assert {(x // 10, y // 10) for x, y in cells_in(style.GOAL, board(page, 200, 80))} == {(12, 1), (19, 1)}


def test_plans_that_share_their_ends_are_told_apart(page, watch, play):
    plans = [[(1, 2), (2, 2), (3, 2)], [(5, 7), (6, 7), (2, 2), (3, 2)], [], [(9, 3)], [(8, 3), (9, 3)], [(9, 3)]]
    trace = play(limit=len(plans), opponents=[])
    watch(replace(trace, decisions=tuple((sk.Decision((0, 0), route=plan),) for plan in plans)))
    for plan in plans:
        assert cells_in(style.PLAN, board(page)) == set(plan)
        page.keyboard.press("ArrowRight")


def test_fog_lifts_where_the_robot_has_looked(page, watch, play):
    trace = play(sight=3, opponents=[])
    watch(trace, "#9")
    page.get_by_label("trail").uncheck()
    page.get_by_label("plan").uncheck()
    lit = {(x, y) for y, x in np.argwhere(board(page).min(axis=2) > 215).tolist()}
    looked = {(x, y) for cell in trace.path[:10] for x, y in sk.look(trace.grid, cell, 3).free.tolist()}
    assert lit == looked - {(9, 1)}


def test_keys_buttons_and_scrubbing(page, watch, play):
    watch(play())
    tick = page.locator("#now")
    for key, expected in [
        ("ArrowRight", 1),
        ("Shift+ArrowRight", 11),
        ("ArrowLeft", 10),
        ("End", 19),
        ("ArrowRight", 19),
    ]:
        page.keyboard.press(key)
        expect(tick).to_have_text(str(expected))
    expect(page.locator(".status")).to_have_text("reached the goal in 19 ticks")
    timeline = page.locator("#timeline").bounding_box()
    page.mouse.click(timeline["x"] + timeline["width"] * 6 / 19, timeline["y"] + 10)
    expect(tick).to_have_text("6")
    page.get_by_label("Back one tick").click()
    expect(tick).to_have_text("5")
    page.keyboard.press("ArrowDown")
    expect(page.locator("#speed")).to_have_value("4")
    page.keyboard.press("Space")
    expect(tick).not_to_have_text("5")
    page.get_by_label("Pause").click()
    expect(page.locator("#play")).to_have_attribute("aria-label", "Play")
    before = board(page)
    page.wait_for_timeout(300)
    assert (board(page) == before).all()
    for key in "+t":
        page.keyboard.press(key)
        assert (board(page) != before).any()
        before = board(page)


def test_two_games_play_through_side_by_side(page, watch, play):
    watch([play(limit=2), play(obstacles=[sk.Obstacle((4, 1))])], fragment="")
    expect(page.locator(".status")).to_have_text(["out of time after 2 ticks", "caught after 4 ticks"])
    left, right = (section.bounding_box() for section in page.locator("section").all())
    assert left["y"] == right["y"]
    assert left["x"] + left["width"] <= right["x"]


def test_everything_is_in_view_and_apart_on_laptops_and_phones(page, watch, play):
    tall = sk.Grid(np.zeros((40, 20)))
    watch([play(grid=tall, opponents=SIX), play(grid=tall)])
    for width, height in [(1366, 620), (360, 640), (740, 320)]:
        page.set_viewport_size({"width": width, "height": height})
        assert cells_in(style.ROBOT, canvas(page))
        parts = page.locator("header, .stage canvas, aside:visible, #timeline, #controls button:visible, #speed")
        boxes = np.array(
            parts.evaluate_all(
                "(all) => all.map((e) => e.getBoundingClientRect()).map((b) => [b.left, b.top, b.right, b.bottom])"
            )
        )
        assert (boxes >= 0).all()
        assert (boxes[:, 2:] <= (width, height)).all()
        begins_before_end = (boxes[:, None, :2] + 0.5 < boxes[:, 2:]).all(axis=2)
        assert (begins_before_end & begins_before_end.T).sum() == len(boxes)  # each overlaps only itself
        assert page.locator(".stage").first.bounding_box()["height"] > 100


def test_the_address_the_theme_and_the_colour_of_a_mode_are_kept(page, watch, play):
    watch(trace := play())
    page.locator("#speed").focus()
    page.locator("#speed").select_option("30")
    page.keyboard.press("Space")
    expect(page.locator("#now")).not_to_have_text("0")
    for key in ("Home", "Shift+ArrowRight", "t"):
        page.keyboard.press(key)
    expect(page).to_have_url(re.compile("#10$"))
    page.reload()
    expect(page.locator("#now")).to_have_text("10")
    expect(page.locator("html")).to_have_class("dark")
    racing = page.locator(".status").get_attribute("style")
    page.goto("about:blank")
    watch(replace(trace, decisions=tuple((turn[0]._replace(mode="race"),) for turn in trace.decisions)))
    expect(page.locator(".status")).to_have_attribute("style", racing)


def test_each_robot_of_a_team_has_its_own_colour_and_danger(page, watch, play):
    trace = play(opponents=[], limit=3)
    trace = replace(trace, robots=np.hstack([trace.robots, trace.robots + np.array((0, 5))]))
    turn = (sk.Decision((0, 0), 0.0, "search"), sk.Decision((0, 0), 1.0, "evade"))
    watch(replace(trace, decisions=(turn,) * 3), "#2")
    colours = board(page, 200, 80)
    assert [np.median(list(cells_in(style.TEAM[i], colours)), axis=0)[1] // 10 for i in (0, 1)] == [1, 6]
    (calm_red, _, calm_blue), (red, _, blue) = colours[15, 32], colours[65, 32]  # just ahead of each
    assert calm_red - calm_blue < 10 < red - blue
    expect(page.locator(".team b")).to_have_text(["0%", "100%"])
    page.locator(".team button").last.click()
    expect(page.locator(".status")).to_have_text("evade")


def test_dragging_pans_a_zoomed_map(page, watch, play):
    watch(play(), "#10")
    page.keyboard.press("+")
    before = canvas(page)
    page.mouse.move(400, 250)
    page.mouse.down()
    page.mouse.move(460, 250)
    page.mouse.up()
    places = [np.mean(list(cells_in(style.ROBOT, each)), axis=0) for each in (before, canvas(page))]
    assert places[1] - places[0] == pytest.approx((60, 0), abs=1)


def test_labels_keep_off_the_robot_and_every_belief_can_be_read(page, watch, play):
    watch(play(opponents=SIX), "#10")
    robot = cells_in(style.ROBOT, canvas(page))
    expect(page.locator(".belief")).to_have_text(["believed: lurker, speed 0.25 (trust 50%)"] * 6)
    page.locator(".belief").last.scroll_into_view_if_needed()
    expect(page.locator(".belief").last).to_be_in_viewport(ratio=0.9)
    labelled = canvas(page)
    page.get_by_label("belief").uncheck()
    assert (canvas(page) != labelled).any()
    assert cells_in(style.ROBOT, canvas(page)) == robot


def test_the_key_and_the_timeline_say_why_a_game_was_lost(page, watch, play):
    watch(play(opponents=[sk.Opponent("still", (8, 2))], obstacles=[sk.Obstacle((16, 1))]))
    names = "robot, goal, opponent, obstacle, danger, boredom, close call, lost, trail, plan, belief"
    expect(page.locator("#key > :visible")).to_have_text(names.split(", "))
    lane = canvas(page, "#timeline canvas")
    marks = np.array(list(cells_in("#1b2230", lane[: len(lane) * 2 // 3])))
    assert set(np.rint(marks[:, 0] / lane.shape[1] * 16)) == {7}
    assert np.rint(np.abs(np.diff(lane[-2], axis=0)).sum(axis=1).argmax() / lane.shape[1] * 16) == 5  # lure to race
    for tick in ("7", "16"):
        page.keyboard.press("n")
        expect(page.locator("#now")).to_have_text(tick)


def test_the_header_holds_only_what_is_true_of_every_game(page, watch, play):
    watch([play(name="one", limit=1), play(name="two", limit=1, opponents=[], sight=3)])
    expect(page.locator("header > :is(h1, p)")).to_have_text(["one · two", "20 x 8 cells, seed 0"])
    expect(page.locator(".setting")).to_have_text(["one, 1 still opponent", "two, sight 3"])


def test_a_drive_shows_bodies_to_scale_the_scan_the_forecasts_and_the_plan(page, watch, drive):
    def at(x, y):
        return colours[int((7 - y) * 50), int((x + 5) * 50)]

    watch(drive(), "#0.3")
    expect(page.locator("#now")).to_have_text("0.3")
    expect(page.locator(".belief")).to_have_text(["seen as 90% hostile, 1.0 m/s", "seen as 0% hostile, 1.0 m/s"])
    colours = board(page, 500, 200)
    passer_by = np.array([cell for cell in cells_in(style.OBSTACLE, colours) if cell[1] > 100]) / 50
    assert (*passer_by.min(axis=0), *passer_by.max(axis=0)) == pytest.approx((2.5, 2.9, 3.5, 3.9), abs=0.05)
    assert at(-2.4, 6.8)[0] - at(-4.5, 6.8)[0] > 10  # the clutter's shadow, and the scan
    assert at(2.1, 6.85)[0] - at(2.1, 6.85)[2] > 15  # the hunter's forecast
    assert {x // 50 for x, _ in cells_in(style.PLAN, colours[99:101, 100:400])} == set(range(6))  # all along the plan
    page.get_by_label("scan").uncheck()
    colours = board(page, 500, 200)
    assert (at(-2.4, 6.8) == at(-4.5, 6.8)).all()


def test_users_words_stay_text(page, watch, play):
    words = "</script><b>$title &amp; 'é' \"<!--"
    trace = play(name=words, limit=1)
    odd = sk.Decision((1, 1), danger=float("nan"), mode=words, beliefs=(sk.Belief((10, 6), words, 1, 1),))
    watch(replace(trace, navigator=words, kinds=(words,), decisions=((odd,),)))
    for selector in ("h1", "header p", ".navigator", ".status", ".truth", ".belief"):
        expect(page.locator(selector)).to_contain_text(words)
    assert page.title().startswith(words)


def test_a_trace_plays_inside_a_notebook(page, play):
    page.set_content(play(goal=(0, 1))._repr_html_())
    expect(page.frame_locator("iframe").locator(".status")).to_have_text("reached the goal in 0 ticks")

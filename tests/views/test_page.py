"""The replay page, in a real browser."""

import io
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


def board(page):
    """The colour near the middle of each cell of the 20x8 map, as an array [y, x, RGB]."""
    page.evaluate("() => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))")
    pixels = np.asarray(Image.open(io.BytesIO(page.locator(".stage canvas").screenshot())).convert("RGB"), int)
    height, width, _ = pixels.shape
    scale = min((width - 14) / 20, (height - 14) / 8)  # inside the margins
    rows, columns = (
        ((np.arange(n) + 0.5 - n / 2) * scale + side / 2).astype(int) for n, side in ((8, height), (20, width))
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
    page.set_viewport_size({"width": 360, "height": 640})
    overflowing = (
        "() => [...document.querySelectorAll('html, aside, footer')].some((e) => e.scrollWidth > e.clientWidth)"
    )
    assert not page.evaluate(overflowing)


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

"""Drawing: frames, text, replays and figures, and how soon `skittish run` answers."""

import shutil
import statistics
import tempfile
from dataclasses import replace
from functools import partial
from pathlib import Path

import gymnasium
import minigrid  # noqa: F401 (registers its environments)
import numpy as np
from playwright.sync_api import CDPSession, sync_playwright

import skittish as sk
from benchmarks.timing import best_time, duration, print_table, ratio
from skittish.views import raster, style, terminal
from skittish.views.footage import AnyTrace
from skittish.views.scene import Scene, last_scene

QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]

# Drags the slider to a new tick for each frame, and notes the milliseconds from one frame to the next.
SCRUB = """async () => {
  const slider = document.getElementById("scrub"), gaps = [];
  for (let i = 0, last = await new Promise(requestAnimationFrame); i < 120; i++) {
    slider.value = (i * 1237) % slider.max;
    slider.dispatchEvent(new Event("input"));
    const now = await new Promise(requestAnimationFrame);
    gaps.push(now - last);
    last = now;
  }
  return gaps;
}"""


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder, games = Path(name), _games()
        _frames()
        _replays(games, folder)
        _scrubbing(games, folder)
        _figures(folder)


def _games() -> dict[str, AnyTrace]:
    def game(kind: str, **rules: object) -> sk.Scenario:
        grid = sk.generate_map(kind, 512, seed=1)
        free = [(x, y) for y, x in np.argwhere(grid.free).tolist()]
        opponents = [sk.Opponent("wanderer", cell) for cell in free[len(free) // 2 :: len(free) // 15]]
        return sk.Scenario(grid, free[0], free[-1], opponents, **rules)

    return {
        "the default example": sk.run(sk.example()),
        "the lobby, in metres": sk.run(sk.example("lobby")),
        "512x512 maze, a trip": sk.run(game("maze")),
        "512x512 rooms, a search": sk.run(replace(game("rooms", sight=8, mapped=False, limit=5000), goal=None)),
    }


def _frames() -> None:
    peer = gymnasium.make("MiniGrid-Dynamic-Obstacles-16x16-v0", render_mode="rgb_array")
    peer.reset(seed=0)
    grid = sk.generate_map("scatter", 16)
    free = [(x, y) for y, x in np.argwhere(grid.free).tolist()]
    scene = Scene(grid, free[:1], free[-1], obstacles=free[10::20][:8])
    pairs = {
        "512x512 pixels": (partial(raster.to_rgb, scene), peer.render),
        "text": (partial(terminal.to_text, scene), peer.unwrapped.pprint_grid),
    }
    times = {name: [best_time(call) for call in calls] for name, calls in pairs.items()}
    rows = [(name, duration(ours), duration(theirs), ratio(theirs, ours)) for name, (ours, theirs) in times.items()]
    print_table("A frame of a 16x16 map with eight obstacles", ("", "skittish", "MiniGrid", "speed-up"), rows)


def _replays(games: dict[str, AnyTrace], folder: Path) -> None:
    rows = []
    for i, (name, trace) in enumerate(games.items()):
        row = [name, trace.ticks, duration(best_time(lambda trace=trace: terminal.to_text(last_scene(trace)), 2))]
        for suffix in ("html", "png", "gif"):
            path = folder / f"{i}.{suffix}"
            seconds = best_time(partial(sk.save_replay, trace, path), repeats=1)
            row.append(f"{duration(seconds)}, {path.stat().st_size / 1000:,.0f} kB")
        rows.append(row)
    print_table("Replays", ("game", "ticks", "text", "page", "PNG", "GIF"), rows)


def _scrubbing(games: dict[str, AnyTrace], folder: Path) -> None:
    if (chromium := shutil.which("chromium")) is None:
        print("\nScrubbing is not measured: chromium is not on the PATH")
        return
    rows = []
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=chromium, args=QUIET).new_page()
        tools = page.context.new_cdp_session(page)
        tools.send("Performance.enable")
        for i, name in enumerate(games):
            page.goto((folder / f"{i}.html").as_uri())
            page.wait_for_selector("section")
            began = _cpu_seconds(tools)
            gaps = page.evaluate(SCRUB)
            spent = _cpu_seconds(tools) - began
            rows.append((name, f"{1000 / statistics.mean(gaps):.0f}", duration(spent / len(gaps))))
    print_table("Scrubbing in Chromium with no GPU", ("game", "frames a second (at most 60)", "CPU a frame"), rows)


def _cpu_seconds(tools: CDPSession) -> float:
    metrics = tools.send("Performance.getMetrics")["metrics"]
    return next(metric["value"] for metric in metrics if metric["name"] == "ProcessTime")


def _figures(folder: Path) -> None:
    def blank() -> None:
        style.save_figure(style.new_figure(2, 2, panel=(5.2, 4.2))[0], folder / "blank.png", True)

    rows, floor = [], best_time(blank, 2)
    for side in (16, 256):
        result = sk.learn(
            sk.Grid(np.zeros((side, side))), (0, 0), (side - 1, side - 1), method="q-learning", episodes=200
        )
        seconds = best_time(lambda each=result: style.save_figure(sk.plot_learning(each), folder / "plot.png", True), 2)
        rows.append((f"{side}x{side}", duration(seconds), ratio(seconds, floor)))
    print_table("Four panels of a learning result, as PNG", ("map", "time", "against four empty panels"), rows)

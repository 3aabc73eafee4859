"""Opening maps beside Pillow and NumPy, fitting them to a robot, and storing traces."""

import dataclasses
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
from PIL import Image
from scipy.ndimage import distance_transform_edt

import skittish as sk
from benchmarks.timing import best_time, duration, print_table, ratio, real_maps

Case = tuple[str, Path, str, Callable[[], object]]  # what it is, the file to open, the peer's name and its call

SIDES = (512, 1620, 5120)  # each has ten times the cells of the last
ROOMS = sk.generate_map("rooms", 128, seed=7).occupied.repeat(8, 0).repeat(8, 1)


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        rows = [_time_loading(*case) for case in _cases(Path(name))]
        print_table("Opening a map", ("file", "load_map", "peer", "its time", "ours over the peer's"), rows)
        print_table("A trace with a route at every tick", ("ticks", "save", "load", "size"), _traces(Path(name)))
    header = ("map", "inflate by 4 cells", "scipy's distance transform", "speed-up", "inflate and coarsen by 5")
    print_table("Fitting a map to a robot", header, map(_time_fitting, SIDES[:2]))


def _building(side: int) -> sk.Grid:
    return sk.Grid(np.tile(ROOMS, (5, 5))[:side, :side], resolution=0.05)


def _decode(image: Path) -> None:
    with image.open("rb") as file:  # given a name, Pillow would map a PGM and read none of it
        Image.open(file).load()


def _cases(folder: Path) -> Iterator[Case]:
    if maps := real_maps():
        yaml = maps / "ros/stata_basement/stata_basement.yaml"
        yield "ROS, 1730x1300 colour PNG", yaml, "Pillow", partial(_decode, yaml.with_suffix(".png"))
    for side in SIDES:
        grid, size = _building(side), f"{side}x{side}"
        yaml, png, text, npy, table = (folder / f"{side}.{suffix}" for suffix in ("yaml", "png", "map", "npy", "csv"))
        sk.save_map(grid, yaml)
        sk.save_map(grid, text)
        Image.fromarray(grid.free).convert("L").save(png)
        np.save(npy, grid.occupancy)
        yield f"ROS, {size} PGM", yaml, "Pillow", partial(_decode, pgm := yaml.with_suffix(".pgm"))
        yield f"{size} PGM, with no YAML to parse", pgm, "Pillow", partial(_decode, pgm)
        yield f"{size} grey PNG", png, "Pillow", partial(_decode, png)
        yield f"MovingAI, {size}", text, "np.loadtxt, as lines", partial(np.loadtxt, text, bytes, skiprows=4)
        yield f"{size} .npy", npy, "np.load", partial(np.load, npy)
        if side < SIDES[-1]:
            np.savetxt(table, grid.occupancy, "%d", ",")
            yield f"{size} CSV", table, "np.loadtxt", partial(np.loadtxt, table, np.int8, delimiter=",")


def _time_loading(name: str, path: Path, peer: str, call: Callable[[], object]) -> tuple[str, ...]:
    ours, theirs = best_time(lambda: sk.load_map(path)), best_time(call)
    return name, duration(ours), peer, duration(theirs), ratio(ours, theirs)


def _time_fitting(side: int) -> tuple[str, ...]:
    grid = _building(side)
    ours, theirs = best_time(lambda: grid.inflate(0.2)), best_time(lambda: distance_transform_edt(grid.free) > 4, 3)
    both = best_time(lambda: grid.coarsen(0.25, radius=0.2))
    return f"{side}x{side}", duration(ours), duration(theirs), ratio(theirs, ours), duration(both)


def _traces(folder: Path) -> Iterator[tuple[str, ...]]:
    """One real game, played over and over."""
    grid, path = sk.generate_map("rooms", 512, seed=7), folder / "trace.npz"
    game = sk.run(sk.Scenario(grid, (0, 0), (511, 511)), "shortest")
    for ticks in (5_000, 50_000):
        rows = np.arange(ticks + 1) % game.ticks
        arrays = {"robots": game.robots[rows], "hazards": game.hazards[rows], "seconds": game.seconds[rows[:-1]]}
        trace = dataclasses.replace(game, decisions=tuple(game.decisions[row] for row in rows[:-1]), **arrays)
        save = best_time(partial(sk.save_trace, trace, path, overwrite=True), repeats=2)
        load = best_time(partial(sk.load_trace, path), repeats=2)
        yield f"{ticks:,}", duration(save), duration(load), f"{path.stat().st_size / 1000:.0f} kB"

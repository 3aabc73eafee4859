"""A differential-drive robot against three equally fast chasers, in the ir-sim simulator.

Both meet the same games, and `costmap` supplies the route for the same driver. ir-sim moves the bodies, steers the
chasers at the points that they are given, and judges collisions.

    python -m benchmarks.irsim [GAMES [FIRST_SEED]]
"""

import gc
import itertools
import json
import math
import sys
import tempfile
from collections import Counter
from pathlib import Path
from typing import NamedTuple

import numpy as np

import skittish as sk
from benchmarks.timing import print_table

SIDE, RESOLUTION, PERIOD, SECONDS = 20.0, 0.1, 0.1, 120
DOOR = 2.0  # m
CHASSIS = sk.Chassis(radius=0.2, max_speed=1.0, max_acceleration=2.0, max_turn_rate=2.0, max_turn_acceleration=6.0)
DRIVER = {"chassis": CHASSIS, "opponent_radius": CHASSIS.radius}
# The best that were found for the costmap, on seeds below 1000: the driver's cells, and its own settings.
COARSE = {"cell_size": 0.5}  # the best for `costmap`
COSTMAP = {"blocks": {"weight": 1000, "decay": 2.5}, "rooms": {"weight": 1000, "decay": 1.5}}


class Arena(NamedTuple):
    blocks: list  # left, bottom, width and height, in metres
    grid: sk.Grid
    start: list
    goal: list
    lairs: list


def scatter_blocks(rng):
    """Six blocks, with room to drive between them."""
    blocks = []
    while len(blocks) < 6:
        size = rng.uniform(1.5, 4.5, 2).round(1)
        corner = rng.uniform(2, SIDE - 2 - size).round(1)
        if all((np.maximum(corner - b[:2] - b[2:], b[:2] - corner - size) > 1.5).any() for b in np.array(blocks)):
            blocks.append((*corner.tolist(), *size.tolist()))
    return blocks


def partition_rooms(rng):
    """Three rooms by three, with a doorway somewhere in every wall between two."""
    blocks, lines = [], (0, 6.6, 13.2, SIDE - 0.2)
    for upright, across in itertools.product((False, True), lines[1:-1]):
        doors = [round(rng.uniform(low + 0.7, high - 0.5 - DOOR), 1) for low, high in itertools.pairwise(lines)]
        for start, end in zip([0, *(door + DOOR for door in doors)], [*doors, SIDE], strict=True):
            blocks.append((across, start, 0.2, end - start) if upright else (start, across, end - start, 0.2))
    return blocks


# What stands in each layout, and the corners of the box in which each chaser starts.
LAYOUTS = {
    "blocks": (scatter_blocks, [((10, 1), (19, 19))] * 3),
    "rooms": (partition_rooms, [((7, y), (11, y + 6)) for y in (1, 7, 13)]),
}


def make_arena(layout, seed):
    """A walled square, a trip from one side to the other, and chasers in the way."""
    rng, (furnish, lairs) = np.random.default_rng(seed), LAYOUTS[layout]
    blocks = [(0, 0, SIDE, 0.2), (0, SIDE - 0.2, SIDE, 0.2), (0, 0, 0.2, SIDE), (SIDE - 0.2, 0, 0.2, SIDE)]
    blocks += furnish(rng)
    walls = np.zeros((round(SIDE / RESOLUTION),) * 2, bool)
    for left, bottom, width, height in np.rint(np.array(blocks) / RESOLUTION).astype(int):
        walls[bottom : bottom + height, left : left + width] = True
    grid = sk.Grid(walls[::-1], resolution=RESOLUTION)
    roomy = grid.inflate(0.6)

    def place(least, most):
        while True:
            x, y = point = rng.uniform(least, most).tolist()
            if roomy.free[roomy.to_cell(point)[::-1]]:
                return [x, y]

    return Arena(blocks, grid, place((1, 1), (3, 19)), place((17, 1), (19, 19)), [place(*box) for box in lairs])


class Pack:
    """Tells chasers where to head: a little way along a shortest route to the robot."""

    def __init__(self, grid):
        self.grid = grid.inflate(CHASSIS.radius).coarsen(0.2)

    def targets(self, robot, chasers):
        lengths = sk.distance_field(self.grid, self.cell(robot))
        for chaser in chasers:
            cell = self.cell(chaser)
            for _ in range(5):
                cell = min(self.grid.options(cell), key=lambda c, at=cell: lengths[c[::-1]] + 0.9 * math.dist(c, at))
            yield robot if lengths[cell[::-1]] == 0 else self.grid.to_world(cell)

    def cell(self, point):
        x, y = self.grid.to_cell(np.clip(point, 0, SIDE - 1e-6))
        if self.grid.free[y, x]:
            return x, y
        rows, columns = np.nonzero(self.grid.free)
        nearest = ((columns - x) ** 2 + (rows - y) ** 2).argmin()
        return int(columns[nearest]), int(rows[nearest])


class World:
    """An arena in ir-sim."""

    def __init__(self, arena):
        import irsim

        body = {
            "kinematics": {"name": "diff"},
            "shape": {"name": "circle", "radius": CHASSIS.radius},
            "vel_min": [0, -CHASSIS.max_turn_rate],
            "vel_max": [CHASSIS.max_speed, CHASSIS.max_turn_rate],
            "acce": [CHASSIS.max_acceleration, CHASSIS.max_turn_acceleration],
        }
        # Chasers neither block each other nor stick on a corner that they graze.
        chaser = body | {"behavior": {"name": "dash", "angle_tolerance": 0.05}, "unobstructed": True}
        description = {
            "world": {"width": SIDE, "height": SIDE, "step_time": PERIOD, "collision_mode": "unobstructed"},
            "robot": [body | {"state": [*arena.start, 0], "goal": [*arena.goal, 0]}],
            "obstacle": [chaser | {"state": [*lair, math.pi], "goal": [*arena.start, 0]} for lair in arena.lairs]
            + [
                {"shape": {"name": "rectangle", "length": w, "width": h}, "state": [x + w / 2, y + h / 2, 0]}
                for x, y, w, h in arena.blocks
            ],
        }
        gc.collect()  # ir-sim deadlocks if an old world is collected while a new one sets up its logger
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "arena.yaml")
            path.write_text(json.dumps(description))
            self.env = irsim.make(str(path), headless=True, log_level="CRITICAL")
        self.robot, self.chasers = self.env.robot, self.env.obstacle_list[: len(arena.lairs)]

    def poses(self):
        return [body.state[:3, 0].tolist() for body in (self.robot, *self.chasers)]

    def step(self, command, targets):
        """Returns how the game has ended, if it has."""
        for chaser, target in zip(self.chasers, targets, strict=True):
            chaser.set_goal([*target, 0])
        self.env.step([command.forward, command.turn])
        if any(body not in self.chasers for body in self.robot.collision_obj):
            return "wall"
        if any(self.robot.geometry.intersects(chaser.geometry) for chaser in self.chasers):
            return "caught"
        return "won" if self.robot.arrive else None


def play(layout, seed, navigator, **settings):
    arena = make_arena(layout, seed)
    world, pack = World(arena), Pack(arena.grid)
    driver = sk.Driver(arena.grid, arena.goal, navigator=navigator, seed=seed, **DRIVER | settings)
    for step in range(round(SECONDS / PERIOD)):
        robot, *chasers = world.poses()
        chasers = [pose[:2] for pose in chasers]
        if outcome := world.step(driver.step(step * PERIOD, robot, chasers), pack.targets(robot[:2], chasers)):
            return outcome
    return "late"


def main(games=100, first_seed=1000):
    rows = []
    for layout in LAYOUTS:
        for name, settings in (("costmap", COARSE | COSTMAP[layout]), ("skittish", {})):
            ends = Counter(play(layout, seed, name, **settings) for seed in range(first_seed, first_seed + games))
            counts = (ends[outcome] for outcome in ("won", "caught", "late", "wall"))
            rows.append([layout, name, settings.get("cell_size", "default"), *counts])
    title = f"{games} games in ir-sim: differential drive, three chasers as fast as the robot"
    print_table(title, ["Layout", "Navigator", "Cells", "Won", "Caught", "Late", "Hit a wall"], rows)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))

"""A differential-drive robot crosses a warehouse in metres, while something walks straight at it."""

import math

import numpy as np

import skittish as sk

PERIOD = 0.1
grid = sk.generate_map("warehouse", 30, 20).replace(resolution=0.6)  # or sk.load_map("office.yaml")
driver = sk.Driver(grid, goal=(17.0, 11.2), chassis=sk.Chassis(radius=0.2, max_speed=0.8), period=PERIOD)
position, heading, walker = np.array([0.6, 0.6]), 0.0, np.array([12.0, 0.6])

for step in range(1200):
    command = driver.step(step * PERIOD, (*position, heading), opponents=[walker])
    if step % 20 == 0 or command.mode == "arrived":
        speeds = f"{command.forward:.2f} m/s {command.turn:+.2f} rad/s"
        print(
            f"{step * PERIOD:5.1f} s  at {position.round(1)!s:12} {speeds}  danger {command.danger:.2f} {command.mode}"
        )
    if command.mode == "arrived":
        break

    # The rest stands in for the world.
    position += command.forward * PERIOD * np.array([math.cos(heading), math.sin(heading)])
    heading += command.turn * PERIOD
    onward = walker + 0.4 * PERIOD * (position - walker) / math.dist(position, walker)
    walker = onward if grid.free[grid.to_cell(onward)[::-1]] else walker

"""Finds the goal in MiniGrid from the agent's own 7x7 view, beside the nearest-frontier method.

pip install minigrid
python examples/minigrid_search.py [EPISODES]
"""

import sys
from collections import deque

import gymnasium
import numpy as np
from minigrid.core.actions import Actions
from minigrid.core.constants import OBJECT_TO_IDX as THING
from minigrid.core.constants import STATE_TO_IDX as STATE

import skittish as sk

TASKS = ("MiniGrid-FourRooms-v0", "MiniGrid-MultiRoom-N6-v0")
HEADINGS = ((1, 0), (0, 1), (-1, 0), (0, -1))
SIDE = 51  # the agent is not told where it starts, so its map has room in every direction


def by_boredom(navigator, position):
    """The first unknown cell on the navigator's plan, or the end of that."""
    route = [(x, y) for x, y in navigator.step(position).route.tolist()] or [position]
    target = next((cell for cell in route if is_unknown(navigator, cell)), route[-1])
    return lambda cell: cell == target


def by_nearest_frontier(navigator, position):
    return lambda cell: is_unknown(navigator, cell)


def is_unknown(navigator, cell):
    return navigator.chart.occupancy[cell[::-1]] < 0


def ahead(cell, heading):
    return cell[0] + HEADINGS[heading][0], cell[1] + HEADINGS[heading][1]


def first_action(navigator, position, heading, is_target):
    """How the quickest way to a target begins. MiniGrid's agent, unlike a skittish robot, spends steps on turning."""
    queue, reached = deque([(position, heading, None)]), {(position, heading)}
    while queue:
        cell, heading, first = queue.popleft()
        if first is not None and is_target(cell):
            return first
        for action, pose in (
            (Actions.forward, (ahead(cell, heading), heading)),
            (Actions.left, (cell, (heading - 1) % 4)),
            (Actions.right, (cell, (heading + 1) % 4)),
        ):
            x, y = pose[0]
            if pose not in reached and 0 <= x < SIDE and 0 <= y < SIDE and navigator.chart.occupancy[y, x] <= 0:
                reached.add(pose)
                queue.append((*pose, action if first is None else first))
    return Actions.left


def play(env, seed, choose_target):
    """The return of one episode."""
    navigator = sk.Navigator(sk.Grid.unmapped(SIDE, SIDE, neighbours=4), sight=3)
    position, goal = (SIDE // 2, SIDE // 2), None
    columns, rows = np.indices((7, 7))[..., None]  # the agent is at (3, 6) of its view, and faces up
    observation, _ = env.reset(seed=seed)
    while True:
        (things, _, states), heading = np.moveaxis(observation["image"], -1, 0), int(observation["direction"])
        cells = position + (6 - rows) * HEADINGS[heading] + (columns - 3) * HEADINGS[(heading + 1) % 4]
        walls = things == THING["wall"]
        navigator.observe(free=cells[~walls & (things != THING["unseen"])], blocked=cells[walls])
        goal = next(map(tuple, cells[things == THING["goal"]].tolist()), goal)

        action = first_action(navigator, position, heading, goal.__eq__ if goal else choose_target(navigator, position))
        if action == Actions.forward and things[3, 5] == THING["door"] and states[3, 5] != STATE["open"]:
            action = Actions.toggle
        elif action == Actions.forward:
            position = ahead(position, heading)
        observation, reward, terminated, truncated, _ = env.step(action)
        if terminated or truncated:
            return reward


def main(episodes=20):
    for task in TASKS:
        env = gymnasium.make(task)
        for name, choose_target in (("nearest frontier", by_nearest_frontier), ("skittish", by_boredom)):
            returns = [play(env, seed, choose_target) for seed in range(episodes)]
            print(f"{task:25} {name:17} solved {np.count_nonzero(returns)}/{episodes}, return {np.mean(returns):.3f}")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))

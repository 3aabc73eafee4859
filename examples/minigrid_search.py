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


def by_boredom(navigator, position, targets):
    """The first unknown cell on the navigator's plan, or else its end. Turning is dear, so it stays until seen."""
    route = [(x, y) for x, y in navigator.step(position).route.tolist()] or [position]
    return {next((cell for cell in (*targets, *route) if is_unknown(navigator, cell)), route[-1])}


def by_nearest_frontier(navigator, position, targets):
    return {(x, y) for y, x in np.argwhere(navigator.chart.occupancy < 0).tolist()}


def is_unknown(navigator, cell):
    return navigator.chart.occupancy[cell[::-1]] < 0


def ahead(cell, heading):
    return cell[0] + HEADINGS[heading][0], cell[1] + HEADINGS[heading][1]


def first_action(navigator, position, heading, targets):
    """How the quickest way to a target begins. MiniGrid's agent, unlike a skittish robot, spends steps on turning."""
    queue, reached = deque([(position, heading, None)]), {(position, heading)}
    while queue:
        cell, heading, first = queue.popleft()
        if first is not None and cell in targets:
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


def play(env, seed, choose_targets):
    """The return of one episode."""
    navigator = sk.Navigator(sk.Grid.unmapped(SIDE, SIDE, neighbours=4), sight=3)
    position, goals, targets = (SIDE // 2, SIDE // 2), set(), set()
    columns, rows = np.indices((7, 7))[..., None]  # the agent is at (3, 6) of its view, and faces up
    observation, _ = env.reset(seed=seed)
    while True:
        (things, _, states), heading = np.moveaxis(observation["image"], -1, 0), int(observation["direction"])
        cells = position + (6 - rows) * HEADINGS[heading] + (columns - 3) * HEADINGS[(heading + 1) % 4]
        walls = things == THING["wall"]
        navigator.observe(free=cells[~walls & (things != THING["unseen"])], blocked=cells[walls])
        goals.update(map(tuple, cells[things == THING["goal"]].tolist()))

        targets = goals or choose_targets(navigator, position, targets)
        action = first_action(navigator, position, heading, targets)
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
        for name, choose_targets in (("nearest frontier", by_nearest_frontier), ("skittish", by_boredom)):
            returns = [play(env, seed, choose_targets) for seed in range(episodes)]
            print(f"{task:25} {name:17} solved {np.count_nonzero(returns)}/{episodes}, return {np.mean(returns):.3f}")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))

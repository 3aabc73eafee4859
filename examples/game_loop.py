"""The navigator inside a game loop of your own: it needs a map, and to be told where everyone is."""

import skittish as sk

LEVEL = [
    "####################",
    "#..................#",
    "#..####......###...#",
    "#..####..##..###...#",
    "#........##........#",
    "#..####......###...#",
    "#..................#",
    "####################",
]

grid = sk.Grid([[tile == "#" for tile in row] for row in LEVEL])
thief, treasure, guard = (1, 1), (18, 6), (16, 4)
navigator = sk.Navigator(grid, goal=treasure, seed=0)

for frame in range(200):
    decision = navigator.step(thief, opponents=[guard])
    thief = decision.cell
    if frame % 4 and thief not in (treasure, guard):  # your own rules: this guard rests on every fourth frame
        guard = sk.shortest_route(grid, guard, thief).cells[1]
    print(f"{frame:3} thief {thief!s:8} guard {guard!s:8} {decision.mode:8} {'!' * round(10 * decision.danger)}")
    if thief in (treasure, guard):
        break

print("caught" if thief == guard else "got the treasure" if thief == treasure else "a stand-off")

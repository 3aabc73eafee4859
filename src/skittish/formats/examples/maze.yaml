# Every cell is a goal. The ghosts are as fast as the robot and mostly turn toward it, but they never turn back.
map: |
  .......#.......
  .##.##.#.##.##.
  ...............
  .##.#.###.#.##.
  ....#.....#....
  .#.###.#.###.#.
  .#.....#.....#.
  .###.#.#.#.###.
  .......S.......
neighbours: 4
goals: everywhere
opponents:
  - {kind: ghost, at: [0, 0]}
  - {kind: ghost, at: [14, 0]}

map: hall.txt
opponents:
  - {kind: chaser, at: [6, 0], speed: 0.5}
obstacles:
  - {at: [4, 1], waypoints: [[4, 2]]}
collapses:
  - {tick: 4, cells: [[0, 3]]}

# Every key that a scenario had in format 1.
name: everything
map: |
  ..............
  ..............
  ....##........
  ....##........
  ..............
  ..............
units: metres
radius: 0.1
cell_size: 1
neighbours: 4
start: [0.5, 5.5]
goal: [13.5, 0.5]
teammates: [[0.5, 4.5]]
opponents:
  - {kind: patroller, at: [9.5, 5.5], speed: 0.5, waypoints: [[9.5, 3.5]], radius: 2}
obstacles:
  - {at: [7.5, 0.5], waypoints: [[2.5, 0.5]], speed: 0.25}
collapses:
  - {tick: 3, cells: [[13.5, 5.5]], box: [[0.5, 0.5], [0.5, 1.5]]}
sight: 20
mapped: false
hidden: true
limit: 60
work_per_tick: 1000000

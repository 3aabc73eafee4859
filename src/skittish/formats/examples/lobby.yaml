# A robot with only a lidar crosses a lobby. One of those in it is hunting the robot, and looks like all the others.
chassis: {radius: 0.2, max_speed: 1.0, max_acceleration: 1.5, max_turn_rate: 2.5, max_turn_acceleration: 5}
tracker: false
start: [1, 4]
goal: [13, 4]
movers:
  - {kind: person, at: [3.5, 7], waypoints: [[3.5, 1]], speed: 0.7}
  - {kind: person, at: [12.5, 7], waypoints: [[1.5, 6.8]], speed: 0.8}
  - {kind: person, at: [10.8, 1], waypoints: [[10.8, 7]], speed: 0.5}
  - {kind: person, at: [7, 1], waypoints: [[7, 7]], speed: 0.9}
  - {kind: chaser, at: [12.5, 5], speed: 0.7}
resolution: 0.5
map: |
  ############################
  #..........................#
  #..........................#
  #..........................#
  #........##......##........#
  #........##......##........#
  #..........................#
  #..........................#
  #..........................#
  #..........................#
  #........##......##........#
  #........##......##........#
  #..........................#
  #..........................#
  #..........................#
  ############################

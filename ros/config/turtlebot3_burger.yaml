# TurtleBot 3 Burger
/**:
  ros__parameters:
    stamped: true  # since Jazzy; false for a base that takes Twist, as the one in Nav2's own simulation does on Jazzy
    radius: 0.125  # from the axle to the rear corners
    max_speed: 0.2  # of 0.22, which leaves the wheels some to turn with
    max_acceleration: 1.0
    max_turn_rate: 1.0
    max_turn_acceleration: 3.0
    timeout: 0.8  # its lidar may sweep only five times a second
    require_scan: true
    pose_type: PoseWithCovarianceStamped  # TF is used, but slam_toolbox has a `pose` topic too, of this type

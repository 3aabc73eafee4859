# TurtleBot 4, Standard and Lite
/**:
  ros__parameters:
    stamped: true  # since Jazzy
    radius: 0.175
    max_speed: 0.26  # as in its Nav2 parameters
    max_acceleration: 0.8
    max_turn_rate: 1.0
    max_turn_acceleration: 3.0
    timeout: 0.8  # its odometry comes from another computer, often by Wi-Fi
    require_scan: true
    pose_type: PoseWithCovarianceStamped  # TF is used, but slam_toolbox has a `pose` topic too, of this type

"""The driver as a ROS 2 node.

`node`, `outputs`, `nav2` and `tf` import ROS, and only connect it to the rest, which runs and is tested without it:
`bridge` turns messages into commands, with `frames` and `messages`; `tasks` says what the robot is to do; and every
command leaves through the `gate`.
"""

"""Starts skittish where Nav2's `navigation_launch.py` would be started: beside a base, a lidar, and AMCL or SLAM."""

from pathlib import Path

from launch import LaunchDescription
from launch.actions import DeclareLaunchArgument, OpaqueFunction
from launch_ros.actions import Node

SHARE = Path(__file__).parent.parent
ROBOTS = {path.stem: path for path in sorted((SHARE / "config").glob("*.yaml"))}
TF = [("/tf", "tf"), ("/tf_static", "tf_static")]  # as in Nav2, a namespace has a tree of its own
SWITCH = ["true", "false", "True", "False"]


def generate_launch_description():
    return LaunchDescription(
        [
            DeclareLaunchArgument("robot", default_value="", description=f"One of {', '.join(ROBOTS)}"),
            DeclareLaunchArgument("params_file", default_value="", description="Parameters, over the robot's if any"),
            DeclareLaunchArgument("namespace", default_value="", description="The robot's namespace"),
            DeclareLaunchArgument("use_sim_time", default_value="false", choices=SWITCH, description="Follow /clock"),
            DeclareLaunchArgument("rviz", default_value="false", choices=SWITCH, description="Open RViz too"),
            DeclareLaunchArgument("python", default_value="python3", description="The Python that has skittish"),
            OpaqueFunction(function=start),
        ]
    )


def start(context):
    given = context.launch_configurations
    clock = {"use_sim_time": given["use_sim_time"].lower() == "true"}
    common = {"namespace": given["namespace"] or None, "remappings": TF, "output": "screen"}
    nodes = [
        Node(
            executable=given["python"],
            exec_name="skittish",
            arguments=["-m", "skittish.adapters.ros"],
            parameters=[*parameter_files(given["robot"], given["params_file"]), clock],
            **common,
        )
    ]
    if given["rviz"].lower() == "true":
        view = ["-d", str(SHARE / "rviz" / "skittish.rviz")]
        nodes.append(Node(package="rviz2", executable="rviz2", arguments=view, parameters=[clock], **common))
    return nodes


def parameter_files(robot, own):
    """launch_ros would pass over a missing file, and the robot would then be driven as one of another size."""
    if robot not in ROBOTS and (robot or not own):
        raise ValueError(f"give robot:= one of {', '.join(ROBOTS)}, or params_file:= for another robot")
    files = [ROBOTS[robot]] if robot else []
    if own:
        files.append(Path(own).expanduser().resolve(strict=True))
    return [str(file) for file in files]

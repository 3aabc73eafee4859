"""Reads the launch file as `ros2 launch` would, with stand-ins for `launch` and `launch_ros`."""

import runpy
import sys
from pathlib import Path
from types import SimpleNamespace
from unittest import mock

PACKAGE = Path(__file__).parents[3] / "ros"


def declare_launch_argument(name, *, default_value, description, choices=None):
    def execute(context):
        value = context.launch_configurations.setdefault(name, default_value)
        if choices is not None and value not in choices:
            raise RuntimeError(f"{name} is not one of {choices}")
        return []

    return execute


def node(*, executable, arguments, parameters, namespace, remappings, output, package=None, exec_name=None):
    """The command line that launch_ros makes, but that it would pass a dictionary of parameters as a file."""
    command = [executable, *arguments, "--ros-args"]
    if namespace is not None:
        command += ["-r", f"__ns:=/{namespace.lstrip('/')}"]
    for each in parameters:
        if isinstance(each, dict):
            command += [part for name, value in each.items() for part in ("-p", f"{name}:={value}")]
        else:
            command += ["--params-file", each]
    return command + [part for old, new in remappings for part in ("-r", f"{old}:={new}")]


def commands(**arguments):
    """The command line of each process that the launch file starts."""
    actions = SimpleNamespace(
        DeclareLaunchArgument=declare_launch_argument, OpaqueFunction=lambda *, function: function
    )
    modules = {
        "launch": SimpleNamespace(LaunchDescription=list),
        "launch.actions": actions,
        "launch_ros.actions": SimpleNamespace(Node=node),
    }
    with mock.patch.dict(sys.modules, modules):
        description = runpy.run_path(PACKAGE / "launch" / "navigation.launch.py")["generate_launch_description"]()
    context = SimpleNamespace(launch_configurations=arguments)
    return [command for action in description for command in action(context)]

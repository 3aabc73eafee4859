import ast
import re
import subprocess
import sys
import tomllib
from importlib.util import find_spec
from pathlib import Path
from xml.etree import ElementTree

import pytest
import yaml

import skittish as sk
from skittish.adapters import ros
from skittish.adapters.ros.settings import read_parameters
from tests.adapters.ros.launching import PACKAGE, commands


def test_the_manifest_names_every_ros_package_that_the_node_imports_and_has_our_version():
    nodes = (node for file in Path(ros.__file__).parent.glob("*.py") for node in ast.walk(ast.parse(file.read_bytes())))
    imported = {node.module.partition(".")[0] for node in nodes if isinstance(node, ast.ImportFrom)}
    needed = imported - {*sys.stdlib_module_names, "skittish", "numpy", "scipy"} | {"launch", "launch_ros"}
    manifest = ElementTree.parse(PACKAGE / "package.xml")
    assert {each.text.removesuffix("_py") for each in manifest.iter("exec_depend")} == needed
    project = tomllib.loads((PACKAGE.parent / "pyproject.toml").read_text())["project"]
    assert manifest.findtext("version") == project["version"]


@pytest.mark.parametrize("file", sorted((PACKAGE / "config").iterdir()), ids=lambda file: file.stem)
def test_each_robots_parameters_are_all_known(file):
    settings, chassis, _, warnings = read_parameters(yaml.safe_load(file.read_text())["/**"]["ros__parameters"])
    assert (settings.stamped, settings.require_scan, warnings) == (True, True, [])
    assert chassis.max_speed <= 0.26


def test_a_users_parameters_follow_the_robots_and_rviz_shares_the_namespace(tmp_path):
    (own := tmp_path / "own.yaml").touch()
    node, rviz = commands(robot="turtlebot4", params_file=str(own), namespace="tb", rviz="True", use_sim_time="true")
    assert node[:3] == ["python3", "-m", "skittish.adapters.ros"]
    assert [part for part in node if part.endswith(".yaml")] == [str(PACKAGE / "config" / "turtlebot4.yaml"), str(own)]
    assert {"__ns:=/tb", "use_sim_time:=True", "/tf:=tf", "/tf_static:=tf_static"} <= {*node} & {*rviz}
    assert yaml.safe_load(Path(rviz[2]).read_text())["Visualization Manager"]["Global Options"]["Fixed Frame"] == "map"


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [({}, "turtlebot4"), ({"robot": "burger"}, "turtlebot3_burger"), ({"params_file": "nowhere.yaml"}, "nowhere")],
)
def test_no_robot_is_launched_without_its_size(arguments, complaint):
    with pytest.raises((ValueError, FileNotFoundError), match=complaint):
        commands(**arguments)


def test_parameters_go_to_whoever_takes_them_and_a_misspelt_one_is_named():
    given = {"radius": 1, "base_frame": "/base", "timeout": 0.7, "max_sped": 0.1, "use_sim_time": True}
    settings, chassis, keywords, (warning,) = read_parameters(given)
    assert (settings.base_frame, settings.scan_frame) == ("base", "base")
    assert (chassis, keywords) == (sk.Chassis(radius=1.0), {"timeout": 0.7})
    assert "'max_sped'; did you mean 'max_speed'?" in warning


@pytest.mark.parametrize(
    "given",
    [{"stamped": "false"}, {"odom_frame": 1}, {"patience": 0}, {"scan_mount": [1, 2]}, {"pose_type": "Pose"}],
    ids=str,
)
def test_a_bad_parameter_is_refused_by_name(given):
    with pytest.raises(sk.SkittishError, match=re.escape(*given)):
        read_parameters(given)


@pytest.mark.skipif(find_spec("rclpy") is not None, reason="ROS is installed")
def test_without_ros_the_node_says_how_to_get_it():
    done = subprocess.run([sys.executable, "-m", "skittish.adapters.ros"], capture_output=True, text=True)
    assert done.returncode == 2
    assert done.stderr.startswith("Error: this needs ROS 2")

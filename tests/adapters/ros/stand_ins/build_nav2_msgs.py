"""`python build_nav2_msgs.py PREFIX` compiles and installs the little of nav2_msgs that the node uses.

It is for a ROS 2 that lacks that package. The fields have the names and types of Nav2's release for `ROS_DISTRO`.
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

POSES = "geometry_msgs/PoseStamped[]" if os.environ["ROS_DISTRO"] == "jazzy" else "nav_msgs/Goals"
RESULT = "uint16 error_code; string error_msg"
PROGRESS = (
    "geometry_msgs/PoseStamped current_pose; builtin_interfaces/Duration navigation_time; "
    "builtin_interfaces/Duration estimated_time_remaining; int16 number_of_recoveries; float32 distance_remaining"
)
COMMANDS = "STARTUP", "PAUSE", "RESUME", "RESET", "SHUTDOWN"
INTERFACES = {
    "action/NavigateToPose.action": ["geometry_msgs/PoseStamped pose; string behavior_tree", RESULT, PROGRESS],
    "action/NavigateThroughPoses.action": [
        f"{POSES} poses; string behavior_tree",
        RESULT,
        f"{PROGRESS}; int16 number_of_poses_remaining",
    ],
    "action/FollowWaypoints.action": [
        "uint32 number_of_loops; uint32 goal_index; geometry_msgs/PoseStamped[] poses",
        RESULT,
        "uint32 current_waypoint",
    ],
    "srv/ClearEntireCostmap.srv": ["std_msgs/Empty request", "std_msgs/Empty response"],
    "srv/ManageLifecycleNodes.srv": [
        "".join(f"uint8 {name}={number}; " for number, name in enumerate(COMMANDS)) + "uint8 command",
        "bool success",
    ],
}
DEPENDENCIES = "builtin_interfaces", "std_msgs", "geometry_msgs", "nav_msgs"
MANIFEST = """<package format="3"><name>nav2_msgs</name><version>0.0.0</version><description>A stand-in</description>
<maintainer email="maintainers@skittish.example">skittish</maintainer><license>MIT</license>
<member_of_group>rosidl_interface_packages</member_of_group></package>"""
RECIPE = [
    "cmake_minimum_required(VERSION 3.20)",
    "project(nav2_msgs)",
    *(f"find_package({name} REQUIRED)" for name in ("ament_cmake", "rosidl_default_generators", *DEPENDENCIES)),
    f"rosidl_generate_interfaces(nav2_msgs {' '.join(INTERFACES)} DEPENDENCIES {' '.join(DEPENDENCIES)})",
    "ament_package()",
]

with tempfile.TemporaryDirectory() as folder:
    source = Path(folder)
    for path, parts in INTERFACES.items():
        (source / path).parent.mkdir(exist_ok=True)
        (source / path).write_text("\n---\n".join(parts).replace("; ", "\n") + "\n")
    (source / "package.xml").write_text(MANIFEST)
    (source / "CMakeLists.txt").write_text("\n".join(RECIPE))
    options = f"-DCMAKE_INSTALL_PREFIX={sys.argv[1]}", f"-DPython3_EXECUTABLE={sys.executable}", "-DBUILD_TESTING=OFF"
    subprocess.run(["cmake", "-S", source, "-B", source / "build", *options], check=True)
    subprocess.run(["cmake", "--build", source / "build", "--target", "install"], check=True)

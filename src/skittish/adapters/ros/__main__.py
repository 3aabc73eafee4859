"""`python -m skittish.adapters.ros --ros-args ...`"""

import sys
from importlib.util import find_spec

from skittish.errors import MissingExtraError, SkittishError

try:
    if find_spec("rclpy") is None:
        advice = "source your ROS 2 installation, and use a Python environment made with --system-site-packages"
        raise MissingExtraError(f"this needs ROS 2; {advice}")
    from skittish.adapters.ros.node import main

    main()
except SkittishError as error:
    print(f"Error: {error}", file=sys.stderr)
    sys.exit(2)

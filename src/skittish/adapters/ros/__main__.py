"""`python -m skittish.adapters.ros --ros-args ...`"""

import sys

from skittish.errors import SkittishError

try:
    from skittish.adapters.ros.node import main

    main()
except SkittishError as error:
    print(f"Error: {error}", file=sys.stderr)
    sys.exit(2)

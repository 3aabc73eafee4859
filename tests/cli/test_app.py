import subprocess
import sys


def test_help_lists_the_commands_without_loading_numpy_or_numba():
    result = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "skittish", "--help"], capture_output=True, text=True, check=True
    )
    assert all(name in result.stdout for name in ("run", "info", "route", "learn", "solve", "sweep", "replay"))
    assert "click" in result.stderr
    assert "numpy" not in result.stderr

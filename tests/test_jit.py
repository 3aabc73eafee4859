"""The kernel cache, in real processes that run a copy of the package with two small modules added."""

import os
import re
import shutil
import subprocess
import sys
from importlib import import_module
from pathlib import Path

import pytest
from numba.core.dispatcher import Dispatcher

import skittish

CALLEE = "from skittish._jit import inlined\n@inlined\ndef factor():\n    return {}\n"
PAST_THE_END = """
import numpy as np
from skittish._jit import inlined
TABLE = np.arange(8)
@inlined
def factor():
    return TABLE[:2][3]
"""
CALLER = """
from skittish._jit import kernel
from . import callee
@kernel
def scale(value):
    return value * callee.factor()
"""
SCRIPT = """
from skittish.caller import scale
{}
print(*map(scale, {!r}), "compiled" if scale.stats.cache_misses else "loaded")
"""
# Holds a process between working out where its code goes and putting it there, until the other has got as far.
MEET_WHILE_SAVING = """
import os
replace = os.replace
def meet(*paths):
    os.replace = replace
    print(flush=True), input()
    replace(*paths)
os.replace = meet
"""


class Install:
    def __init__(self, root):
        self.package, self.cache = root / "site" / "skittish", root / "cache" / "skittish"
        self.package.mkdir(parents=True)
        shutil.copy(Path(skittish.__file__).with_name("_jit.py"), self.package)
        for name, source in {"__init__": "", "callee": CALLEE.format(2), "caller": CALLER}.items():
            (self.package / f"{name}.py").write_text(source)
        kept = {key: value for key, value in os.environ.items() if not key.startswith(("NUMBA", "XDG"))}
        self.env = kept | {"NUMBA_CACHE_DIR": str(self.cache.parent), "PYTHONPATH": str(self.package.parent)}

    def start(self, values, prelude=""):
        command = [sys.executable, "-B", "-c", SCRIPT.format(prelude, values)]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        return subprocess.Popen(command, env=self.env, cwd=self.package.parent, text=True, **pipes)

    def run(self, values, prelude=""):
        return self.start(values, prelude).communicate()[0].strip()


@pytest.fixture
def install(tmp_path):
    return Install(tmp_path)


def test_a_second_run_loads_the_cache_and_an_edited_callee_does_not(install):
    assert install.run([5]) == "10 compiled"
    assert install.run([5]) == "10 loaded"
    (install.package / "callee.py").write_text(CALLEE.format(3))
    assert install.run([5]) == "15 compiled"


def test_only_the_caches_that_were_used_last_are_kept(install):
    for age, name in enumerate([*(f"{number:016x}" for number in range(10)), "someone else's"]):
        (install.cache / name).mkdir(parents=True)
        os.utime(install.cache / name, (1000 - age,) * 2)
    install.run([5])
    kept = {path.name for path in install.cache.iterdir()}
    assert len(kept) == 9
    assert kept > {*(f"{number:016x}" for number in range(7)), "someone else's"}


def test_a_read_only_install_with_no_writable_home_runs(install, tmp_path):
    (tmp_path / "file").touch()  # not even root can make a folder inside a file
    (install.package / "__pycache__").touch()
    del install.env["NUMBA_CACHE_DIR"]
    install.env["HOME"] = str(tmp_path / "file" / "home")
    before = set(tmp_path.rglob("*"))
    assert install.run([5]) == "10 compiled"
    assert set(tmp_path.rglob("*")) == before


def test_two_processes_may_save_different_signatures_at_once(install):
    processes = [install.start([value], MEET_WHILE_SAVING) for value in (5, 0.25)]
    assert [process.stdout.readline() for process in processes] == ["\n", "\n"]
    assert [process.communicate("\n")[0].strip() for process in processes] == ["10 compiled", "0.5 compiled"]
    assert install.run([5, 0.25]) == "10 0.5 loaded"


def test_every_kernel_of_the_package_has_a_cache():
    root = Path(skittish.__file__).parent
    sources = [path for path in root.rglob("*.py") if re.search(r"@kernel|= kernel\(", path.read_text("utf-8"))]
    modules = [import_module(".".join(path.relative_to(root.parent).with_suffix("").parts)) for path in sources]
    kernels = [each for module in modules for each in vars(module).values() if isinstance(each, Dispatcher)]
    assert len(kernels) >= len(sources) > 0
    assert [each for each in kernels if each.stats.cache_path is None] == []


def test_bounds_checks_reach_what_a_kernel_inlines_and_never_load_unchecked_code(install):
    (install.package / "callee.py").write_text(PAST_THE_END)
    assert install.run([5]) == "15 compiled"
    install.env["NUMBA_BOUNDSCHECK"] = "1"
    assert install.run([5], "import sys\nsys.excepthook = lambda kind, *_: print(kind.__name__)") == "IndexError"


def test_a_cut_off_entry_and_a_full_disk_cost_only_the_cache(install):
    install.run([5])
    (entry,) = install.cache.rglob("*.nbc")
    entry.write_bytes(entry.read_bytes()[:100])
    full = "import os\ndef fail(*_): raise OSError(28, 'No space left on device')\nos.replace = fail"
    assert install.run([5], full) == "10 compiled"
    assert list(entry.parent.iterdir()) == [entry]

"""Learned policies on disk."""

import numpy as np

from skittish.errors import SkittishError, check_count
from skittish.formats.archive import open_archive, pack_grid, save_archive, unpack_grid
from skittish.formats.files import PathLike
from skittish.learning.result import Curve, Learned
from skittish.learning.settings import check_settings
from skittish.learning.task import move_count
from skittish.world.grid import Grid

KIND, VERSION = "policy", 1


def save_policy(result: Learned, path: PathLike, *, overwrite: bool = False) -> None:
    """Write what `learn` returned, with its map and settings, to a versioned `.npz` file that holds no pickle."""
    if not isinstance(result, Learned):
        raise SkittishError(f"save_policy takes what learn returns, and then a path, not {type(result).__name__}")
    header = {"method": result.settings.method, "start": result.start, "goal": result.goal, "seed": result.seed}
    arrays = {"q": result.q, "visits": result.visits, **result.curve._asdict(), **pack_grid(result.grid)}
    save_archive(path, KIND, VERSION, header | {"settings": result.settings.used}, arrays, overwrite)


def load_policy(path: PathLike, grid: Grid | None = None) -> Learned:
    """Read a file of `save_policy`. Given the `grid` that it is to be used on, refuse one learned on any other."""
    with open_archive(path, KIND, VERSION) as (header, arrays):
        grid = unpack_grid(arrays, grid)
        q, visits = np.ascontiguousarray(arrays["q"], np.float64), arrays["visits"].astype(np.int64)
        curve = Curve(arrays["steps"].astype(np.int64), arrays["returns"].astype(float), arrays["arrived"].astype(bool))
        shape, episodes = grid.occupancy.shape, (len(curve.steps),)
        if [each.shape for each in (q, visits, *curve)] != [(*shape, move_count(grid)), shape, *[episodes] * 3]:
            raise ValueError("its arrays do not fit its map")
        if not np.isfinite(q).all():
            raise ValueError("its values are not finite")
        settings = check_settings(header["method"], dict(header["settings"]), {})
        start, goal = grid.check_free(header["start"], "start"), grid.check_free(header["goal"], "goal")
        return Learned(grid, start, goal, settings, check_count("seed", header["seed"]), q, visits, curve)

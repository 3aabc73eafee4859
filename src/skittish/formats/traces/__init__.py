"""Traces on disk, whole: the map, every position, and every decision with its reasons."""

from skittish.errors import SkittishError, check_count, check_number
from skittish.formats.archive import open_archive, pack_grid, save_archive, unpack_grid
from skittish.formats.files import PathLike
from skittish.formats.traces import cells, metres
from skittish.simulation.metric.trace import DriveTrace
from skittish.simulation.trace import Trace
from skittish.world.grid import Grid

VERSION = 2  # 1 had games in cells only, and no radius


def save_trace(trace: Trace | DriveTrace, path: PathLike, *, overwrite: bool = False) -> None:
    """Write a trace, whole or not at all, as a `.npz` archive under any name."""
    if not isinstance(trace, Trace | DriveTrace):
        raise SkittishError(f"save_trace takes a Trace and then a path, not a {type(trace).__name__}")
    header, arrays = cells.pack(trace) if isinstance(trace, Trace) else metres.pack(trace)
    header |= {key: getattr(trace, key) for key in ("name", "navigator", "outcome", "goal", "kinds", "speeds")}
    header |= {"seed": int(trace.seed), "mapped": bool(trace.mapped)}
    arrays |= {"robots": trace.robots, "hazards": trace.hazards, "seconds": trace.seconds, **pack_grid(trace.grid)}
    save_archive(path, "trace", VERSION, header, arrays, overwrite)


def load_trace(path: PathLike, grid: Grid | None = None) -> Trace | DriveTrace:
    """Read what `save_trace` wrote. Given a `grid`, it refuses a trace that was made on any other."""
    with open_archive(path, "trace", VERSION) as (header, arrays):
        unpack = metres.unpack if "chassis" in header else cells.unpack
        return unpack(
            header,
            arrays,
            unpack_grid(arrays, grid),
            name=str(header["name"]),
            navigator=str(header["navigator"]),
            seed=check_count("the seed", header["seed"]),
            outcome=header["outcome"],
            mapped=bool(header["mapped"]),
            kinds=tuple(map(str, header["kinds"])),
            speeds=tuple(check_number("a speed", speed) for speed in header["speeds"]),
            seconds=arrays["seconds"].astype(float),
        )

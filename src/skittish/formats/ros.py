"""ROS map_server maps: a YAML file and the image that it names."""

import json
import math
import uuid
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, ConfigDict, Field, FiniteFloat, field_validator, model_validator

from skittish.errors import SkittishError
from skittish.formats.documents import Document, Source, tidy
from skittish.formats.files import beside, check_output, find_beside, naming, warn, write_bytes, writing
from skittish.formats.images import Mode, Shading, read_image, to_pgm
from skittish.world.grid import Grid

Share = Annotated[FiniteFloat, Field(ge=0, le=1)]


class _Metadata(Document):
    model_config = ConfigDict(extra="ignore")  # robots' own tools add keys

    image: str
    resolution: Annotated[FiniteFloat, Field(gt=0)]
    origin: tuple[FiniteFloat, FiniteFloat, float]
    negate: bool
    occupied_thresh: Share
    free_thresh: Share
    mode: Annotated[Mode, BeforeValidator(tidy)] = "trinary"

    @field_validator("origin", mode="before")
    @classmethod
    def _three_numbers(cls, origin: Any) -> Any:
        if not isinstance(origin, list) or len(origin) != 3:
            raise ValueError(f"expected [x, y, yaw], not {origin!r:.60}")
        return [*origin[:2], "nan" if "nan" in str(origin[2]).lower() else origin[2]]  # such as Windows' -nan(ind)

    @model_validator(mode="after")
    def _thresholds_in_order(self) -> Self:
        if self.free_thresh > self.occupied_thresh and self.mode != "raw":
            raise ValueError(f"free_thresh {self.free_thresh} is above occupied_thresh {self.occupied_thresh}")
        return self


def describes_ros_map(source: Source) -> bool:
    """Whether a YAML file is meant as a ROS map, even a faulty one, rather than as a scenario."""
    return "image" in source.keys if "map" in source.keys else not source.keys.isdisjoint(_Metadata.model_fields)


def read_ros_map(path: Path) -> Grid:
    source = Source(path)
    if "map" in source.keys and not describes_ros_map(source):
        raise SkittishError("this is a scenario, not a map; give the file that its `map` names")
    metadata = source.validate(_Metadata)
    x, y, yaw = metadata.origin
    if math.isnan(yaw):
        warn(path, "the yaw in origin is not a number; reading it as 0")
        yaw = 0.0
    image = find_beside(path, metadata.image)
    if image != beside(path, metadata.image):
        warn(path, f"there is no image {metadata.image}; reading {image}")
    with source.at("image"), naming(image):
        occupancy = read_image(image, Shading(*(getattr(metadata, field) for field in Shading._fields)))
    return Grid.wrap(occupancy, resolution=metadata.resolution, origin=(x, y, yaw))


def write_ros_map(grid: Grid, path: Path, overwrite: bool) -> None:
    """Write the YAML file and a PGM beside it: trinary, or raw if that is needed to keep partly occupied cells.

    Two files cannot be replaced at once. So while the image is, the YAML file names a spare copy of the new one,
    and at every moment it describes a whole map, the old or the new.
    """
    image, shading = path.with_suffix(".pgm"), Shading("raw" if grid.partial.any() else "trinary")
    for each in (path, image):
        check_output(each, overwrite)
    pgm, spare = to_pgm(grid.occupancy, shading.mode), path.with_suffix(f".{uuid.uuid4().hex[:8]}.pgm")
    with writing(path, overwrite) as yaml_draft:
        yaml_draft.write_bytes(_describe(grid, image, shading))
        with writing(image, overwrite) as image_draft:
            image_draft.write_bytes(pgm)
            if path.exists():
                _switch_to(spare, pgm, path, _describe(grid, spare, shading))
    spare.unlink(missing_ok=True)


def _switch_to(image: Path, pgm: bytes, path: Path, description: bytes) -> None:
    """Replace a map with one whose image has a new name, or leave it as it was."""
    try:
        write_bytes(image, pgm)
        write_bytes(path, description, overwrite=True)
    finally:
        if path.read_bytes() != description:
            image.unlink(missing_ok=True)


def _describe(grid: Grid, image: Path, shading: Shading) -> bytes:
    lines = [
        f"image: {json.dumps(image.name, ensure_ascii=False)}",
        f"mode: {shading.mode}",
        f"resolution: {grid.resolution}",
        f"origin: {list(grid.origin)}",
        "negate: 0",
        f"occupied_thresh: {shading.occupied_thresh}",
        f"free_thresh: {shading.free_thresh}\n",
    ]
    return "\n".join(lines).encode()

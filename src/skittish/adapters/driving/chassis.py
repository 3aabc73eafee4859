"""A robot's body and limits."""

from typing import Any, NamedTuple

from skittish.errors import SkittishError, check_number


class Chassis(NamedTuple):
    """A round base. It drives forward and turns on the spot or, if it is `holonomic`, slides and keeps its heading."""

    radius: float = 0.2  # m, of a disc round the point that it turns about
    max_speed: float = 0.5  # m/s
    max_acceleration: float = 1.0  # m/s², in braking too
    max_turn_rate: float = 1.5  # rad/s
    max_turn_acceleration: float = 3.0  # rad/s²
    margin: float = 0.05  # m kept from walls beyond the radius; steering may spend half of it
    holonomic: bool = False

    def checked(self) -> "Chassis":
        """The same with plain floats, as kernels need. Raises unless every number is above 0."""
        *numbers, holonomic = self
        if holonomic not in (True, False):
            raise SkittishError(f"holonomic must be True or False, not {holonomic!r}")
        floats: Any = (check_number(*field, above=True) for field in zip(self._fields, numbers, strict=False))
        return Chassis(*floats)._replace(holonomic=bool(holonomic))

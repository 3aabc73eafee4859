"""Records as columns to store, and back."""

from typing import Any

import numpy as np
from numpy.typing import NDArray


class Words(dict[Any, int]):
    """Gives each word its place in a list, so that records can hold the place."""

    def __missing__(self, word: Any) -> int:
        return self.setdefault(word, len(self))


def rows(records: NDArray[np.void], dtype: np.dtype[np.void]) -> "zip[tuple[Any, ...]]":
    """Stored records as tuples of plain values."""
    records = records.astype(dtype, casting="equiv")
    return zip(*(records[name].tolist() for name in dtype.names or ()), strict=True)

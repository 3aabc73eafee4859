"""The errors and warnings that a caller's input can cause."""

import difflib
import inspect
import math
from collections.abc import Callable, Iterable
from contextlib import suppress
from importlib.util import find_spec
from numbers import Integral, Real
from typing import Any, TypeVar

T = TypeVar("T")

# The built-in types come first, as asking the abstract ones takes longer than all the rest of a check.
_REALS = (float, int, Real)
_INTEGRALS = (int, Integral)


class SkittishError(Exception):
    """Base of every error that the caller's input causes."""


class NoRouteError(SkittishError):
    """No legal route joins the start to the goal."""


class MissingExtraError(SkittishError, ImportError):
    """A feature needs an optional package that is not installed."""


class SkittishWarning(UserWarning):
    """Input was read, but not as it was written."""


def unknown_name(what: str, name: object, choices: Iterable[str]) -> SkittishError:
    """The error for a misspelt name, with the nearest valid one."""
    choices = list(choices)
    nearest = difflib.get_close_matches(str(name).lower(), choices, n=1)
    hint = f"did you mean {nearest[0]!r}? Choose" if nearest else "choose"
    return SkittishError(f"unknown {what} {name!r}; {hint} from {', '.join(choices)}")


def call_checked(complaint: str, function: Callable[..., T], /, *arguments: Any, **keywords: Any) -> T:
    """Call a function that the user chose. If the arguments do not fit it, raise `complaint` and the cause."""
    try:
        return function(*arguments, **keywords)
    except TypeError as error:
        if error.__traceback__ and error.__traceback__.tb_next:  # the call fitted, and its own code raised
            raise
        raise SkittishError(f"{complaint}: {error}{_spelling_hint(function, keywords)}") from None


def _spelling_hint(function: Callable[..., object], keywords: Iterable[str]) -> str:
    with suppress(ValueError, TypeError):  # it has no signature
        known = inspect.signature(function).parameters.keys()
        for keyword in sorted(keywords - known):
            if nearest := difflib.get_close_matches(keyword.lower(), known - keywords, n=1):
                return f"; did you mean {nearest[0]!r}?"
    return ""


def require_extra(module: str, extra: str) -> None:
    """Raise with the install command unless `module` can be imported."""
    if find_spec(module) is None:
        raise MissingExtraError(f'this needs {module}; in a clone of skittish, run: pip install ".[{extra}]"')


def check_number(what: str, value: object, low: float = 0, high: float = math.inf, *, above: bool = False) -> float:
    """`value` as a finite float from `low` (or just above it) to `high`."""
    try:
        number = float(value) if isinstance(value, _REALS) and not isinstance(value, bool) else math.nan
    except OverflowError:  # an int that no float can hold
        number = math.nan
    if math.isfinite(number) and low <= number <= high and not (above and number == low):
        return number
    raise SkittishError(f"{what} must be a finite number{_bounds(low, high, above)}, not {value!r}")


def check_count(what: str, value: object, low: int = 0, high: float = math.inf) -> int:
    """`value` as an int from `low` to `high`."""
    if isinstance(value, _INTEGRALS) and not isinstance(value, bool) and low <= int(value) <= high:
        return int(value)
    raise SkittishError(f"{what} must be a whole number{_bounds(low, high, False)}, not {value!r}")


def _bounds(low: float, high: float, above: bool) -> str:
    lower = "" if low == -math.inf else f" above {low}" if above else f" of at least {low}"
    return lower if high == math.inf else f"{lower}{' and' if lower else ' of'} at most {high}"

"""How kernels are compiled and cached.

Python validates and allocates; kernels loop. They run without numba's reference counting, which would cost more than
their work, so they can neither create nor return arrays.
"""

import functools
import hashlib
import os
import pickle
import shutil
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from types import SimpleNamespace
from typing import Any, NamedTuple, TypeVar, cast

import numba
import numpy as np
import platformdirs
from numba import extending, types
from numba.core import config, event, serialize
from numba.core.caching import FunctionCache
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler
from numba.core.typing.templates import infer_global

F = TypeVar("F", bound=Callable[..., Any])

_OPTIONS: dict[str, Any] = {"_nrt": False, "error_model": "numpy"}
_ENTRY_OPTIONS: dict[str, Any] = _OPTIONS | {"nogil": True, "no_cfunc_wrapper": True}
_INLINE_OPTIONS: Any = _OPTIONS | {"forceinline": True}
_UNCALLED: dict[str, Any] = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True}  # by anything but a kernel
_PACKAGE = Path(__file__).parent
_CACHES_KEPT = 8  # of different sources, as several environments may share one folder

# For kernels, in which `int(x)` would keep a narrow or unsigned type. To a type checker the result is a plain int.
signed = cast(Callable[[Any], int], np.int64)
short = cast(Callable[[Any], int], np.int16)  # the same, for loops that should stay narrow so as to vectorise


def kernel(function: F) -> F:
    """Compile a function that Python calls. It is cached on disk and releases the GIL."""
    dispatcher: Any = numba.njit(**_ENTRY_OPTIONS)(function)
    with suppress(OSError, RuntimeError):  # with nowhere to write, it is compiled on every run
        if function.__module__.startswith(f"{__package__}."):  # no other source is watched for edits
            dispatcher._cache = _Cache(function)
    return cast(F, dispatcher)


def inlined(function: F) -> F:
    """Compile a small function into each kernel that calls it. From Python it stays a plain function."""
    return _share(function, _INLINE_OPTIONS)


def subroutine(function: F) -> F:
    """Like `inlined`, but called rather than copied: for long functions, which compile sooner that way."""
    return _share(function, _OPTIONS)


def vectorised(function: F) -> F:
    """Like `inlined`, but its arithmetic may be reordered and fused, as loops across samples need. No NaN, no inf."""
    return _share(function, _INLINE_OPTIONS | {"fastmath": True})


def dispatched(function: F) -> F:
    """While compiling, replace `function(thing, ...)` by the method of that name of the NamedTuple `thing`.

    One kernel can then serve several classes and still load from the cache, as it could not if given a function.
    """

    @extending.overload(function, strict=False, jit_options=_INLINE_OPTIONS | {"pipeline_class": _HelperCompiler})
    @functools.wraps(function)
    def pick(thing: Any, *_: Any) -> Any:
        return getattr(thing.instance_class, function.__name__)

    return function


def intrinsic(define: Callable[..., Any]) -> Callable[..., Any]:
    """A function written as LLVM instructions, for kernels only. They call it without the first argument."""
    return cast(Callable[..., Any], extending.intrinsic(define))


@intrinsic
def count_bits(_: Any, word: Any) -> Any:
    """`count_bits(word)`: the ones in a uint64, in one instruction."""
    return types.int64(types.uint64), lambda context, builder, signature, arguments: builder.ctpop(*arguments)


@contextmanager
def on_first_compile(notify: Callable[[], None]) -> Iterator[None]:
    """Call `notify` once if any kernel has to be compiled rather than loaded from the cache."""
    notify_once = functools.cache(notify)

    class Listener(event.Listener):
        def on_start(self, _: event.Event) -> None:
            notify_once()

        def on_end(self, _: event.Event) -> None: ...

    with event.install_listener("numba:compile", Listener()):
        yield


def _share(function: F, options: dict[str, Any]) -> F:
    """Let kernels call a function, which is compiled once for each signature.

    `register_jitable` would compile it again for each kind of caller, which is a sixth of a first run's wait.
    """
    dispatcher: Any = numba.njit(pipeline_class=_HelperCompiler, **options | _UNCALLED)(function)
    function.__dict__["compiled"] = dispatcher  # numba holds it only weakly
    infer_global(function, _Helper(dispatcher))
    return function


class _HelperCompiler(Compiler):
    """Leaves a helper as bitcode, for the kernels that link it to optimise and assemble.

    numba would do both again at every level of nesting, which is a fifth of a first run's wait.
    """

    def compile_extra(self, func: Any) -> Any:
        codegen = self.state.targetctx.codegen()
        self.state.library = _Bitcode(codegen, func.__qualname__)  # type: ignore[no-untyped-call]
        return super().compile_extra(func)  # type: ignore[no-untyped-call]


class _Bitcode(JITCodeLibrary):
    codegen = SimpleNamespace(set_env=lambda *_: None)  # there is no machine code to tell where its globals are

    def _optimize_final_module(self) -> None: ...

    def _finalize_final_module(self) -> None:
        self._finalized = True


class _Helper(types.Dispatcher):
    """Takes a constant argument as any other of its type."""

    def get_call_type(self, context: Any, args: Any, kws: Any) -> Any:
        return super().get_call_type(context, tuple(map(types.unliteral, args)), kws)


extending.register_model(_Helper)(extending.models.OpaqueModel)


class _Cache(FunctionCache):
    """numba's cache, in a folder of our choosing and with a file for each signature.

    `cache=True` has no hook for the second, so this leans on numba's internals, and pyproject.toml caps its version.
    """

    def __init__(self, function: Callable[..., Any]) -> None:
        previous, config.CACHE_DIR = config.CACHE_DIR, _cache_folder()  # type: ignore[attr-defined]
        try:
            super().__init__(function)  # type: ignore[no-untyped-call]
        finally:
            config.CACHE_DIR = previous  # type: ignore[attr-defined]
        self._cache_file = _Entries(Path(self.cache_path), self._impl.filename_base)  # type: ignore[assignment]

    def save_overload(self, sig: Any, data: Any) -> None:
        with suppress(OSError):  # a full disk costs the cache, not the run
            super().save_overload(sig, data)  # type: ignore[no-untyped-call]


class _Entries(NamedTuple):
    """One kernel's compiled signatures, each in a file named after it.

    numba numbers them in an index instead. Two processes that save different signatures at once both take the next
    number, and the index is left naming the other one's machine code.
    """

    folder: Path
    kernel: str

    def load(self, key: object) -> Any:
        with suppress(OSError, EOFError, pickle.UnpicklingError):
            return pickle.loads(self._path(key).read_bytes())

    def save(self, key: object, code: object) -> None:
        draft = self.folder / f"{uuid.uuid4().hex}.tmp"
        try:
            draft.write_bytes(serialize.dumps(code))
            draft.replace(self._path(key))
        finally:
            draft.unlink(missing_ok=True)

    def _path(self, key: object) -> Path:
        name = repr((key, numba.__version__, config.BOUNDSCHECK))  # type: ignore[attr-defined]
        return self.folder / f"{self.kernel}.{hashlib.sha256(name.encode()).hexdigest()[:16]}.nbc"


@functools.cache
def _cache_folder() -> str:
    """A writable folder named after the package's sources. Raises OSError if there is none.

    numba notices edits to a kernel's own file only, and would keep stale copies of what it calls from others.
    """
    sources = b"".join(path.read_bytes() for path in sorted(_PACKAGE.rglob("*.py")))
    shared = os.environ.get("NUMBA_CACHE_DIR")  # what else is in there is not ours to prune
    root = Path(shared, "skittish") if shared else platformdirs.user_cache_path("skittish").expanduser()
    folder = (root / hashlib.sha256(sources).hexdigest()[:16]).absolute()
    folder.mkdir(parents=True, exist_ok=True)
    with suppress(OSError):  # it may be read-only, or another process may be pruning too
        os.utime(folder)
        for old in sorted(root.glob("[0-9a-f]" * 16), key=os.path.getmtime)[:-_CACHES_KEPT]:
            shutil.rmtree(old)
    if not os.access(folder, os.W_OK):
        raise PermissionError(folder)
    return str(folder)

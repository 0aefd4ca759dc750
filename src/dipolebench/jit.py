"""The one way in which the package compiles a loop."""

import contextlib
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

F = TypeVar("F", bound=Callable[..., Any])

# Reordered sums let loops use SIMD. NaN and infinity keep their meaning.
_OPTIONS: dict[str, Any] = {
    "fastmath": {"reassoc", "contract", "nsz", "arcp"},
    "error_model": "numpy",
    "nogil": True,
    "no_cfunc_wrapper": True,  # nothing calls a kernel from C, and the wrapper takes time to compile
}


def kernel(function: F) -> F:
    """Compile `function` on its first call and keep the machine code on disk.

    A kernel may only call kernels of its own file: numba does not notice when another file changes.
    """
    compiled = numba.njit(function, **_OPTIONS)
    # A read-only install with a read-only home has no place for a cache, so each process compiles.
    with contextlib.suppress(RuntimeError):
        compiled.enable_caching()
    return cast(F, compiled)

"""How the kernels are compiled: on first use, once, and without the interpreter lock."""

from collections.abc import Callable
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from typing import Any

from numba import njit
from numba.extending import register_jitable
from numpy.typing import NDArray

Array = NDArray[Any]

_SOURCES = sorted(Path(__file__).parent.glob("*.py"))
ENGINE_DIGEST = sha256(b"".join(path.read_bytes() for path in _SOURCES)).hexdigest()[:16]
"""Changes whenever the source of this package does."""

# Kernels fill arrays that their caller allocates, so they need no reference counts (`_nrt`).
_OPTIONS: dict[str, Any] = {"error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}


def kernel(function: Callable[..., Any]) -> Any:
    """Compile a function that Python calls, and keep the machine code on disk."""
    # numba names its cache after the function and would miss an edit to a step in another file.
    function.__qualname__ += f"_{ENGINE_DIGEST}"
    compiled: Any = njit(nogil=True, **_OPTIONS)(function)
    with suppress(RuntimeError):  # no folder is writable: compile in each process
        compiled.enable_caching()
    return compiled


def step(function: Callable[..., Any]) -> Any:
    """Compile a function that only kernels call, into the body of its caller."""
    return register_jitable(**_OPTIONS, forceinline=True)(function)


def tailored_step(function: Callable[..., Any]) -> Any:
    """A step that is compiled anew for each constant that it is given, so that its loops unroll."""
    options: dict[str, Any] = {**_OPTIONS, "forceinline": True, "no_cpython_wrapper": True}
    return njit(**options)(function)

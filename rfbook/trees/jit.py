"""How the kernels are compiled: on first use, once, and without the interpreter lock."""

import gc
from collections.abc import Callable
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from typing import Any

from llvmlite.binding import Linkage
from numba import njit
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler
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
    compiled: Any = njit(nogil=True, pipeline_class=_KernelCompiler, **_OPTIONS)(function)
    with suppress(RuntimeError):  # no folder is writable: compile in each process
        compiled.enable_caching()
    return compiled


def step(function: Callable[..., Any]) -> Any:
    """Compile a function that only kernels call, into the body of its caller."""
    return register_jitable(forceinline=True, pipeline_class=_StepCompiler, **_OPTIONS)(function)


class _KernelCompiler(Compiler):
    """Compiling makes millions of objects, and searching them for garbage takes a tenth of it."""

    def compile_extra(self, function: Any) -> Any:
        collecting = gc.isenabled()
        gc.disable()
        try:
            return super().compile_extra(function)
        finally:
            if collecting:
                gc.enable()


class _StepCompiler(Compiler):
    """A step is optimised only inside its kernel, where its constant arguments are known."""

    def define_pipelines(self) -> Any:
        self.state.library = _InlineOnly(self.state.targetctx.codegen(), "step")
        return super().define_pipelines()


class _InlineOnly(JITCodeLibrary):
    """Code that gets neither optimised nor turned into machine code by itself."""

    def _optimize_final_module(self) -> None:
        for function in self._final_module.functions:
            if function.linkage == Linkage.external and not function.is_declaration:
                function.linkage = Linkage.available_externally

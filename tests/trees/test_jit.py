import gc

import numpy as np
import pytest
from numba import TypingError, njit

from rfbook.trees.jit import _KernelCompiler, step


@step
def twice(x):
    return x + x


@pytest.mark.parametrize("collecting", [True, False])
def test_compiling_leaves_the_garbage_collector_as_it_was(collecting):
    double = njit(pipeline_class=_KernelCompiler)(lambda x: twice(x))
    try:
        gc.enable() if collecting else gc.disable()
        assert double(np.int64(4)) == 8 and gc.isenabled() == collecting
        with pytest.raises(TypingError):
            double(None)
        assert gc.isenabled() == collecting
    finally:
        gc.enable()

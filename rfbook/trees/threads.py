"""Run kernels on several cores, each with memory of its own."""

import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from typing import Any, TypeVar

import numpy as np

from rfbook.trees.jit import Array

T = TypeVar("T")
R = TypeVar("R")

_KEPT = threading.local()
_MOST_KEPT = 2**24  # bytes under one name


def in_threads(work: Callable[[T], R], items: Sequence[T], threads: int) -> list[R]:
    """``[work(item) for item in items]``. The threads end with the call, so forking is safe."""
    if min(threads, len(items)) <= 1:
        return [work(item) for item in items]
    results: dict[int, R] = {}
    turns, stop = iter(range(len(items))), threading.Event()

    def take_turns() -> None:
        while not stop.is_set() and (turn := next(turns, None)) is not None:
            results[turn] = work(items[turn])

    with ThreadPoolExecutor(threads) as pool:
        try:
            for done in as_completed([pool.submit(take_turns) for _ in items[:threads]]):
                done.result()
        finally:  # after an error or Ctrl-C, no new item is begun
            stop.set()
    return [results[turn] for turn in range(len(items))]


def borrow(name: str, size: int, dtype: Any) -> Array:
    """Like ``np.empty``, but valid only until this thread next borrows the same name.

    A simulation would otherwise spend a tenth of its time getting fresh memory from the system.
    The array starts on a cache line.
    """
    room = vars(_KEPT).get(name)
    if room is None or len(room) < size or room.dtype != dtype:
        needed = (size + size // 8) * np.dtype(dtype).itemsize
        room = np.empty(needed + 64, np.uint8)
        room = room[-room.ctypes.data % 64 :][:needed].view(dtype)
        if size * room.itemsize <= _MOST_KEPT:
            vars(_KEPT)[name] = room
    return room[:size]

"""How time and memory are measured."""

import os
import subprocess
import sys
from collections.abc import Callable
from time import perf_counter


def _once(work: Callable[[], object]) -> float:
    start = perf_counter()
    work()
    return perf_counter() - start


def best(work: Callable[[], object]) -> float:
    """The fewest seconds in up to five runs, starting none after half a second."""
    times = [_once(work)]
    while len(times) < 5 and sum(times) < 0.5:
        times.append(_once(work))
    return min(times)


def in_turns(*works: Callable[[], object]) -> list[float]:
    """The fewest seconds of each in seven rounds. A busy spell of the machine then slows all."""
    rounds = [[_once(work) for work in works] for _ in range(7)]
    return [min(times) for times in zip(*rounds, strict=True)]


def in_new_python(code: str, **environment: str) -> float:
    """The number that some code prints in a process of its own."""
    command = [sys.executable, "-c", code]
    return float(subprocess.check_output(command, env={**os.environ, **environment}))


def peak_megabytes(code: str) -> float:
    """The most memory that a process which runs some code ever holds. Linux only."""
    # Not getrusage: a child's peak there starts at the size of its parent.
    report = "print(open('/proc/self/status').read().split('VmHWM:')[1].split()[0])"
    return in_new_python(f"{code}\n{report}") * 1024 / 1e6

"""What is timed. Each section yields rows of (work, case, program, value)."""

import subprocess
import sys
from collections.abc import Callable, Iterator
from functools import partial
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from llvmlite.binding import get_host_cpu_features

from benchmarks.programs import Job, time_job
from benchmarks.stopwatch import best, in_new_python, in_turns, peak_megabytes
from rfbook import ForestRegressor, Scenario, simulate
from rfbook.simulation import Experiment

Rows = Iterator[tuple[str, str, str, float | None]]

TREES = 500


def _five_levels(rng: np.random.Generator, n: int) -> np.ndarray:
    return rng.integers(0, 5, size=(n, 10)).astype(float)


def _scenario(n: int, p: int) -> Scenario:
    return Scenario("mars" if p >= 5 else "hidden", n=n, p=p)


def _experiment(scenario: Scenario, test_size: int = 10_000, nodesize: int = 5) -> dict[str, Any]:
    """The arguments of ``simulate`` for bagging and the forest."""
    draws = {"bagging": scenario.p, "forest": max(1, scenario.p // 3)}
    return {
        "scenario": scenario,
        "learners": {
            k: ForestRegressor(TREES, max_features=m, nodesize=nodesize) for k, m in draws.items()
        },
        # A few seconds' worth, over which rfbook's set-up and standard errors are spread.
        "replications": max(32, 300_000 // (scenario.n * (scenario.p + 8))),
        "test_size": test_size,
    }


def _ours(options: dict[str, Any]) -> float:
    """Seconds for both learners to be fitted to one training set, and scored."""
    run = partial(simulate, **options, n_jobs=1, progress=False)
    run(replications=2, trees=2)  # compiles, or loads what was compiled
    return best(lambda: run().summary()) / options["replications"]


def _one_replication(programs: list[str], options: dict[str, Any]) -> dict[str, float | None]:
    """Those seconds, for each program."""
    seconds: dict[str, float | None] = {"rfbook": _ours(options)}
    experiment = Experiment(**options)
    (X, y), points = experiment.training_set(0), experiment.test_set()[0]
    forests = options["learners"].values()
    jobs = [Job(X, y, points, TREES, forest.max_features, forest.nodesize) for forest in forests]
    for program in programs[1:]:
        done = [times.fit + times.predict for job in jobs if (times := time_job(program, job))]
        seconds[program] = sum(done) if len(done) == len(jobs) else None
    return seconds


_ONE_SHAPE = """
from benchmarks.cases import _experiment, _ours, _scenario
print(_ours(_experiment(_scenario({n}, {p}))))
"""


def simulations(programs: list[str]) -> Rows:
    """The shapes of the paper. rfbook is timed again as if the processor stopped at AVX2."""
    for n, p in product((100, 250, 500), (2, 5, 15, 60)):
        case = f"n = {n}, p = {p}"
        seconds = _one_replication(programs, _experiment(_scenario(n, p)))
        yield from (("simulate", case, *each) for each in seconds.items())
        if get_host_cpu_features().get("avx2"):
            target = {"NUMBA_CPU_NAME": "x86-64-v3", "NUMBA_CPU_FEATURES": ""}
            seconds["rfbook"] = in_new_python(_ONE_SHAPE.format(n=n, p=p), **target)
            yield from (("simulate, compiled for AVX2", case, *each) for each in seconds.items())


def other_simulations(programs: list[str]) -> Rows:
    """Shapes that the paper does not have."""
    usual = _scenario(250, 5)
    cases = {
        "p = 1": (Scenario(lambda X: np.sin(3 * X[:, 0]), p=1), 10_000, 5),
        "n = 100, p = 200": (_scenario(100, 200), 10_000, 5),
        "n = 1,500": (_scenario(1500, 5), 10_000, 5),
        "p = 10, five values each": (Scenario("linear", covariates=_five_levels), 10_000, 5),
        "nodesize 1": (usual, 10_000, 1),
        "200 test points": (usual, 200, 5),
        "50,000 test points": (usual, 50_000, 5),
    }
    for case, settings in cases.items():
        seconds = _one_replication(programs, _experiment(*settings))
        yield from (("simulate, other shapes", case, *each) for each in seconds.items())


def table(n: int, tied: bool = False, p: int = 20) -> tuple[np.ndarray, np.ndarray]:
    """Covariates, rounded to about ten values each if ``tied``, and a noisy target."""
    X, y = Scenario("mars", p=p).sample(n, seed=n)
    return np.round(1.5 * X) if tied else X, y


def estimators(programs: list[str]) -> Rows:
    """Fit, and predict as many new rows."""
    sizes, jobs = {500: 200, 10_000: 40, 100_000: 10}, {}
    for (n, trees), tied in product(sizes.items(), (False, True)):
        case = f"{n:,} rows{', tied' * tied}, {trees} trees"
        jobs[case] = Job(*table(n, tied), table(n + 1, tied)[0][:n], trees, mtry=6)
    wide = Job(*table(2000, p=900), table(2001, p=900)[0][:2000], 60, mtry=30)
    jobs["2,000 rows, p = 900, m = 30, 60 trees"] = wide
    for (case, job), program in product(jobs.items(), programs):
        times = time_job(program, job) or (None, None, None)
        for work, seconds in zip(("fit", "predict", "predict one row"), times, strict=True):
            yield work, case, program, seconds
    for n, classes in ((500, 2), (10_000, 2), (10_000, 10), (100_000, 3)):
        X, y = table(n)
        labels = np.argsort(np.argsort(y)) * classes // n
        job = Job(X, labels, X[:1], sizes[n], mtry=4, nodesize=1, classify=True)
        for program in programs:
            timed = time_job(program, job)
            case = f"{n:,} rows, {classes} classes, {sizes[n]} trees"
            yield "fit a classifier", case, program, timed.fit if timed else None


def scaling(_: list[str]) -> Rows:
    """How many times longer ten times the work takes, and how much faster two cores are."""

    def simulation(n: int = 250, **changes: int) -> Callable[[], object]:
        options = {"replications": 64, "trees": 200, "test_size": 10_000, "n_jobs": 1, **changes}
        return lambda: simulate(_scenario(n, 5), **options, progress=False).summary()

    more = {"n": 2500, "test_size": 100_000, "trees": 2000, "replications": 640}
    usual, *longer = in_turns(simulation(), *(simulation(**{k: v}) for k, v in more.items()))
    for name, seconds in zip(more, longer, strict=True):
        yield "ten times", f"simulate, {name}", "rfbook", seconds / usual
    alone, shared = in_turns(*(simulation(trees=500, replications=128, n_jobs=k) for k in (1, 2)))
    yield "two cores", "simulate", "rfbook", alone / shared

    fits, predictions = [], []
    for n, n_jobs in ((10_000, 1), (100_000, 1), (100_000, 2)):
        (X, y), model = table(n), ForestRegressor(40, n_jobs=n_jobs, random_state=0)
        fits.append(partial(model.fit, X, y))
        predictions.append(partial(model.predict, X))
    for case, works in (("fit", fits), ("predict", predictions)):
        small, large, shared = in_turns(*works)
        yield "ten times", f"{case}, rows", "rfbook", large / small
        yield "two cores", case, "rfbook", large / shared


def memory(_: list[str]) -> Rows:
    """Peak megabytes of a whole process."""
    forests = {
        "rfbook": "from rfbook import ForestRegressor as F; f = F()",
        "scikit-learn": "from sklearn.ensemble import RandomForestRegressor as F\n"
        "f = F(min_samples_split=6)",
    }
    for n, p, m, trees in ((100_000, 20, 6, 100), (20_000, 500, 22, 20), (500, 20, 6, 500)):
        case = f"fit, {n:,} rows, p = {p}, m = {m}, {trees} trees"
        with TemporaryDirectory() as folder:  # drawing the data would load rfbook into both
            np.savez(path := str(Path(folder, "table.npz")), *table(n, p=p))
            fit = f"""
import numpy as np
f.set_params(n_estimators={trees}, max_features={m}).fit(*np.load({path!r}).values())"""
            for program, forest in forests.items():
                yield "peak memory", case, program, peak_megabytes(forest + fit)
    code = "from rfbook import *; simulate(Scenario('mars'), replications=5000, progress=False)"
    yield "peak memory", "simulate, 5,000 replications", "rfbook", peak_megabytes(code)


_FIRST_USE = """
import time, numpy as np
from rfbook.trees import ForestRegressor, RankedPoints
X, start = np.random.default_rng(0).normal(size=(9, 3)), time.perf_counter()
ForestRegressor(1).fit(X, X[:, 0]).predict(X)
ForestRegressor(1).tree_moments(X, X[:, 0], RankedPoints(X), 0)
ForestRegressor(1).fit(np.sign(X), X[:, 0])  # tied values need the general form of the grower
print(time.perf_counter() - start)
"""


def start_up(_: list[str]) -> Rows:
    """Seconds before any work is done."""
    command = [str(Path(sys.executable).with_name("rfbook")), "--help"]
    yield "start-up", "`rfbook --help`", "rfbook", best(lambda: subprocess.check_output(command))
    with TemporaryDirectory() as cache:
        for case in ("first use (compiles)", "first use in a later process"):
            yield "start-up", case, "rfbook", in_new_python(_FIRST_USE, NUMBA_CACHE_DIR=cache)


SECTIONS = {
    section.__name__.replace("_", "-"): section
    for section in (simulations, other_simulations, estimators, scaling, memory, start_up)
}

"""Carrying experiments through: look in the store, hand out what is missing, keep the result."""

import time
import warnings
from collections import deque
from concurrent.futures import Future, wait

import numpy as np
from tqdm import tqdm

from rfbook.simulation.estimators import summarise
from rfbook.simulation.experiment import Experiment
from rfbook.simulation.fingerprint import maker
from rfbook.simulation.moments import Group
from rfbook.simulation.replicate import Bench
from rfbook.simulation.result import Result
from rfbook.simulation.store import FolderStore, MemoryStore
from rfbook.simulation.workers import Workers

SAVE_EVERY = 2.0  # seconds; an experiment that ends sooner is stored only when whole


class Job:
    """One experiment on its way to a result."""

    def __init__(self, experiment: Experiment, key: str, store: FolderStore | MemoryStore) -> None:
        self.bench = Bench(experiment)
        self.key, self.store = key, store
        self.groups = experiment.groups()
        self.done: dict[range, Group] = {}
        self.unsaved: list[range] = []
        self.saved_at = time.monotonic()
        self.reported = 0

    def stored_result(self) -> Result | None:
        """The whole result, if the store has it."""
        arrays = self.store.get(self.key)
        if arrays is None or not self._still_holds(arrays["check"], 0):
            return None
        self._discard_groups()  # a run that was killed as it finished may have left some
        return Result(self.bench.experiment, {k: v for k, v in arrays.items() if k != "made_by"})

    def resume(self) -> list[range]:
        """Take up the groups that the store has, and return the others."""
        for group in self.groups:
            if (arrays := self.store.get(self._name(group))) is not None:
                self.done[group] = Group.from_arrays(arrays)
        first = next(iter(self.done), None)
        if first is not None and not self._still_holds(self.done[first].scores, first.start):
            self.done.clear()
        self.bench.progress = sum(map(len, self.done))
        return [group for group in self.groups if group not in self.done]

    def add(self, group: range, outcome: Group) -> None:
        """Take in a finished group."""
        self.done[group] = outcome
        self.unsaved.append(group)
        if time.monotonic() - self.saved_at > SAVE_EVERY and len(self.done) < len(self.groups):
            self.save()

    def report(self, bar: tqdm) -> None:
        """Move the bar on. Threads count each replication; a cluster, only whole groups."""
        count = max(self.bench.progress, sum(map(len, self.done)))
        bar.update(count - self.reported)
        self.reported = count

    def save(self) -> None:
        """Store the groups that are not stored yet."""
        while self.unsaved:
            group = self.unsaved.pop()
            self.store.put(self._name(group), self.done[group].arrays())
        self.saved_at = time.monotonic()

    def finish(self, check: bool) -> Result:
        """Summarise the groups, always in the same order, and store the result in their place."""
        bench = self.bench
        arrays = summarise([self.done[group] for group in self.groups], bench.noise, bench.trees)
        arrays["scale"] = np.array(bench.experiment.scenario.scale)
        if check and not bench.reproduces(arrays["check"][:1]):
            self._discard_groups()
            raise RuntimeError(
                f"the cluster's results for {bench.experiment.scenario} differ from this "
                "machine's: its workers hold other code, or f or a learner is not seeded"
            )
        self.store.put(self.key, {**arrays, "made_by": np.array(maker())})
        self._discard_groups()
        return Result(bench.experiment, arrays)

    def _name(self, group: range) -> str:
        return f"{self.key}-{group.start}"

    def _discard_groups(self) -> None:
        self.unsaved.clear()
        for group in self.groups:
            self.store.discard(self._name(group))

    def _still_holds(self, scores: np.ndarray, first: int) -> bool:
        """Redo one replication, to catch a change that the key misses, as in a file f reads."""
        if self.bench.reproduces(scores[:1], first):
            return True
        warnings.warn(
            f"stored work on {self.bench.experiment.scenario} no longer matches what f and the "
            "learners give; computing it again",
            stacklevel=2,
        )
        self._discard_groups()
        return False


def carry_out(
    plan: dict[str, Experiment],
    store: FolderStore | MemoryStore,
    workers: Workers,
    bar: tqdm,
    remote: bool,
) -> dict[str, Result]:
    """Run experiments, given by key. Workers start on the next while one is being summed up."""
    results: dict[str, Result] = {}
    waiting: deque[tuple[Job, range, Future[Group]]] = deque()

    def collect() -> None:
        job, group, future = waiting[0]
        while wait([future], timeout=0.2).not_done:
            job.report(bar)
        job.add(group, future.result())
        job.report(bar)
        if len(job.done) == len(job.groups):
            results[job.key] = job.finish(check=remote)
        waiting.popleft()

    try:
        for key, experiment in plan.items():
            job = Job(experiment, key, store)
            if (stored := job.stored_result()) is not None:
                results[key] = stored
                bar.update(experiment.replications)
                continue
            missing = job.resume()
            job.report(bar)
            if not missing:
                results[key] = job.finish(check=remote)
            for group in missing:
                waiting.append((job, group, workers.submit(job.bench, group)))
                if len(waiting) > 8 + 4 * workers.size:
                    collect()
        while waiting:
            collect()
    except KeyboardInterrupt:
        if waiting:
            waiting[0][0].save()
        raise
    return results

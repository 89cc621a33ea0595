"""Open a result that was stored by any release, whatever its engine."""

import os
from pathlib import Path

import numpy as np

from rfbook.simulation.experiment import Experiment
from rfbook.simulation.result import Result
from rfbook.simulation.store import FolderStore

# A stored result names the code and the NumPy that made it. Those of release 0.1.0 do not.
_FIRST_CODE = "17aac123df460d10a7f7d716143751e17dc3b1b2e6061cb4236f4c9354774689"
_FIRST_NUMPY = "2.4.6"


def reopen(experiment: Experiment, store: str | os.PathLike[str]) -> Result:
    """The finished result that a store holds for an experiment, exactly as it was stored.

    ``simulate`` passes over results of another engine, since it would now draw other trees. This
    reads them. It runs nothing, and takes the newest if there are several.

    Parameters
    ----------
    experiment : Experiment
        Made from the arguments that ``simulate`` was given.
    store : path
        The folder that it was given.
    """
    from rfbook.simulation.fingerprint import fingerprint

    if not isinstance(experiment, Experiment):
        raise TypeError(f"experiment must be an Experiment; got {experiment!r}")
    if not Path(store).expanduser().is_dir():
        raise FileNotFoundError(f"store must be a folder that exists; got {store!r}")
    kept = FolderStore(store)
    for name in kept.results():
        arrays = kept.get(name) or {}
        makers = [[_FIRST_CODE, _FIRST_NUMPY], [_FIRST_CODE, np.__version__]]
        if "made_by" in arrays:
            makers = [arrays.pop("made_by").tolist()]
        if arrays and any(fingerprint(experiment, maker) == name for maker in makers):
            return Result(experiment, arrays)
    raise LookupError(
        f"{store} has no finished result for {experiment.scenario} with these learners, "
        "replications, trees, test_size and seed"
    )

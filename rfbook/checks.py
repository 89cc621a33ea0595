"""The checks of arguments that every layer needs."""

from numbers import Integral
from typing import Any


def whole_number(name: str, value: Any, least: int = 1) -> int:
    """Return ``value`` as an int, or raise an error that names the argument."""
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < least:
        raise ValueError(f"{name} must be a whole number of at least {least}; got {value!r}")
    return int(value)


def thread_count(n_jobs: Any) -> int:
    """How many threads ``n_jobs`` asks for, by scikit-learn's convention."""
    import joblib  # slow to import, and reading results does not need it

    whole = isinstance(n_jobs, Integral) and not isinstance(n_jobs, bool)
    if n_jobs is not None and (not whole or n_jobs == 0):
        raise ValueError(
            f"n_jobs must be a number of threads, -1 for all cores or None; got {n_jobs!r}"
        )
    # These are threads, which any process may start; joblib's default counts processes.
    if n_jobs is None:
        return int(joblib.effective_n_jobs(None))
    return int(n_jobs if n_jobs > 0 else max(joblib.cpu_count() + 1 + n_jobs, 1))

"""The environment variables of a hosted process, which must not depend on who starts it.

joblib and Dask set thread counts for their workers, and Dask sets a hash seed and tunes the allocator. A bot
that inherited those would play other moves, at another speed, in a worker.
"""

import os
from collections.abc import Mapping

_THREAD_COUNTS = (
    "OMP_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "MKL_NUM_THREADS",
    "BLIS_NUM_THREADS",
    "VECLIB_MAXIMUM_THREADS",
    "NUMBA_NUM_THREADS",
    "NUMEXPR_NUM_THREADS",
)
_OTHERS_SET_IN_WORKERS = ("MALLOC_TRIM_THRESHOLD_", "ENABLE_IPC")


def chosen_variables() -> dict[str, str]:
    """Return the user's values for what workers overwrite. Call this in the process that owns the job."""
    threads = os.environ.get("OMP_NUM_THREADS", "").partition(",")[0] or "1"
    given = {name: os.environ[name] for name in (*_THREAD_COUNTS, *_OTHERS_SET_IN_WORKERS) if os.getenv(name)}
    return dict.fromkeys(_THREAD_COUNTS, threads) | given


def hosted_environment(chosen: Mapping[str, str]) -> dict[str, str]:
    inherited = {name: value for name, value in os.environ.items() if name not in _OTHERS_SET_IN_WORKERS}
    # The hash seed is never inherited: Dask's LocalCluster sets one in the user's own process too.
    return {**inherited, **chosen, "PYTHONHASHSEED": "0"}


def adopt_environment(owners: Mapping[str, str]) -> None:
    """Give a local worker its owner's variables, but keep its thread counts, which Numba cannot change."""
    for name in {*os.environ, *owners}.difference(_THREAD_COUNTS):
        if name not in owners:
            del os.environ[name]
        elif os.environ.get(name) != owners[name]:
            os.environ[name] = owners[name]

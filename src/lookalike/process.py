"""How the processes that lookalike starts are set up. A program that only imports it is left as it is."""

import os
import sys

_ENVIRONMENT = {
    "OMP_WAIT_POLICY": "PASSIVE",  # With threads that spin, two processes on the same cores take ten times as long.
    # glibc would hand each batch's activations back to the system, and fault them in again for the next.
    "MALLOC_MMAP_THRESHOLD_": str(2**28),
    "MALLOC_TRIM_THRESHOLD_": str(2**29),
    "THP_MEM_ALLOC_ENABLE": "1",  # torch then asks for huge pages, which fault 512 times less often.
}
#: For another Python to run first.
TUNING = "from lookalike.process import tune_process; tune_process()"


def tune_process() -> None:
    """Call it before torch is imported. glibc's part reaches only child processes, and the user's own values stand."""
    os.environ.update(_ENVIRONMENT | dict(os.environ))
    # nbformat and altair import jsonschema, which spends seconds on this optional parser if JupyterLab brought it.
    sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]

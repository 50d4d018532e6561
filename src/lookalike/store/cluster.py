"""Stored steps on Dask workers. They share the store's folder, so only arguments travel and no result does.

A worker that dies lets go of its entry's lock. Dask hands the step to another, which resumes from the draft.
"""

import os
import pickle
import tempfile
import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from lookalike.errors import LookalikeError
from lookalike.process import tune_process
from lookalike.progress import announce, track

if TYPE_CHECKING:
    from distributed import Client

    from lookalike.store.entries import Entry

_PATIENCE = 10  # seconds, for the scheduler to answer
_one_step = threading.Lock()  # A step takes all its threads, and training seeds torch's one generator.


@contextmanager
def connected(address: str) -> Iterator["Client"]:
    from distributed import Client

    try:
        client = Client(address, timeout=_PATIENCE, set_as_default=False)
    except (OSError, ValueError) as error:
        raise LookalikeError(f"No Dask scheduler answers at {address}: {error}") from None
    with client:
        yield client


def make_on_workers(address: str, root: Path, entries: Sequence["Entry"], what: str) -> None:
    import torch
    from distributed import KilledWorker, as_completed

    root.mkdir(parents=True, exist_ok=True)
    with connected(address) as client, tempfile.NamedTemporaryFile(dir=root, prefix=".shared-") as sign:
        if not client.nthreads():
            announce(f"Waiting for a worker to join {address}")
        work = [pickle.dumps(entry) for entry in entries]
        futures = client.map(_make, work, sign=sign.name, threads=torch.get_num_threads(), pure=False)
        try:
            for future in track(as_completed(futures, loop=client.loop), f"{what}, on the cluster", len(futures)):
                future.result()
        except KilledWorker:
            raise LookalikeError(f"{what} killed several workers in turn. They may need more memory.") from None
        except CancelledError:
            raise LookalikeError(f"The scheduler at {address} is gone. Build again: finished work is kept.") from None


def _make(pickled: bytes, sign: str, threads: int) -> None:
    """The entry comes as bytes, since opening it imports torch, which must wait for `tune_process`."""
    if not Path(sign).exists():
        raise LookalikeError(f"A worker cannot see the store, {Path(sign).parent}. Put it on a shared file system.")
    with _one_step:
        tune_process()
        import torch

        torch.set_num_threads(min(threads, len(os.sched_getaffinity(0))))  # Another number would round differently.
        entry = pickle.loads(pickled)
        try:
            same = entry.folder == entry.located()
        except FileNotFoundError as error:
            raise LookalikeError(f"A worker cannot see {error.filename}. Put it on a shared file system.") from None
        if not same:
            raise LookalikeError("A worker has other code, libraries or files. Start it again, from this environment.")
        entry.made()

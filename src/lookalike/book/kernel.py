"""The kernel of a build. All chapters share it, so that torch and R are loaded once."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, Self

from jupyter_client.asynchronous.client import AsyncKernelClient
from jupyter_client.manager import KernelManager

from lookalike.process import TUNING, tune_process

_ARGUMENTS = (
    "--log-level=CRITICAL",  # Being shut down can log an error.
    "--HistoryManager.enabled=False",
    f"--IPKernelApp.exec_lines={TUNING}",
)
_PATIENCE = 120  # seconds, for it to start


class Kernel(KernelManager):
    _client: AsyncKernelClient | None = None

    def client(self, **options: Any) -> Any:
        """papermill asks for a new one in each chapter, and closes none."""
        self.close_client()
        self._client = super().client(**options)  # type: ignore[assignment]
        return self._client

    def close_client(self) -> None:
        if self._client:
            self._client.stop_channels()
            self._client = None

    def emptied(self) -> Self:
        """With no name left from the chapter before."""
        client = self.blocking_client()
        client.start_channels(hb=False)
        try:
            client.execute("get_ipython().reset(new_session=True)", silent=True, reply=True, timeout=_PATIENCE)
        finally:
            client.stop_channels()
        return self


@contextmanager
def running_kernel() -> Iterator[Kernel]:
    tune_process()
    os.environ.setdefault("JUPYTER_PREFER_ENV_PATH", "1")  # This environment's kernel, whatever others the user has.
    with tempfile.TemporaryDirectory() as sockets:  # It listens on private sockets, not on ports.
        kernel = Kernel(
            kernel_name="python3", transport="ipc", ip=f"{sockets}/kernel", client_factory=AsyncKernelClient
        )
        kernel.start_kernel(extra_arguments=list(_ARGUMENTS))
        try:
            yield kernel
        finally:
            kernel.close_client()
            kernel.shutdown_kernel(now=True)  # Unloading torch in good order takes seconds.

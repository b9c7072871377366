"""Running a notebook in a kernel of our own, whatever kernels are registered and whatever it was saved with."""

import contextlib
import os
import signal
import tempfile
from collections.abc import AsyncIterator
from pathlib import Path
from typing import Any

from jupyter_client.kernelspec import KernelSpec
from jupyter_client.manager import AsyncKernelManager
from nbclient import NotebookClient

from sim.execution.kernel import has_room_for_sockets, kernel_command


class OwnKernel(AsyncKernelManager):
    @property
    def kernel_spec(self) -> KernelSpec:
        return KernelSpec(argv=kernel_command(), language="python", display_name="boardsim")


def _environment(scratch: Path) -> dict[str, str]:
    return {
        **os.environ,
        # With any other backend, such as Agg, figures would vanish from the notebook without an error.
        "MPLBACKEND": "module://matplotlib_inline.backend_inline",
        "IPYTHONDIR": str(scratch),
        "JUPYTER_RUNTIME_DIR": str(scratch),
        "PYTHONUTF8": "1",
    }


@contextlib.asynccontextmanager
async def kernel_for(notebook: Any, folder: Path, log: Path) -> AsyncIterator[NotebookClient]:
    """A client on a running kernel. On leaving, the kernel and all that it started are ended."""
    with tempfile.TemporaryDirectory(prefix="boardsim-") as name, log.open("ab") as output:
        scratch = Path(name)
        manager = OwnKernel(connection_file=str(scratch / "kernel.json"))
        if has_room_for_sockets(scratch, len("socket-99")):
            # Sockets in a private folder, since kernels that start together can race for a port.
            manager.transport, manager.ip = "ipc", str(scratch / "socket")
        client = NotebookClient(notebook, km=manager, timeout=None, startup_timeout=180, record_timing=False)
        client.reset_execution_trackers()
        group = None
        try:
            options = {"env": _environment(scratch), "cwd": str(folder), "stdout": output, "stderr": output}
            await manager.start_kernel(independent=os.name == "posix", **options)
            group = getattr(manager.provisioner, "pid", None)
            await client.async_start_new_kernel_client()
            yield client
        finally:
            if group and os.name == "posix":
                with contextlib.suppress(ProcessLookupError, PermissionError):
                    os.killpg(group, signal.SIGKILL)
            if client.kc:
                client.kc.stop_channels()
            if manager.has_kernel:
                await manager.shutdown_kernel(now=True)

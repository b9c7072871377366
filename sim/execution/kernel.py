"""A Jupyter kernel that ends with its parent: `python -m sim.execution.kernel PARENT_PID -f CONNECTION_FILE`."""

import os
import sys

LONGEST_SOCKET_PATH = 103  # bytes, on macOS


def has_room_for_sockets(folder: str | os.PathLike[str], name_length: int) -> bool:
    """Whether a kernel can use sockets with names so long in a folder. If not, it needs ports on the loopback."""
    return os.name == "posix" and len(os.fsencode(folder)) + 1 + name_length <= LONGEST_SOCKET_PATH


def kernel_command() -> list[str]:
    """How this process starts such a kernel, on its own Python."""
    # -P and ignore_cwd keep a user's sim.py or policies.py in the working folder from hiding ours.
    options = ["--InteractiveShellApp.ignore_cwd=True", "--HistoryManager.enabled=False"]
    return [sys.executable, "-P", "-m", "sim.execution.kernel", str(os.getpid()), "-f", "{connection_file}", *options]


if __name__ == "__main__":
    from sim.execution.orphans import end_with_parent

    end_with_parent(int(sys.argv.pop(1)), whole_group=True)

    from ipykernel import kernelapp

    kernelapp.launch_new_instance()

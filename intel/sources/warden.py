"""Runs a server, and ends its process group when the server or its client is gone, even by `kill -9`.

This is a script, started as the leader of a new group: `python warden.py CLIENT_PID COMMAND...`.
It passes SIGTERM on to the server. Windows has no such groups; the MCP library puts servers in a job object there.
"""

import os
import signal
import subprocess
import sys
from collections.abc import Sequence
from contextlib import suppress


def guarded(command: Sequence[str]) -> list[str]:
    """The command under a warden. It must be started in a new session."""
    return [*command] if os.name == "nt" else [sys.executable, "-I", "-S", __file__, str(os.getpid()), *command]


if __name__ == "__main__":
    try:
        server = subprocess.Popen(sys.argv[2:])
        signal.signal(signal.SIGTERM, lambda number, frame: server.terminate())
        while server.returncode is None and os.getppid() == int(sys.argv[1]):
            with suppress(subprocess.TimeoutExpired):
                server.wait(0.2)
        server.kill()
        server.wait()
    except OSError as error:
        print(error, file=sys.stderr, flush=True)
    os.killpg(os.getpid(), signal.SIGKILL)

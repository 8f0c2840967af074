"""Dagster's web server and daemon, on loopback."""

import os
import signal
import socket
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

from intel.errors import InputError
from intel.launcher.home import dagster_home
from intel.launcher.runs import open_instance
from intel.settings import Settings
from intel.sources.warden import guarded
from intel.store import records
from intel.store.files import Store

STOP_SECONDS = 20
"""How long Dagster may take to stop in good order."""


def serve_ui(settings: Settings, port: int) -> int:
    try:
        socket.create_server(("127.0.0.1", port)).close()
    except OSError as error:
        raise InputError(f"Cannot use port {port}: {error.strerror}. Choose another with --port.") from None
    keys = [one.key for one in records.tracked(Store(settings.data))]
    open_instance(settings).add_dynamic_partitions("competitor", keys)
    folder = dagster_home(settings)
    env = os.environ | {"DAGSTER_HOME": str(folder), "INTEL_HOME": str(settings.home)}
    env["PYTHONWARNINGS"] = "ignore:Function `dev_command` is superseded,ignore:Parameter `owners`"
    where = ["--host", "127.0.0.1", "--port", str(port), "--workspace", str(folder / "workspace.yaml")]
    quiet = ["--log-level", "warning", "--code-server-log-level", "warning"]
    return _serve([sys.executable, "-m", "dagster", "dev", *where, *quiet], env, folder)


def _serve(command: list[str], env: dict[str, str], folder: Path) -> int:
    """Until interrupted. Dagster does not wait for its code servers and their runs, so its whole group is ended."""
    # A shell's "ignore" would be handed down, and Dagster would then ignore SIGTERM too.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    server = subprocess.Popen(guarded(command), env=env, cwd=folder, start_new_session=True)
    try:
        server.wait()
        return 1
    except KeyboardInterrupt:
        with suppress(subprocess.TimeoutExpired, KeyboardInterrupt):
            if os.name != "nt":  # There, Ctrl-C reaches the server by itself.
                server.terminate()
            server.wait(STOP_SECONDS)
        return 0
    finally:
        _end_group(server)


def _end_group(leader: "subprocess.Popen[bytes]") -> None:
    leader.kill()
    leader.wait()
    # The dead stay in a group until they are reaped, which in a container may be never.
    deadline = time.monotonic() + 2
    with suppress(ProcessLookupError, PermissionError):
        while os.name != "nt" and time.monotonic() < deadline:
            os.killpg(leader.pid, signal.SIGKILL)
            time.sleep(0.02)

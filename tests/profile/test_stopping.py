"""A command that is told to stop leaves nothing behind that could write."""

import os
import subprocess
import sys
import threading
from contextlib import contextmanager, suppress

import psutil
import pytest

from tests.real.servers import free_port, wait_until
from tests.standins.server import Reply, Server

pytestmark = pytest.mark.skipif(os.name == "nt", reason="Windows has no SIGTERM.")


@contextmanager
def started(log, *words):
    with log.open("wb") as output:
        command = psutil.Popen(
            [sys.executable, "-m", "intel", *words], stdin=subprocess.PIPE, stdout=output, stderr=output
        )
    try:
        yield command
    finally:
        with suppress(psutil.NoSuchProcess):
            command.kill()
        command.stdin.close()


def running(processes, words=""):
    found = []
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            if process.status() != psutil.STATUS_ZOMBIE and words in " ".join(process.cmdline()):
                found.append(process)
    return found


@pytest.mark.parametrize("ending", ["terminate", "kill"])
def test_dagster_ends_with_the_ui_that_is_still_starting(tmp_path, ending):
    with started(tmp_path / "log", "ui", "--port", str(free_port())) as ui:
        wait_until(lambda: running(ui.children(recursive=True), "dagster._daemon"))
        children = ui.children(recursive=True)
        try:
            getattr(ui, ending)()
            code = ui.wait(60)
            if ending == "kill":
                psutil.wait_procs(children, 5)
            else:
                assert code == 0
            assert not running(children)
        finally:
            for process in running(children):
                process.kill()


def test_sigterm_ends_the_workers_before_the_command(tmp_path):
    asked, over = threading.Event(), threading.Event()

    def hang(request):
        asked.set()
        over.wait(60)
        return Reply("")

    with Server(hang) as rival, started(tmp_path / "log", "profile", rival.url, "--yes") as command:
        try:
            assert asked.wait(60)
            workers = [worker for server in command.children() for worker in server.children()]
            command.terminate()
            assert command.wait(30) == 130
            assert workers and not running(workers)
        finally:
            over.set()


def test_sigterm_ends_an_mcp_server_whose_input_is_open(tmp_path):
    with started(tmp_path / "log", "mcp") as server:
        server.stdin.write(b'{"jsonrpc": "2.0", "id": 1, "method": "ping"}\n')
        server.stdin.flush()
        wait_until(lambda: '"id"' in (tmp_path / "log").read_text())
        server.terminate()
        server.wait(10)

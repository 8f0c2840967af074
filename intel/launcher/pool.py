"""Worker processes, each running one Dagster run at a time. Threads would deadlock in Dagster's logging."""

import functools
import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Generator
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from multiprocessing import forkserver
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from intel.errors import IntelError
from intel.settings import Settings, load_settings

if TYPE_CHECKING:
    from dagster import JobDefinition


class Outcome(NamedTuple):
    error: str = ""
    warnings: tuple[str, ...] = ()


@contextmanager
def workers(settings: Settings) -> Generator[ProcessPoolExecutor]:
    """Workers start as they are needed. The slow imports are done once, in the process that they fork from."""
    if "forkserver" in multiprocessing.get_all_start_methods():
        context = multiprocessing.get_context("forkserver")
        model = ["anthropic"] if "ANTHROPIC_API_KEY" in settings.env else []
        context.set_forkserver_preload([*model, "intel.launcher.preload"])
        # glibc gives threads heaps of their own, whose gaps add a quarter to a worker's memory.
        os.environ.setdefault("MALLOC_ARENA_MAX", "1")
        forkserver.ensure_running()
    else:
        context = multiprocessing.get_context("spawn")
    pool = ProcessPoolExecutor(settings.workers, context, initializer=_end_with_parent)
    try:
        yield pool
    finally:
        # All that a worker finished is on disk, and on Ctrl-C nobody wants to wait for the rest.
        for worker in multiprocessing.active_children():
            worker.kill()
        pool.shutdown(cancel_futures=True)
        # One that is still importing would go on to start a worker that it was asked for. It has no public handle.
        server = vars(forkserver)["_forkserver"]._forkserver_pid
        if server and isinstance(sys.exception(), KeyboardInterrupt):
            os.kill(server, signal.SIGKILL)


def run(home: Path, job: str, partition: str | None = None, tags: dict[str, str] | None = None) -> Outcome:
    """Runs in a worker."""
    from intel.assets.delivery import WARNING
    from intel.launcher.runs import open_instance, run_job

    settings = load_settings(home)
    try:
        if partition:
            open_instance(settings).add_dynamic_partitions("competitor", [partition])
        result = run_job(settings, _job(home, job), partition=partition, tags=tags)
    except (IntelError, OSError) as error:
        return Outcome(error=str(error))
    except Exception as error:
        return Outcome(error=settings.redact(f"{job} stopped: {error!r}"[:500]))
    events = result.get_asset_materialization_events()
    shown = (event.step_materialization_data.materialization.metadata for event in events)
    return Outcome(warnings=tuple(str(one[WARNING].value) for one in shown if WARNING in one))


@functools.cache
def _job(home: Path, name: str) -> "JobDefinition":
    from intel.assets import delivery, profile
    from intel.definitions import pipeline

    return pipeline(load_settings(home)).resolve_job_def(delivery.JOBS.get(name, profile.JOB).name)


def _end_with_parent() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    parent = multiprocessing.parent_process()

    def watch() -> None:
        if parent:
            parent.join()
            os._exit(1)

    threading.Thread(target=watch, daemon=True).start()

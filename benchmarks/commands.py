"""The demo, and the time of every command and MCP tool over stored competitors with a year of history."""

import asyncio
import socket
import statistics
import subprocess
import time
from contextlib import suppress
from urllib.request import ProxyHandler, build_opener

from mcp import Client, StdioServerParameters

from benchmarks.process import INTEL, environment, intel
from benchmarks.report import fill
from benchmarks.world import load_sites, open_world
from intel.research import pending
from intel.settings import load_settings
from intel.store import records
from intel.store.files import Store
from tests.reports.made_up import compare
from tests.standins import answers_workflows
from tests.standins.team import login_script

RUNS = 3
UI_SECONDS = 120
SQL = "SELECT competitor, min(amount) FROM prices GROUP BY ALL"
NOTHING_DUE = {"INTEL_MAX_AGE_DAYS_PRICES": "365"}
"""The stored competitors have no sites, so none of them may fall due."""


def demo(options, folder):
    yield "intel demo", intel(folder, "demo", every_seconds=0.5)._asdict()


def commands(options, folder):
    for count in options.stored:
        home = folder / str(count)
        settings = load_settings(home).model_copy(update={"env": {}})
        store = Store(settings.data)
        fill(store, count)
        compare(settings)
        for card in (one for one in pending.behind(store) if one.job == "battlecard"):
            pending.mark_built(store, card)
        intel(home, "refresh", env=NOTHING_DUE)
        key = records.tracked(store)[1].key
        seconds = _reading(home, key) | asyncio.run(_mcp_tools(home, key)) | _working(home) | {"ui": _ui(home)}
        yield str(count), seconds


def _reading(home, key):
    lines = {
        "--help": ["--help"],
        "refresh, nothing due": ["refresh"],
        "sql": ["sql", SQL, "--json"],
        "status": ["status"],
        "changes": ["changes", "--days", "365"],
        "history": ["history", key],
        "ask, no key": ["ask", "Who integrates with Slack?"],
        "remember": ["remember", "We lose on audit logs."],
        "add": ["add", key, "--alias", "Another name"],
        "doctor": ["doctor"],
        "report": ["report"],
    }
    seconds = {
        name: statistics.median(intel(home, *words, env=NOTHING_DUE).seconds for _ in range(RUNS))
        for name, words in lines.items()
    }
    return seconds | {"export to xlsx": intel(home, "export", str(home / "market.xlsx")).seconds}


def _working(home):
    """Commands that change something, once each. One rival is added; its site and the model answer at once."""
    with open_world(load_sites(None), 1, 0) as world:
        [rival] = world.rivals
        world.claude.answers |= answers_workflows.ANSWERS | login_script()

        def seconds(*words, key=False):
            return intel(home, *words, env=world.env(key=key) | NOTHING_DUE, folder=home, exit_codes=(0, 3)).seconds

        took = {"init": seconds("init"), "pricing": seconds("pricing", f"{rival.url}/pricing")}
        took["discover"] = seconds("discover", rival.url)
        took["profile, to its first gate"] = seconds("profile", rival.url)
        took["reject"] = seconds("reject")
        seconds("profile", rival.url)
        return took | {
            "approve --yes, to the report": seconds("approve", "--yes"),
            "correct": seconds("correct", rival.url, "company.founded", "2014", "--reason", "The register"),
            "remove": seconds("remove", rival.url),
            "run content, to its gate": seconds("run", "content", "--input", '{"topic": "kanban"}', key=True),
            "team, to its gate": seconds("team", "Build a login.", key=True),
        }


async def _mcp_tools(home, key):
    calls = {
        "list_competitors": {},
        "get_profile": {"competitor": key},
        "compare": {},
        "get_changes": {"days": 365},
        "search_facts": {"words": "Who integrates with Slack?"},
        "run_sql": {"sql": SQL},
    }
    server = StdioServerParameters(command=INTEL[0], args=[*INTEL[1:], "mcp"], env=environment(home, {}))
    started = time.perf_counter()
    async with Client(server) as client:
        seconds = {"mcp, until it answers": time.perf_counter() - started}

        async def timed(tool):
            started = time.perf_counter()
            if (result := await client.call_tool(tool, calls[tool])).is_error:
                raise SystemExit(f"{tool}: {result.content}")
            return time.perf_counter() - started

        for tool in calls:
            seconds[f"MCP {tool}"] = statistics.median([await timed(tool) for _ in range(RUNS)])
    return seconds


def _ui(home):
    """Until its web server answers."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command, started = [*INTEL, "ui", "--port", str(port)], time.perf_counter()
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(command, env=environment(home, NOTHING_DUE), **quiet) as server:
        try:
            while server.poll() is None and time.perf_counter() - started < UI_SECONDS:
                with suppress(OSError), build_opener(ProxyHandler({})).open(f"http://127.0.0.1:{port}/server_info"):
                    return time.perf_counter() - started
                time.sleep(0.1)
        finally:
            server.terminate()
    raise SystemExit("The UI did not start.")

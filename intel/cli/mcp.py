"""`intel mcp`."""

import signal

from intel.cli.app import app


@app.command()
def mcp() -> None:
    """Serve profiles, comparisons, changes, search and read-only SQL to an MCP client, over stdio."""
    from intel.reports.mcp_server import build_server
    from intel.settings import load_settings

    # An interrupt would wait for the next line of input, and this command has no child that writes.
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    build_server(load_settings()).run()

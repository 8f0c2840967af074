"""One live connection to an MCP server: built-in, stdio or HTTP. Policy is the client's business."""

import asyncio
import functools
import inspect
import json
import logging
import re
import shutil
import tempfile
import threading
from collections.abc import Awaitable, Callable, Sequence
from concurrent.futures import Future
from contextlib import AsyncExitStack, suppress
from typing import Any, TextIO, TypeVar

import anyio
import httpx2
from mcp import Client, MCPError, StdioServerParameters
from mcp.client.stdio import stdio_client
from mcp.client.streamable_http import streamable_http_client
from mcp.server import MCPServer
from mcp.shared.exceptions import ConnectionClosedError
from mcp_types import CallToolResult, EmbeddedResource, TextContent, TextResourceContents
from pydantic_core import to_json

from intel.errors import BudgetError, IntelError, UnavailableError
from intel.sources.source import Arguments, Http, RateLimitedError, Stdio, Tool
from intel.sources.warden import guarded
from intel.web.http import Response, new_client

START_SECONDS = 60
"""How long a program may take to start; `npx` downloads it the first time."""
MAX_REPLY_CHARACTERS = 20_000_000
TOO_MANY = re.compile(r"\b429\b|too many requests|rate.?limit", re.I)
FAILED, RATE_LIMITED, OVER_BUDGET = 1, 2, 3
T = TypeVar("T")

# The library logs a server's faults with tracebacks. They are reported as errors instead.
logging.getLogger("mcp").addHandler(logging.NullHandler())


class Connection:
    """Starts connecting at once. Use it only on the event loop that made it."""

    def __init__(self, name: str, target: Sequence[Tool] | Stdio | Http, deadline_seconds: float) -> None:
        self.name, self.target, self.deadline_seconds = name, target, deadline_seconds
        self.retired = False
        self._client: Client | None = None
        self._calls, self._fault = 0, ""
        self._refusal: Response | None = None
        self._settled, self._scope = asyncio.Event(), anyio.CancelScope()
        self.task = asyncio.create_task(self._hold())

    def close(self) -> None:
        self._scope.cancel()

    async def ready(self) -> Client:
        await self._settled.wait()
        if self._client is None:
            raise self._error(f"Could not connect: {self._fault}")
        return self._client

    async def call(self, tool: str, arguments: Arguments) -> Any:
        return _content(await self._ask(lambda client: client.call_tool(tool, arguments)))

    async def tools(self) -> list[str]:
        return [tool.name for tool in (await self._ask(lambda client: client.list_tools())).tools]

    async def _ask(self, question: Callable[[Client], Awaitable[T]]) -> T:
        client = await self.ready()
        self._calls += 1
        try:
            with anyio.fail_after(self.deadline_seconds):
                return await question(client)
        except TimeoutError:
            self.retired = isinstance(self.target, Stdio | Http)
            raise UnavailableError(f"No answer came within {self.deadline_seconds:g} s.") from None
        except MCPError as error:
            self.retired |= isinstance(error, ConnectionClosedError)
            raise self._translate(error) from None
        except (ValueError, RuntimeError) as error:
            raise UnavailableError(f"The server's reply is malformed ({type(error).__name__}).") from None
        finally:
            self._calls -= 1
            if self.retired and not self._calls:
                self.close()

    def _translate(self, error: MCPError) -> UnavailableError:
        if isinstance(error, ConnectionClosedError):
            return self._error("The server stopped before it answered.")
        if isinstance(self.target, Stdio | Http):
            return self._error(error.message)
        if error.code == RATE_LIMITED:
            return RateLimitedError(error.message, error.data)
        return (BudgetError if error.code == OVER_BUDGET else UnavailableError)(error.message)

    def _error(self, message: str) -> UnavailableError:
        """The library hides an HTTP status, so the last refusal that was seen stands in for its message."""
        if refusal := self._refusal:
            message = f"HTTP {refusal.status}"
            return (
                RateLimitedError(message, refusal.retry_after_seconds) if refusal.status == 429 else _failure(message)
            )
        return _failure(message)

    async def _hold(self) -> None:
        with tempfile.TemporaryFile("w+", encoding="utf-8", errors="replace") as log:
            try:
                with self._scope:
                    limit = START_SECONDS if isinstance(self.target, Stdio) else self.deadline_seconds
                    self._fault, self._scope.deadline = f"no answer within {limit:g} s", anyio.current_time() + limit
                    async with AsyncExitStack() as stack:
                        self._client = await stack.enter_async_context(await self._open(stack, log))
                        self._scope.deadline = float("inf")
                        self._settled.set()
                        await anyio.sleep_forever()
            except Exception as error:
                log.seek(0)
                self._fault = f"{_first_cause(error)} {' '.join(log.read(100_000).splitlines()[-3:])}"
            finally:
                self.retired, self._client = True, None
                self._settled.set()

    async def _open(self, stack: AsyncExitStack, log: TextIO) -> Client:
        if isinstance(self.target, Http):
            http = await stack.enter_async_context(new_client(event_hooks={"response": [self._note_refusal]}))
            http.headers.update(self.target.headers)
            server = streamable_http_client(self.target.url, http_client=http, keep_open_on_network_error=True)
        elif isinstance(self.target, Stdio):
            if not shutil.which(self.target.command[0]):
                raise UnavailableError(f"the program {self.target.command[0]} is not installed.")
            program, *words = guarded(self.target.command)
            folder = self.target.folder or stack.enter_context(tempfile.TemporaryDirectory(ignore_cleanup_errors=True))
            start = StdioServerParameters(command=program, args=words, env=dict(self.target.env), cwd=folder)
            server = stdio_client(start, log)
        else:
            server = MCPServer(self.name, log_level=None)
            for tool in self.target:
                server.add_tool(_served(tool), structured_output=False)
        return Client(server, validate_tool_results=False)

    async def _note_refusal(self, reply: httpx2.Response) -> None:
        if reply.request.method == "POST":
            self._refusal = Response("", reply.status_code, reply.headers, b"") if reply.is_error else None


def _first_cause(error: BaseException) -> str:
    while inner := getattr(error, "exceptions", None):
        error = inner[0]
    return str(error) or type(error).__name__


def _failure(message: str) -> UnavailableError:
    return RateLimitedError(message) if TOO_MANY.search(message[:200]) else UnavailableError(message)


def _content(result: CallToolResult) -> Any:
    """Structured content if there is any. Else each text block as JSON, or as text: one alone, or a list."""
    blocks = [block.resource if isinstance(block, EmbeddedResource) else block for block in result.content]
    texts = [block.text for block in blocks if isinstance(block, TextContent | TextResourceContents)]
    if result.is_error:
        raise _failure(" ".join(texts) or "The tool failed, and gave no reason.")
    if sum(map(len, texts)) > MAX_REPLY_CHARACTERS:
        raise UnavailableError(f"The reply is longer than {MAX_REPLY_CHARACTERS:,} characters.")
    if result.structured_content is not None:
        return result.structured_content
    values = [_json_or_text(text) for text in texts]
    return values[0] if len(values) == 1 else values


def _json_or_text(text: str) -> Any:
    with suppress(ValueError, RecursionError):
        return json.loads(text)
    return text


def _served(tool: Tool) -> Tool:
    """A function as a tool that replies in JSON, and whose errors keep their kind."""

    @functools.wraps(tool)
    async def serve(**arguments: Any) -> str:
        try:
            work = tool(**arguments) if inspect.iscoroutinefunction(tool) else _in_thread(tool, arguments)
            return to_json(await work).decode()
        except RateLimitedError as error:
            raise MCPError(RATE_LIMITED, str(error), error.retry_after_seconds) from None
        except (IntelError, OSError) as error:
            raise MCPError(OVER_BUDGET if isinstance(error, BudgetError) else FAILED, str(error)) from None
        except (LookupError, TypeError, ValueError, AttributeError) as error:
            raise MCPError(FAILED, f"The reply has an unexpected form ({type(error).__name__}).") from None

    return serve


def _in_thread(tool: Tool, arguments: Arguments) -> asyncio.Future[Any]:
    """A daemon thread, so that a call that hangs holds up neither its deadline nor the exit."""
    outcome: Future[Any] = Future()

    def run() -> None:
        if outcome.set_running_or_notify_cancel():
            try:
                outcome.set_result(tool(**arguments))
            except Exception as error:
                outcome.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return asyncio.wrap_future(outcome)

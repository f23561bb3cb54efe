"""MCP clients for the tests: the SDK's own, over HTTP or on a `gofer mcp` process."""

import asyncio
from contextlib import asynccontextmanager

import httpx2
from mcp import Client, StdioServerParameters
from mcp.client.streamable_http import streamable_http_client
from mcp_types import ElicitResult

from tests.support.model import act
from tests.support.server import GOFER, PATIENCE_S, environment

YES = {"approve": True}


class Person:
    """Sits at a client that can ask."""

    def __init__(self, action="accept", content=YES, seconds=0):
        self.asked, self._result, self._seconds = [], ElicitResult(action=action, content=content), seconds

    async def __call__(self, context, params):
        self.asked.append(params.message)
        await asyncio.sleep(self._seconds)
        return self._result


@asynccontextmanager
async def over_http(gofer, thread, person=None, mode="auto"):
    async with httpx2.AsyncClient(headers=gofer.headers, timeout=PATIENCE_S, trust_env=False) as http:
        transport = streamable_http_client(f"{gofer.url}/mcp?thread={thread}", http_client=http)
        async with Client(transport, mode=mode, elicitation_callback=person) as client:
            yield client


def on_stdio(home, *arguments, person=None, mode="legacy", **settings):
    process = StdioServerParameters(
        command=GOFER[0], args=[*GOFER[1:], "mcp", *arguments], env=environment(home, **settings)
    )
    return Client(process, mode=mode, elicitation_callback=person, read_timeout_seconds=PATIENCE_S)


async def used(client, tool, /, *, ok=True, **arguments):
    result = await client.call_tool(tool, arguments)
    assert result.is_error is not ok, result.content[0].text
    return result.content[0].text


async def acted(client, *steps, ok=True, **more):
    return await used(client, "act", ok=ok, **act(*steps).arguments, **more)


def order(site, part):
    return ("goto", f"{site.url}/form"), ("fill", "Part", part), ("click", "Place order")

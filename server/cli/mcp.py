"""`gofer mcp`."""

import asyncio
from typing import Annotated

import typer

from gofer.agent.settings import load_settings
from gofer.limits import check_thread_id

app = typer.Typer()


@app.command()
def mcp(
    thread: Annotated[str, typer.Option(help="The thread that has this client's page, files and record.")] = "mcp",
) -> None:
    """Serve Gofer's tools to an MCP client on stdin and stdout."""
    from gofer.server.cli.mcp_relay import Relay

    check_thread_id(thread)
    asyncio.run(Relay(load_settings(), thread).run())

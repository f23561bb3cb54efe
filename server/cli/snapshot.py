"""`gofer snapshot`: a page as the model would get it."""

import asyncio
from typing import Annotated

import typer

from gofer.agent.settings import load_settings
from gofer.server.cli.common import show

app = typer.Typer()


@app.command()
def snapshot(url: str, whole: Annotated[bool, typer.Option("--whole", help="Lift the size budget.")] = False) -> None:
    """Print what `look` gives for a page."""
    from gofer.agent.page_preview import snapshot_of
    from gofer.server.client import running_server

    settings = load_settings()
    server = running_server(settings.home)
    own_ports = [int(server.url.rpartition(":")[2])] if server else []
    show(asyncio.run(snapshot_of(settings, url, whole, own_ports)))

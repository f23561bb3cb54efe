"""`gofer demo`: the server with the practice sites beside it. No other part of the product knows those sites."""

import asyncio
import socket
from typing import TYPE_CHECKING

import typer

from gofer.agent.settings import load_settings
from gofer.errors import GoferError
from gofer.server.cli.serve import HOST, PORT, HostOption, Port, leave, serve_until_stopped

if TYPE_CHECKING:
    from gofer.server.address import ServerAddress

app = typer.Typer()


@app.command()
def demo(host: HostOption = HOST, port: Port = PORT) -> None:
    """Serve, with practice sites and a mileage claim to try on them."""
    leave(asyncio.run(_demo(host, port)), "demo")


async def _demo(host: str, port: int) -> "ServerAddress":
    from gofer.fixtures import demo_command, practice_sites
    from gofer.server.serving import on_socket

    settings = load_settings()
    with _listen_beside(port) as listener:
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        settings = settings.model_copy(update={"allow_hosts": [*settings.allow_hosts, url]})
        async with on_socket(practice_sites(), listener):
            print(f"The practice sites are at {url}, on this machine only.")
            return await serve_until_stopped(settings, host, port, demo_command(url))


def _listen_beside(port: int) -> socket.socket:
    """The next port if it is free, so that addresses in old threads still work after a restart."""
    from gofer.server.address import listen

    try:
        return listen("127.0.0.1", port and port + 1)
    except GoferError:
        return listen("127.0.0.1", 0)

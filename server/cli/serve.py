"""`gofer serve`."""

import asyncio
import os
import signal
import sys
from typing import TYPE_CHECKING, Annotated

import typer

from gofer.agent.settings import Settings, load_settings
from gofer.errors import GoferError
from gofer.server.cli.common import show_invitation

if TYPE_CHECKING:
    from gofer.server.address import ServerAddress

app = typer.Typer()

HOST, PORT = "0.0.0.0", 8765
HostOption = Annotated[str, typer.Option(help="The address to listen on. The default lets phones on this network in.")]
Port = Annotated[int, typer.Option(help="The port to listen on; 0 picks a free one.")]


@app.command()
def serve(host: HostOption = HOST, port: Port = PORT) -> None:
    """Serve the phone client and the API."""
    leave(asyncio.run(serve_until_stopped(load_settings(), host, port)), "serve")


async def serve_until_stopped(settings: Settings, host: str, port: int, offer: str | None = None) -> "ServerAddress":
    from gofer.server.client import ask_to_exit
    from gofer.server.serving import serving

    ask_to_exit(settings.home)
    async with serving(settings, host, port, offer) as served:
        address, loop = served.address, asyncio.get_running_loop()
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, lambda *_: loop.call_soon_threadsafe(address.leaving.set))
        print(f"Gofer is at {address.phone_url}")
        for line in _remarks(settings, address):
            print(line)
        invitation = served.access.invite()
        show_invitation(f"{address.phone_url}/pair/{invitation.token}", invitation.code)
        await address.leaving.wait()
        if served.engine.open_turns():
            print("Leaving once the steps in flight have ended. Open turns resume at the next start.", flush=True)
    return address


def leave(address: "ServerAddress", command: str) -> None:
    if address.restarting:  # In place, so that a service manager sees the same process.
        arguments = ["-m", "gofer.server", command, "--host", address.host, "--port", str(address.port)]
        os.execv(sys.executable, [sys.executable, *arguments])


def _remarks(settings: Settings, address: "ServerAddress") -> list[str]:
    from gofer.browser_tools.chromium.launch import find_browser

    model = (
        f"Model: {settings.model}" if settings.model else "No model is set, so only plain commands work: `gofer setup`."
    )
    reach = "On a phone on the same network (if it does not load, let this port through the firewall):"
    if address.public_url:
        reach = "On your phone:"
    elif "//127." in address.phone_url or "//localhost" in address.phone_url:
        reach = (
            "Only this machine can reach that address; for a phone, use --host 0.0.0.0 on a network. To sign in here:"
        )
    try:
        settings.browser_url or find_browser(settings.browser)
    except GoferError as error:
        return [model, str(error), reach]
    return [model, reach]

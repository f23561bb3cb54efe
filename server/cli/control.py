"""`gofer pair`, `gofer status` and `gofer restart`: talking to the running server."""

import time
from typing import Any

import typer

from gofer.agent.settings import load_settings
from gofer.errors import GoferError
from gofer.server.address import Contact, read_contact
from gofer.server.cli.common import show_invitation
from gofer.server.client import call, need_server
from gofer.text import counted

app = typer.Typer()

_RESTART_S = 60


@app.command()
def pair() -> None:
    """Print a one-time link, its QR code and a short code that sign a phone in."""
    invited = call(_lasting_server(), "POST", "/api/invitations")
    show_invitation(invited["link"], invited["code"])


@app.command()
def status() -> None:
    """Show what the running server has in use."""
    home = load_settings().home
    now = call(need_server(home), "GET", "/api/status")
    models = ", ".join(f"{name} ({purpose})" for purpose, name in now["models"].items())
    browser = now["browser"]
    print(f"Gofer {now['version']} at {now['url']}, process {now['pid']}, since {now['started_at']}")
    print(f"Home: {home}")
    print(f"Models: {models or 'none; the step reader answers'}")
    print(
        f"Browser: {counted(browser['tabs'], 'tab') if browser['running'] else 'not running'}", browser["remote"] or ""
    )
    print(f"Sockets: {now['sockets']}")
    print(f"Open turns: {_turns(now) or 'none'}")


@app.command()
def restart() -> None:
    """Restart the server once no turn is open."""
    contact, told = _lasting_server(), None
    while not (reply := call(contact, "POST", "/api/restart"))["restarting"]:
        if reply["turns"].keys() != told:
            print(f"Waiting for: {_turns(reply)}", flush=True)
            told = reply["turns"].keys()
        time.sleep(0.2)
    home, deadline = load_settings().home, time.monotonic() + _RESTART_S
    while not (successor := read_contact(home)) or successor == contact:
        if time.monotonic() > deadline:
            raise GoferError(f"The server has not come back in {_RESTART_S} s; see its output.", "channel")
        time.sleep(0.1)
    print(f"Restarted: Gofer {call(successor, 'GET', '/api/status')['version']}")


def _lasting_server() -> Contact:
    contact = need_server(load_settings().home)
    if call(contact, "GET", "/api/status")["temporary"]:
        raise GoferError("Only a passing command is running in this home; start a server with `gofer serve`.")
    return contact


def _turns(reply: dict[str, Any]) -> str:
    return "; ".join(f"{thread}, {doing}" for thread, doing in reply["turns"].items())

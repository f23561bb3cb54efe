"""`gofer run`: one turn in the terminal, over the same socket that a phone uses."""

import asyncio
import json
import secrets
import signal
import sys
import threading
from typing import TYPE_CHECKING, Annotated, Any

import typer

from gofer.agent import events as e
from gofer.agent.settings import load_settings
from gofer.agent.threads.deeds import call_words
from gofer.agent.threads.plain import without_mail_ids
from gofer.agent.threads.summary import approval_text, step_told, succeeded
from gofer.errors import GoferError
from gofer.limits import check_message, check_thread_id
from gofer.server.cli.common import show
from gofer.text import storable

if TYPE_CHECKING:
    from websockets.asyncio.client import ClientConnection

app = typer.Typer()


@app.command()
def run(
    text: str,
    thread: Annotated[str | None, typer.Option(help="Carry on in this thread instead of a new one.")] = None,
    yes: Annotated[bool, typer.Option("--yes", help="Approve commits without asking.")] = False,
) -> None:
    """Run one turn. Exits 0 only if it is done and its last commit, if any, is confirmed."""
    check_message(text)
    check_thread_id(thread := thread or secrets.token_hex(4))
    raise typer.Exit(0 if asyncio.run(_run(storable(text), thread, yes)) else 1)


async def _run(text: str, thread: str, yes: bool) -> bool:
    from websockets import ConnectionClosed
    from websockets.asyncio.client import connect

    from gofer.server.client import any_server, call

    async with any_server(load_settings()) as contact:
        last = await asyncio.to_thread(call, contact, "GET", f"/api/threads/{thread}/events?limit=1")
        address = f"ws{contact.url.removeprefix('http')}/ws/{thread}?after={last[0]['seq'] if last else 0}"
        headers = {"Authorization": f"Bearer {contact.token}"}
        show(f"Thread {thread}", aside=True)
        try:
            async with connect(address, additional_headers=headers, proxy=None, max_size=None) as socket:
                return await _Terminal(socket, yes).follow(text)
        except ConnectionClosed:
            raise GoferError(f"The server went away. The turn resumes with it: see `gofer log {thread}`.") from None


class _Terminal:
    def __init__(self, socket: "ClientConnection", yes: bool) -> None:
        self._socket, self._yes = socket, yes
        self._loop = asyncio.get_running_loop()
        self._answered = ""

    async def follow(self, text: str) -> bool:
        own_id, own_seq, heard, events = secrets.token_hex(8), 0, False, list[e.Event]()
        signal.signal(signal.SIGINT, lambda *_: self._send(type="stop"))
        self._send(type="say", id=own_id, text=text, approve_all=self._yes)
        while True:
            frame = json.loads(await self._socket.recv())
            if frame["type"] == "error" and frame.get("id") == own_id:
                raise GoferError(frame["text"])
            if frame["type"] == "deleted":
                raise GoferError("The thread was deleted.")
            if "seq" not in frame:
                continue
            self._show(event := e.EVENT.validate_python(frame))
            events.append(event)
            match event:
                case e.Said(id=said) if said == own_id:
                    own_seq = event.seq
                case e.Heard(message=message) if message == own_seq:
                    heard = True
                # An earlier turn that was open may end before this message is read; the next one reads it.
                case e.TurnEnded() if heard or (own_seq and event.outcome in ("stopped", "failed")):
                    return succeeded(events)

    def _show(self, event: e.Event) -> None:
        match event:
            case e.Stepped():
                show(f"  {step_told(event)}", aside=True)
            case e.ToolCall() if event.name != "act":
                show(f"  {call_words(event)}", aside=True)
            case e.Notice() | e.Reminder():
                show(event.text, aside=True)
            case e.Approval():
                self._approve(event)
            case e.Question():
                show("\n  ".join([event.text, *event.choices]))
                self._answer()
            case e.Answer():
                show(without_mail_ids(event.text) if sys.stdout.isatty() else event.text)
                self._answered = event.text
            case e.TurnEnded() if event.text not in self._answered:
                show(event.text)

    def _approve(self, approval: e.Approval) -> None:
        show(approval_text(approval), aside=True)
        if approval.standing:
            return
        if not sys.stdin.isatty():
            show("Refused, since there is no terminal to ask in. Pass --yes to approve.", aside=True)
            self._send(type="decide", approval=approval.id, approve=False)
            return

        def decide() -> None:
            self._send(type="decide", approval=approval.id, approve=_typed("Send it? [y/N] ").lower() in ("y", "yes"))

        threading.Thread(target=decide, daemon=True).start()

    def _answer(self) -> None:
        def reply() -> None:
            typed = _typed("> ") if sys.stdin.isatty() else ""
            self._send(**({"type": "say", "id": secrets.token_hex(8), "text": typed} if typed else {"type": "stop"}))

        threading.Thread(target=reply, daemon=True).start()

    def _send(self, **frame: Any) -> None:
        """From any thread: the keyboard is read aside, since a phone may answer first."""
        asyncio.run_coroutine_threadsafe(self._socket.send(json.dumps(frame)), self._loop)


def _typed(prompt: str) -> str:
    try:
        return input(prompt).strip()
    except EOFError:
        return ""

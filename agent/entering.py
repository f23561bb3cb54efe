"""What the user enters on a sign-in card. It reaches the waiting step in memory, never through the record."""

from dataclasses import dataclass, field

from gofer.agent.events import Notice, Question
from gofer.agent.storage.vault import check_whole
from gofer.agent.threads.thread import Thread
from gofer.agent.tool import Context
from gofer.browser_tools.host import SignIn
from gofer.errors import GoferError
from gofer.urls import host_of


@dataclass(frozen=True)
class Entered:
    values: list[str] = field(repr=False)
    """One for each field of the card. An empty one leaves its field as it is."""
    keep: bool


_handed_in: dict[str, Entered] = {}


async def ask_to_enter(context: Context, text: str, asks: SignIn, take_over: bool = True) -> Entered | None:
    """None if the user answers by writing, or by handing the page back."""
    try:
        await context.user.ask(Question(text=text, take_over=take_over, sign_in=asks))
        return _handed_in.get(context.thread)
    finally:
        _handed_in.pop(context.thread, None)


async def hand_in(thread: Thread, question: int, entered: Entered) -> None:
    """`question` is the seq of the card's event."""
    check_whole(*entered.values)
    async with thread.lock:
        waiting = thread.state.question
        if not waiting or waiting.seq != question or not (asks := waiting.sign_in):
            raise GoferError("That sign-in no longer waits for an answer; nothing was entered.")
        if len(entered.values) != len(asks.fields):
            raise GoferError(f"That sign-in has {len(asks.fields)} fields; give one value for each.")
        pairs = list(zip(asks.fields, entered.values, strict=True))
        if empty := [
            each.label for each, value in pairs if not value.strip() and not each.filled and each.kind != "text"
        ]:
            raise GoferError(f"{empty[0]} is empty; nothing was entered.")
        values = [value if each.kind == "password" else value.strip() for each, value in pairs]
        private = [value for each, value in zip(asks.fields, values, strict=True) if each.kind in ("password", "code")]
        await thread.home.vault.note_all_typed(thread.id, private, asks.origin)
        if thread.state.question is waiting:  # Stop may have come meanwhile.
            _handed_in[thread.id] = Entered(values, entered.keep)
            labels = " and ".join(each.label for each, value in pairs if value)
            await thread.emit(Notice(kind="entered", text=f"You entered {labels} for {host_of(asks.origin)}."))

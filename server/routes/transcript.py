"""A thread as the Markdown export tells it: who said what, and what was done to sites."""

from collections.abc import AsyncIterator
from datetime import datetime

from gofer.agent import events as e
from gofer.agent.storage.home import Home
from gofer.agent.threads.closing import verdict
from gofer.agent.threads.deeds import fields_of, to_do
from gofer.agent.threads.plain import plain, without_mail_ids
from gofer.server.endings import ending_lines
from gofer.urls import is_mail_server

# Begins the id of the message that the app sends when the user hands the page back.
HAND_BACK = "hand-back-"

_HARMS = {"spends": "This spends money.", "destroys": "This deletes for good."}
_EVIDENCE = {
    "words": "The site said:",
    "created": "The site answered that it was created.",
    "shown": "The site now shows:",
    "read_back": "Read back from the site:",
    "gone": "The site no longer lists it.",
}
_DECISIONS = {
    ("user", True): "You approved",
    ("user", False): "You refused",
    ("standing", True): "Allowed beforehand",
    ("standing", False): "Held back: it was already sent",
}
_DECIDERS = {
    "errand": "Not asked: your words asked for this change",
    "correction": "Not approved: you wrote a message instead",
    "void": "No longer valid: nothing was sent for it",
}


async def transcript(home: Home, thread: str, title: str) -> AsyncIterator[str]:
    zone, mask = await home.zone(), await home.record.export_mask(thread)
    yield f"# {_as_text(mask(title)) or 'Untitled'}\n"
    card: e.Approval | None = None
    async for event in home.record.replay(thread):
        card = event if isinstance(event, e.Approval) else card
        if told := _speaker_and_text(event, card):
            speaker, text = told
            at = datetime.fromisoformat(event.at).astimezone(zone)
            yield f"\n**{speaker}**, {at:%Y-%m-%d %H:%M %Z}\n\n{_quoted(mask(text))}\n"


def _as_text(text: str) -> str:
    """No HTML, picture or link with a hidden address."""
    return text.replace("<", "&lt;").replace("![", "!\\[").replace("](", "]\\(")


def _quoted(text: str) -> str:
    """So that no page's or model's words can pass for the next speaker, or for HTML."""
    return "\n".join(f"> {line}".rstrip() for line in _as_text(text).splitlines())


def _speaker_and_text(event: e.Event, card: e.Approval | None) -> tuple[str, str] | None:
    """`card` is the last approval so far."""
    match event:
        case e.Said() if event.id.startswith(HAND_BACK):
            return "Take-over", "You took over the page and handed it back."
        case e.Said():
            return {"user": "You", "schedule": "Scheduled task", "mcp": "MCP client"}[event.via], event.text
        case e.Answer() | e.Question() | e.Notice():
            return "Gofer", without_mail_ids(event.text)
        case e.Reminder():
            return "Reminder", event.text
        case e.FileHeld():
            return "File", f"{event.name}, from {'your phone' if event.origin == e.FROM_PHONE else event.origin}"
        case e.Approval():
            return "Without a card" if event.standing else "Approval asked", _card(event)
        case e.Decided(reads=True):
            return "Decision", "You answered that this only reads"
        case e.Decided():
            return "Decision", _DECISIONS.get((event.by, event.approve)) or _DECIDERS[event.by]
        case e.Receipt():
            said = "The mail server said:" if is_mail_server(event.url) else _EVIDENCE.get(event.evidence or "words")
            lines = [event.url, plain(event.why), said if event.text or event.evidence else "", event.text]
            title = _receipt_title(event, card if card and card.id == event.approval else None)
            return title, "\n".join(filter(None, lines))
        case e.TurnEnded():
            return f"Turn {event.outcome}", "\n".join(ending_lines(event))
    return None


def _card(approval: e.Approval) -> str:
    """Whole, unlike `approval_text`: a long message that was sent belongs in the export."""
    was = {label: f" (was {old})" for label, old in approval.old.items() if old}
    lines = [
        f"{to_do(approval.action)}, at {approval.url}",
        _HARMS.get(approval.harm or ""),
        approval.page not in ("", approval.url) and f"From the page {approval.page}",
        *(text for text in (approval.title, approval.about, approval.sentence) if text not in approval.action),
        *(f"- {label}: {value}{was.get(label, '')}" for label, value in fields_of(approval).items()),
        *(f"- File: {name}" for name in approval.files),
        *approval.details,
        approval.warning,
    ]
    return "\n".join(line for line in lines if isinstance(line, str) and line)


def _receipt_title(receipt: e.Receipt, card: e.Approval | None) -> str:
    if receipt.confirmed:
        return receipt.verdict or verdict(card, receipt)
    return "The site asks for more" if receipt.more else "Not confirmed"

"""A thread as the Markdown export tells it: who said what, and what was done to sites."""

from collections.abc import AsyncIterator
from datetime import datetime

from gofer.agent import events as e
from gofer.agent.storage.home import Home
from gofer.server.endings import ending_lines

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
_DECIDERS = {
    "errand": "Not asked: your words asked for this change",
    "correction": "Not approved: you wrote a message instead",
    "void": "No longer valid: nothing was sent for it",
}


async def transcript(home: Home, thread: str, title: str) -> AsyncIterator[str]:
    zone, mask = await home.zone(), await home.record.export_mask(thread)
    yield f"# {_as_text(mask(title)) or 'Untitled'}\n"
    changes: set[str] = set()
    async for event in home.record.replay(thread):
        if isinstance(event, e.Approval) and event.level == "change":
            changes.add(event.id)
        if told := _speaker_and_text(event, changes):
            speaker, text = told
            at = datetime.fromisoformat(event.at).astimezone(zone)
            yield f"\n**{speaker}**, {at:%Y-%m-%d %H:%M %Z}\n\n{_quoted(mask(text))}\n"


def _as_text(text: str) -> str:
    """No HTML, picture or link with a hidden address."""
    return text.replace("<", "&lt;").replace("![", "!\\[").replace("](", "]\\(")


def _quoted(text: str) -> str:
    """So that no page's or model's words can pass for the next speaker, or for HTML."""
    return "\n".join(f"> {line}".rstrip() for line in _as_text(text).splitlines())


def _speaker_and_text(event: e.Event, changes: set[str]) -> tuple[str, str] | None:
    """`changes` has the ids of the approvals that were for a change, not for a final commit."""
    match event:
        case e.Said() if event.id.startswith(HAND_BACK):
            return "Take-over", "You took over the page and handed it back."
        case e.Said():
            return {"user": "You", "schedule": "Scheduled task", "mcp": "MCP client"}[event.via], event.text
        case e.Answer() | e.Question() | e.Notice():
            return "Gofer", event.text
        case e.Reminder():
            return "Reminder", event.text
        case e.FileHeld():
            return "File", f"{event.name}, from {event.origin}"
        case e.Approval():
            return "Without a card" if event.standing else "Approval asked", _card(event)
        case e.Decided(reads=True):
            return "Decision", "You answered that this only reads"
        case e.Decided():
            return "Decision", _DECIDERS.get(
                event.by, f"{'Approved' if event.approve else 'Not approved'} ({event.by})"
            )
        case e.Receipt():
            lines = [event.url, event.why, _EVIDENCE.get(event.evidence or ""), event.text]
            return _receipt_title(event, event.approval in changes), "\n".join(filter(None, lines))
        case e.TurnEnded():
            return f"Turn {event.outcome}", "\n".join(ending_lines(event))
    return None


def _card(approval: e.Approval) -> str:
    """Whole, unlike `approval_text`: a long message that was sent belongs in the export."""
    was = {label: f" (was {old})" for label, old in approval.old.items() if old}
    lines = [
        f"{approval.action} at {approval.url}",
        _HARMS.get(approval.harm or ""),
        approval.page not in ("", approval.url) and f"From the page {approval.page}",
        *(text for text in (approval.title, approval.about, approval.sentence) if text not in approval.action),
        *(f"- {label}: {value}{was.get(label, '')}" for label, value in approval.fields.items()),
        *(f"- File: {name}" for name in approval.files),
        *approval.details,
        approval.warning,
    ]
    return "\n".join(line for line in lines if isinstance(line, str) and line)


def _receipt_title(receipt: e.Receipt, is_change: bool) -> str:
    if receipt.confirmed:
        return "Changed" if is_change else "Filed"
    return "The site asks for more" if receipt.more else "Not confirmed"

"""Reading the record for people: what happened, what the model was shown, and where two turns differ."""

import json
import re
from collections.abc import Sequence

from gofer.agent import events as e
from gofer.agent.storage.record import Record
from gofer.agent.threads.summary import step_line
from gofer.errors import GoferError
from gofer.text import one_line


async def prompt_of(record: Record, thread: str, seq: int) -> str:
    match await record.events(thread, after=min(seq, 2**62) - 1, first=1):
        case [e.ModelCall() as call] if call.seq == seq:
            return "".join([await record.text(part) for part in call.prompt])
    raise GoferError(f"Event {seq} of thread {thread} is no model call.")


def describe(event: e.Event) -> str:
    """What an event says, without its stamps."""
    match event:
        case e.ModelCall():
            answered = f", answered by {event.answered_by}" if event.answered_by else ""
            tokens = f"{event.input_tokens} in, {event.output_tokens} out"
            return f"{event.purpose}: {event.model}{answered}; {tokens}, {event.ms} ms"
        case e.ToolCall():
            return f"{event.name} {json.dumps(event.arguments, ensure_ascii=False)}"
        case e.Stepped():
            return f"{step_line(event.step)}: {'' if event.ok else 'FAILED: '}{event.text}"
        case e.ToolResult():
            return f"{event.name} {'ok' if event.ok else f'FAILED ({event.cause or event.cut_by})'}: {event.text}"
        case e.Looked():
            return f"{event.why}: {event.text}"
        case e.TurnEnded():
            return f"{event.outcome}{f' ({event.cause})' if event.cause else ''}: {event.text}"
        case e.Said() | e.Answer() | e.Notice() | e.Nudge() | e.Reminder():
            return event.text
    fields = event.model_dump(exclude={*e.Stamped.model_fields, "type", "picture", "blob"}, exclude_defaults=True)
    return json.dumps(fields, ensure_ascii=False) if fields else ""


def course(events: Sequence[e.Event]) -> list[str]:
    """A turn as lines that are equal wherever the same thing happened: no ids, times or token counts."""
    lines = []
    for event in events:
        match event:
            case e.ToolCall():
                arguments = {name: value for name, value in event.arguments.items() if name != "notes"}
                lines.append(f"call {event.name} {json.dumps(arguments, ensure_ascii=False, sort_keys=True)}")
            case e.Approval():
                lines.append(f"approval {event.url} {json.dumps(event.fields, ensure_ascii=False)} {event.files}")
            case e.Decided():
                lines.append(f"{'approved' if event.approve else 'not approved'} ({event.by})")
            case e.Receipt():
                lines.append(f"receipt {event.status} {'confirmed' if event.confirmed else event.why}: {event.text}")
            case e.Said() | e.Stepped() | e.ToolResult() | e.Nudge() | e.Answer() | e.TurnEnded():
                lines.append(f"{event.type} {describe(event)}")
    return lines


def side_by_side(left: Sequence[str], right: Sequence[str], width: int) -> list[str]:
    """From the first place where the two differ."""
    padded = [[*lines, *[""] * (max(len(left), len(right)) - len(lines))] for lines in (left, right)]
    pairs = list(zip(*padded, strict=True))
    first_difference = next((place for place, (a, b) in enumerate(pairs) if a != b), None)
    if first_difference is None:
        return ["The two turns took the same course."]
    rows = [f"They part at entry {first_difference + 1}:"]
    for a, b in pairs[first_difference:]:
        shared = next((place for place, (x, y) in enumerate(zip(a, b, strict=False)) if x != y), 0)
        cells = [_excerpt(line, shared if shared > width // 2 else 0, width) for line in (a, b)]
        rows.append(f"{cells[0]:<{width}} {' ' if a == b else '|'} {cells[1]}".rstrip())
    return rows


def _excerpt(line: str, difference: int, width: int) -> str:
    """A long line, shown around its first difference."""
    if not difference:
        return one_line(line, width)
    kind = " ".join(re.split(r"\s+", line, maxsplit=2)[:2])[:18]
    return one_line(f"{kind} …{line[max(difference - width // 4, 0) :]}", width)

"""A turn's ending in words, for those who read it away from the thread: in a push or an export."""

from gofer.agent.events import TurnEnded
from gofer.agent.threads.closing import NOTHING


def ending_lines(ending: TurnEnded) -> list[str]:
    """Why it ended, then what it did to sites. Only the text of a turn that is done is sure to tell all of that."""
    lines = ending.text.splitlines()
    if ending.outcome == "done" or ending.result in (None, "nothing"):
        return lines
    return [*lines[:1], *ending.changes, *(line for line in lines[1:] if line not in (NOTHING, *ending.changes))]

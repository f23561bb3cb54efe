"""A turn's ending in words, for those who read it away from the thread: in a push or an export."""

import re

from gofer.agent.events import TurnEnded
from gofer.agent.threads.closing import NOTHING
from gofer.agent.threads.plain import for_the_phone

# A stuck turn's text lists its calls, for whoever reads the record.
_STEP_LOG = re.compile(r"^(What was done.*:(\n- .*)*|Last page: .*)\n?", re.MULTILINE)


def ending_lines(ending: TurnEnded) -> list[str]:
    """Why it ended, then what it did to sites. Only the text of a turn that is done is sure to tell all of that."""
    lines = (_STEP_LOG.sub("", ending.text) if ending.outcome == "stuck" else ending.text).splitlines()
    if ending.outcome != "done":
        lines[:1] = map(for_the_phone, lines[:1])
    if ending.outcome == "done" or ending.result in (None, "nothing"):
        return lines
    return [*lines[:1], *ending.changes, *(line for line in lines[1:] if line not in (NOTHING, *ending.changes))]

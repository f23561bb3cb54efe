"""The tags that label the prompt's sections, and the rule that no other text can pass for one."""

import re
from collections.abc import Iterable

_TAGS = "now|user|you|reminder|turn_ended|conversation|state|done|sent|available|memory|earlier_reads|data|gofer|system"
_LOOKALIKE = re.compile(rf"[<＜﹤](?=[\s/\u200b-\u200f\u2060\ufeff]*(?:{_TAGS})\b)", re.IGNORECASE)


def escape_tags(text: str) -> str:
    return _LOOKALIKE.sub("‹", text)


def tagged(tag: str, body: str, **attributes: str) -> str:
    """`body` is trusted to be defused, or to be the user's own. An empty section is left out."""
    spelled = "".join(f' {name}="{_attribute(value)}"' for name, value in attributes.items() if value)
    return f"<{tag}{spelled}>\n{body}\n</{tag}>" if body else ""


def data(text: str, source: str = "") -> str:
    return tagged("data", escape_tags(text), source=source)


def joined(parts: Iterable[str]) -> str:
    return "\n".join(filter(None, parts))


def newest(lines: list[str], budget: int) -> list[str]:
    """As many of the last lines as fit."""
    for count, line in enumerate(reversed(lines)):
        if (budget := budget - len(line) - 1) < 0:
            return lines[len(lines) - count :]
    return lines


def _attribute(value: str) -> str:
    return " ".join(value.split()).translate(str.maketrans('"<>', "'‹›"))

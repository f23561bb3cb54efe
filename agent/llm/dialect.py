"""What a Chat Completions server demands of earlier tool calls. Gofer keeps no reasoning, so it sends stand-ins.

The same model has other demands at another host, so its name gives only a first guess. A refusal corrects that.
"""

import re
from typing import Literal

Demand = Literal["reasoning", "signature", "alternation"]
"""`reasoning_content` beside each call; a thought signature on each call; no user message right after a result."""

_NAMES: dict[Demand, str] = {
    "reasoning": "deepseek|kimi|moonshot",
    "signature": "gemini",
    "alternation": "stral|xtral",
}
_REFUSALS: dict[Demand, str] = {
    "reasoning": "reasoning_content",
    "signature": "thought_?signature|extra_content",
    "alternation": "role .?user.? after role|roles must alternate",
}


def likely_demands(model: str) -> frozenset[Demand]:
    return _matching(_NAMES, model)


def demands_named(refusal: str) -> frozenset[Demand]:
    """A server names one both when it misses it and when it does not know it."""
    return _matching(_REFUSALS, refusal)


def _matching(patterns: dict[Demand, str], text: str) -> frozenset[Demand]:
    return frozenset(demand for demand, pattern in patterns.items() if re.search(pattern, text, re.IGNORECASE))

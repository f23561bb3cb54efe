"""Noticing that the model makes no progress. It gets one nudge; if that does not help, the turn ends `stuck`."""

import re

from gofer.agent.events import Nudge
from gofer.agent.llm.types import Reply
from gofer.agent.settings import Settings
from gofer.agent.threads.state import State

_REPEATS_BEFORE_NUDGE = 2
_ROUNDS_AFTER_NUDGE = 2
_LONGEST_ANNOUNCEMENT = 400

_NUDGES = {
    "repeat": "You are repeating yourself: your last calls gave what you already had. Use what is shown, "
    "try another way, or tell the user what blocks you.",
    "announce": "You announced an action and called no tool. Call the tool now. "
    "If you are finished, say what was done, without plans.",
    "ramble": "Your reply repeated itself or ran too long, and was cut off. Call a tool, or give a short answer.",
    "empty": "Your reply was empty. Call a tool, or answer the user.",
}
_STUCK = {
    "repeat": "the model kept repeating the same actions with the same results",
    "announce": "the model kept announcing actions without taking them",
    "ramble": "the model kept repeating the same text",
    "empty": "the model kept giving empty replies",
}

_ACTIONS = (
    "do|go|get|try|retry|start|begin|proceed|continue|open|click|press|tap|fill|type|enter|select|choose|look|check|"
    "search|find|read|reread|re-read|download|upload|attach|submit|file|send|log|sign|navigate|visit|update|change|"
    "move|shift|set|create|add|delete|edit|fix|save|fetch|take|use|call|run|verify|review|see|make|scroll|handle|work"
)
_PLAN = re.compile(
    rf"""\b(?:let\ me|let's|i'll|i\ will|i\ shall|i'm\ going\ to|i\ am\ going\ to|i'm\ about\ to|i\ (?:now\ )?need\ to
    |i\ should|time\ to)\ (?:(?:now|just|first|then|next|quickly|also|actually|really)\ )*(?:{_ACTIONS})\b
    |^(?:(?:ok|okay|now|i'm|i\ am),?\ )*(?:opening|clicking|filling|searching|looking|checking|reading|downloading
    |uploading|submitting|navigating|proceeding|starting|doing|working)\b.*(?:\bnow\W*|\.\.\.|…)$
    |^(?:one\ moment|just\ a\ (?:moment|second)|hold\ on|on\ it|working\ on\ it)\b""",
    re.VERBOSE,
)
_LATER = re.compile(
    r"\b(?:if|once|when|whenever|after|unless|until|as soon as|tomorrow|from now on|in (?:the )?future|next time|"
    r"every|each|and i(?:'ll| will))\b|\b(?:on|at) (?:\d|\w+day\b)|\?"
)
_CALL_AS_TEXT = re.compile(r'<tool_call>|^\W*(?:json\s*)?\{\s*"(?:name|tool|steps)"\s*:.*"(?:arguments|do)"', re.DOTALL)


def announces(text: str) -> bool:
    """Whether a reply ends on a plan for right now, as opposed to a report, an offer or a promise for later."""
    own_words = re.sub(r'"[^"]*"|“[^”]*”|^>.*', "", text, flags=re.MULTILINE).strip()
    sentences = re.split(r"(?<=[.!?…])\s+|\n+", own_words[-600:].lower().replace("’", "'"))
    # A short reply may trail off after its plan: "I'll open the form. This should be quick."
    ending = sentences[-2:] if len(sentences) <= 2 else sentences[-1:]
    planned = any(_PLAN.search(sentence) and not _LATER.search(sentence) for sentence in ending)
    return (planned and not sentences[-1].endswith("?")) or bool(_CALL_AS_TEXT.search(text))


def fault_of(reply: Reply) -> str | None:
    """What is wrong with a reply that calls no tool. None if it is a proper answer."""
    if reply.rambled:
        return "ramble"
    if not reply.text.strip():
        return "empty"
    return "announce" if announces(reply.text) else None


def may_only_announce(state: State, text: str) -> bool:
    """Whether a reply is worth showing to the judge, who reads any language: it is short, and no tool has run."""
    has_begun = any(each.call.turn == state.turn and each.call.by == "model" for each in state.exchanges)
    is_first = state.answered_at <= state.started_at and state.messages[-1].mode != "stop"
    return is_first and not has_begun and len(text) <= _LONGEST_ANNOUNCEMENT


def nudge_for(state: State, fault: str | None) -> Nudge | None:
    guard = fault or ("repeat" if state.tally.idle >= _REPEATS_BEFORE_NUDGE else None)
    return Nudge(guard=guard, text=_NUDGES[guard]) if guard and not state.tally.nudge else None


def why_stuck(state: State, settings: Settings) -> str | None:
    tally = state.tally
    if tally.nudge and tally.idle >= tally.idle_at_nudge + _ROUNDS_AFTER_NUDGE:
        return _STUCK[tally.nudge.guard]
    if tally.rounds >= settings.max_rounds:
        return f"the cap of {settings.max_rounds} rounds for one turn was reached (GOFER_MAX_ROUNDS)"
    if seconds_left(state, settings) <= 0:
        return out_of_time(settings)
    if tally.usd >= settings.max_usd:
        return f"the cap of {settings.max_usd:g} USD for one turn was reached (GOFER_MAX_USD)"
    return None


def seconds_left(state: State, settings: Settings) -> float:
    return settings.max_minutes * 60 - state.tally.ms / 1000


def out_of_time(settings: Settings) -> str:
    return f"the cap of {settings.max_minutes:g} minutes of work for one turn was reached (GOFER_MAX_MINUTES)"

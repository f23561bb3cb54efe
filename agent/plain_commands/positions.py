"""With no model, a listed memory, routine, watch, mail or control gets a number for the next command."""

import re
from dataclasses import dataclass

from gofer.agent.llm.types import Call
from gofer.agent.threads.parts import Exchange
from gofer.agent.threads.state import State
from gofer.browser_tools.step import Step
from gofer.errors import GoferError

_ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth")
_POSITION = re.compile(
    rf"(?:the |number |no\. ?|#)?(?:(\d\d?)(?:st|nd|rd|th)?|({'|'.join(_ORDINALS)}))(?: one)?\.?", re.IGNORECASE
)
# One of several that fit a step's target, or one that has no name on a page that was looked at.
_TWIN = re.compile(r"^  (?=\[(@\d+) )", re.MULTILINE)
_NAMELESS = re.compile(r"(?<!\\)\[(@\d+)( [a-z]+)?(?=\]| [=(]| hint=| of )")
_LISTING = ("recall", "list", "mail_search")
_CHOOSING = {
    "forget": ("what", ("memory", "routine")),
    "routine": ("name", ("routine",)),
    "watch": ("until", ("watch",)),
    "mail_read": ("id", ("mail",)),
    "mail_send": ("reply_to", ("mail",)),
}
"""Of each tool, the argument that chooses, and the kinds that it takes."""


@dataclass(frozen=True)
class Entry:
    kind: str
    handle: str
    """What the tool takes: an id, or a watch's whole line."""


def numbered(state: State, exchange: Exchange, text: str) -> str:
    """`text`, from that call's result, with numbers for ids. A mail keeps its id too, which scripts read."""
    entries = _entries(state, exchange)

    def renumbered(line: str) -> str:
        if not (entry := _entry(exchange, line)) or entry not in entries:
            return line
        return f"{entries.index(entry) + 1}. {line if entry.kind == 'mail' else line.partition(' ')[2]}"

    return "\n".join(map(renumbered, text.split("\n")))


def chosen(state: State, call: Call) -> Call:
    """The call with an id in place of a position in the last list. With no list, a number stays as it was typed."""
    given = call.arguments
    if call.name not in _CHOOSING or not isinstance(given, dict) or (call.name == "watch" and not given.get("stop")):
        return call
    argument, kinds = _CHOOSING[call.name]
    typed = given.get(argument, "")
    if "mail" in kinds and typed.lower() in ("this", "that"):
        return Call(call.name, given | {argument: _mail_last_read(state)})
    last = next((each for each in reversed(state.exchanges) if each.call.name in _LISTING or _listed(each)), None)
    if not (position := _POSITION.fullmatch(typed)) or not (last or "mail" in kinds):
        return call
    number = _number(position)
    entries = _entries(state, last) if last else []
    if not 0 < number <= len(entries) or entries[number - 1].kind not in kinds:
        raise GoferError(f"The last list in this thread has no {kinds[0]} with the number {number}.")
    return Call(call.name, given | {argument: entries[number - 1].handle})


def with_controls_numbered(exchange: Exchange, text: str) -> str:
    """Controls that no name picks get a number. `text` is a failed step's, or the page that `look` gave."""
    numbers = {ref: number for number, ref in enumerate(_controls(exchange), 1)}
    if exchange.steps:
        return _TWIN.sub(lambda found: f"{numbers[found[1]]}. " if found[1] in numbers else "", text)
    return _NAMELESS.sub(lambda found: f"[{(found[2] or 'link').strip()} number {numbers.get(found[1], '?')}", text)


def control_chosen(state: State, step: Step) -> Step | None:
    """The step with a ref for "the second" or "number 2". A bare "2" may be the name of a control."""
    position = _POSITION.fullmatch(step.target or "")
    last = next((each for each in reversed(state.exchanges) if each.call.by == "model"), None)
    refs = _controls(last) if last else []
    if not position or position[0].rstrip(".").isdigit() or position[0].lower() in _ORDINALS or not refs:
        return None
    if not 0 < (number := _number(position)) <= len(refs):
        raise GoferError(f"The last list in this thread has no control with the number {number}.")
    return step.model_copy(update={"target": refs[number - 1]})


def _controls(exchange: Exchange) -> list[str]:
    if exchange.steps:
        return [ref for each in exchange.steps if not each.ok for ref in _TWIN.findall(each.text)]
    looked = exchange.result.text if exchange.result and exchange.call.name == "look" else ""
    return list(dict.fromkeys(ref for ref, _ in _NAMELESS.findall(looked)))


def _number(position: re.Match[str]) -> int:
    return int(position[1]) if position[1] else _ORDINALS.index(position[2].lower()) + 1


def _mail_last_read(state: State) -> str:
    reads = (each.result.read for each in reversed(state.exchanges) if each.result and each.result.read)
    if not (key := next((read.key for read in reads if read.key.startswith("mail:")), None)):
        raise GoferError("No mail has been read in this thread. Search for it first.")
    return key.split(":")[1]


def _entries(state: State, exchange: Exchange) -> list[Entry]:
    """The lists that answer one message are numbered as one."""

    def message_of(each: Exchange) -> int:
        return max((message.seq for message in state.messages if message.seq < each.call.seq), default=0)

    message = message_of(exchange)
    is_cut = len(state.exchanges) == state.exchanges.maxlen and state.exchanges[0].call.seq > message
    if not message or is_cut:  # So old that its numbers can no longer be worked out.
        return []
    together = (each for each in state.exchanges if message_of(each) == message)
    return list(dict.fromkeys(entry for each in together for entry in _listed(each)))


def _listed(exchange: Exchange) -> list[Entry]:
    lines = exchange.result.text.split("\n") if exchange.result and exchange.call.by == "model" else []
    return [entry for line in lines if (entry := _entry(exchange, line))]


def _entry(exchange: Exchange, line: str) -> Entry | None:
    """Only in results whose lines Gofer begins: a page or a mail's text must not add to a list."""
    call = exchange.call
    if call.name == "watch":
        return Entry("watch", line[2:]) if line.startswith("- watching ") else None
    is_ours = call.kind == "memory" or call.name == "mail_search" or (call.name == "routine" and not exchange.steps)
    if not (is_ours and (match := re.match(r'\[(m\w+)\] (routine ")?', line))):
        return None
    return Entry("mail" if call.name == "mail_search" else "routine" if match[2] else "memory", match[1])

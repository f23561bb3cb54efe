"""Actions, steps and calls as a person would say them. The record keeps them as the model and scripts need them."""

import re

from gofer.agent.events import Approval, Stepped, ToolCall
from gofer.browser_tools.snapshot.refs import ref_in
from gofer.text import one_line

_ACTION = re.compile(r'(?P<verb>[^"]+?)(?: (?P<name>".*?"))??(?: in (?P<row>".*"))?', re.DOTALL)
_KEY = re.compile(r"press (.+?)(?: for)?")
_MAIL = re.compile(r"(?:Send|Save) (a (?:mail|draft)\b.*)", re.DOTALL)
_ACTIONS = {
    "click": ("Press {}", "{} was pressed"),
    "right-click": ("Open the menu of {}", "the menu of {} was opened"),
    "fill": ("Fill in {}", "{} was filled in"),
    "upload": ("Attach {}", "{} was attached"),
    "download": ("Download {}", "{} was downloaded"),
    "accept": ("Agree to {}", "{} was agreed to"),
    "drag": ("Move {}", "{} was moved"),
    "hover over": ("Point at {}", "{} was pointed at"),
    "go to": ("Open {}", "{} was opened"),
}
_UNNAMED = "something on the page"
_STEPS = {
    "goto": ("open", "Opened", "{place}"),
    "click": ("press", "Pressed", "{target}"),
    "fill": ("fill in", "Filled in", "{target} with {value}"),
    "press": ("press", "Pressed", "the key {value}"),
    "upload": ("attach", "Attached", "{value}"),
    "download": ("download", "Downloaded", "{target}"),
    "wait": ("wait", "Waited", "for {value}"),
    "dialog": ("answer", "Answered", "the page's question"),
    "hover": ("point", "Pointed", "at {target}"),
    "drag": ("move", "Moved", "{target}"),
    "scroll": ("scroll", "Scrolled", "the page"),
    "back": ("go", "Went", "back"),
    "tab": ("switch", "Switched", "tabs"),
    "profile": ("switch", "Switched", "to the profile {value}"),
    "read": ("read", "Read", "the page's list"),
    "each": ("choose", "Chose", "the rows to go through"),
    "end": ("finish", "Finished", "the rows"),
}
_CALLS = {
    "look": "Look at the page",
    "ask": "Ask you",
    "read_file": "Read the file {name}",
    "write_file": "Make the file {name}",
    "convert_file": "Convert the file {name}",
    "mail_search": "Search mail for {query}",
    "mail_read": "Read a mail",
    "mail_wait": "Wait for a mail with {query}",
    "mail_send": "Write a mail",
    "recall": "Search memory for {query}",
    "remember": "Remember something",
    "forget": "Find what to forget or bring back",
    "remind": "Set a reminder",
    "list": "Open a list",
    "routine": "Run a routine",
    "watch": "See to a watch",
    "reflect": "Draw lessons",
}


def to_do(action: str) -> str:
    """What a card asks leave for: `Press "Delete" for "Taxi"`."""
    return _worded(action, 0) or action[:1].upper() + action[1:]


def done(action: str) -> str:
    """`"Delete" was pressed for "Taxi"`. Empty for what a person would not notice, such as waiting."""
    return _worded(action, 1)


def named(action: str) -> str:
    """With no word on whether it happened: `"Delete" for "Taxi"`, or `a mail to ana@example.org`."""
    if mail := _MAIL.fullmatch(action):
        return mail[1]
    if not (parts := _ACTION.fullmatch(action)) or not done(action):
        return "a form"
    key = _KEY.fullmatch(parts["verb"])
    return (parts["name"] or (key[1] if key else _UNNAMED)) + _for_row(parts)


def fields_of(approval: Approval) -> dict[str, str]:
    """Like commits that are approved with it stand among its fields, as actions."""
    likes = {f"And ({at} of {approval.together})" for at in range(2, approval.together + 1)}
    return {label: to_do(value) if label in likes else value for label, value in approval.fields.items()}


def _worded(action: str, tense: int) -> str:
    if not (parts := _ACTION.fullmatch(action)):
        return ""
    name, key = parts["name"], _KEY.fullmatch(parts["verb"])
    if key:
        return (f"Press {key[1]}", f"{key[1]} was pressed")[tense] + f" in {name}" * bool(name) + _for_row(parts)
    forms = _ACTIONS.get(parts["verb"])
    return forms[tense].format(name or _UNNAMED) + _for_row(parts) if forms else ""


def _for_row(parts: re.Match[str]) -> str:
    return f" for {parts['row']}" if parts["row"] else ""


def step_words(stepped: Stepped) -> str:
    step = stepped.step
    verb, past, rest = _STEPS[step.do]
    is_secret = "{{" in (step.value or "") or bool(stepped.control and stepped.control.kind in ("password", "code"))
    has_name = step.target and ref_in(step.target) is None
    # What did not reach its field is not known to be no password.
    rest = rest.removesuffix(" with {value}" * (not stepped.ok)).format(
        target=_quoted(step.target) if has_name else _UNNAMED,
        value="a secret" if is_secret else _quoted(step.value) if step.value or step.do == "fill" else "the page",
        place=one_line(step.value or step.target or "", 120),
    )
    return f"{past if stepped.ok else f'Could not {verb}'} {rest}"


def call_words(call: ToolCall) -> str:
    """What it is for, whatever comes of it."""
    given = {name: _quoted(call.arguments.get(name)) for name in ("name", "query")}
    return _CALLS.get(call.name, "Work in the browser" if call.kind == "steps" else "Use a tool").format_map(given)


def _quoted(text: object) -> str:
    return f'"{one_line(str(text or ""), 80)}"'

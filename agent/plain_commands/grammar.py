"""The plain commands that work with no model. They name no site and no task."""

import contextlib
import json
import re
from collections.abc import Callable
from datetime import datetime, timedelta
from typing import Any

from gofer.agent.llm.types import Call
from gofer.browser_tools.step import Step

Command = Step | Call
_QUOTED = r"""(?<![^\s=])(?:"[^"\n]*"|“[^”\n]*”|'[^'\n]*'|‘[^’\n]*’)(?![^\s;,=.])"""
_VALUE = rf"""(?<![^\s=])"(?:[^"\\\n]|\\.)*"(?![^\s;,=.])|{_QUOTED}"""
"""Only among a routine's values does a backslash escape a quotation mark."""
_UNQUOTED = r"https?://[^\s;]*(?:;[\w.-]+=[^\s;]*)*|[^;\n\r]"
_ROUTINE = rf"(?i:run routine)(?:{_VALUE}|{_UNQUOTED})*"
_PARTS = re.compile(rf"(?:{_ROUTINE}|{_QUOTED}|{_UNQUOTED})+")
_TEXT = rf"({_QUOTED}|.+?)"
_UNITS = {"second": 1, "minute": 60, "hour": 3600, "day": 86400, "week": 604800}


def split(text: str) -> list[str]:
    """One command to a line or between semicolons, without the bullets and numbers of a pasted list."""
    parts = (re.sub(r"^(?:[-*•]|\d+[.)])\s+", "", part.strip().lstrip("\ufeff")) for part in _PARTS.findall(text))
    return [part for part in parts if part]


def parse(command: str, now: datetime) -> Command | None:
    if command.startswith("{"):  # What is left of a `for each` is carried as written-out steps.
        with contextlib.suppress(ValueError):
            return Step.model_validate_json(command)
    for pattern, build in _rules(now):
        spaced = pattern.replace(" ?", r"\s*").replace(" ", r"\s+").replace("_", _TEXT)
        if match := re.fullmatch(rf"(?:(?:and|then|please),?\s+)*{spaced}", command, re.IGNORECASE):
            return build(*(group and _unquoted(group) for group in match.groups()))
    return None


def _unquoted(text: str) -> str:
    return text[1:-1] if re.fullmatch(_QUOTED, text) else text


def _call(tool: str, /, **arguments: Any) -> Call:
    return Call(tool, {name: value for name, value in arguments.items() if value is not None})


def _values(text: str | None) -> dict[str, str]:
    pairs = re.findall(rf"\s*({_VALUE}|[^=,]+?)\s*=\s*((?:{_VALUE})(?=\s*(?:,|\.?$))|[^,]*),?", text or "")
    return {_unescaped(name): _unescaped(value.strip()) for name, value in pairs}


def _unescaped(text: str) -> str:
    """The phone writes a routine's values as JSON strings. A Windows path that was typed by hand is none."""
    if text.startswith('"') and not re.match(r'"[A-Za-z]:\\[^\\]', text):
        with contextlib.suppress(ValueError):
            return str(json.loads(text))
    return _unquoted(text)


def _names(text: str) -> list[str]:
    return [_unquoted(name) for name in re.findall(rf"\s*({_QUOTED}|[^,]+?)\s*(?:,|\sand\s|$)", text)]


def _conditions(text: str | None) -> str | None:
    return text and "; ".join(re.split(r"\s+and\s+", text))


def _rules(now: datetime) -> list[tuple[str, Callable[..., Command]]]:
    """In a pattern, `_` stands for any text, quoted or not. The first rule that fits wins."""

    def remind_in(count: str, unit: str, text: str) -> Call:
        at = now + timedelta(seconds=int(count) * _UNITS[unit.lower()])
        return _call("remind", text=text, at=at.isoformat(timespec="seconds"))

    def watch(url: str | None, mail: str | None, until: str | None, *rest: str | None) -> Call:
        """`rest` is the count and unit of `every`, the same of `for`, and the task."""
        every, lasts = (n and int(n) * _UNITS[(unit or "").lower()] for n, unit in (rest[:2], rest[2:4]))
        ends = (now + timedelta(seconds=lasts)).isoformat(timespec="seconds") if isinstance(lasts, int) else None
        until = until or f"a mail with {mail} arrives"
        return _call("watch", until=until, url=url, mail=mail, every=every, ends=ends, then=rest[4])

    def mail(how: str, *parts: str | None, reply_to: str | None = None) -> Call:
        account, to, subject, text, files = parts
        given = {"account": account, "to": to, "subject": subject, "text": (text or "").replace("\\n", "\n")}
        draft = how.lower() == "draft" or None
        return _call("mail_send", **given, files=files and _names(files), reply_to=reply_to, draft=draft)

    writing = r",? (?:saying|with text|text) _(?:,? attaching (.+))?"
    length = rf"(\d{{1,5}}) ({'|'.join(_UNITS)})s?"
    watching = rf"(?: every {length})?(?: for {length})?(?:,? then _)?"
    before_mail = r"(?:the )?(?=(?:this|that|first|second|third|\w+th|\d\w\w) mail\b)"
    which_mail = rf"(?:mail (?:number )?|{before_mail})([^\s,]+)(?: mail)?"
    where = "(?: (?:where|with|of) (.+?))?"
    span = f"in {length}"
    often = "(daily|weekdays|weekly|monthly|yearly)"
    moment = r"(\d{4}-\d\d-\d\d(?:[T\s]\d\d:\d\d\S*)?)"
    return [
        (r"(?:go ?to|open|visit) <?(\S*[.:]\S+?|localhost)>?\.?", lambda url: Step(do="goto", value=url)),
        (r"(?:go )?back", lambda: Step(do="back")),
        (r"(?:click|tap)(?: on)? _", lambda target: Step(do="click", target=target)),
        (
            r"fill(?: in)? form _ as _ with (.+)",
            lambda form, name, rest: _call("write_file", name=name, files=[form], fields=_values(rest)),
        ),
        (r"fill(?: in)? _ with _", lambda target, value: Step(do="fill", target=target, value=value)),
        (r"(?:type|enter) _ (?:in|into) _", lambda value, target: Step(do="fill", target=target, value=value)),
        (r"(?:select|choose) _ (?:in|from) _", lambda value, target: Step(do="fill", target=target, value=value)),
        (r"(?:uncheck|untick) _", lambda target: Step(do="fill", target=target, value="false")),
        (r"tick _", lambda target: Step(do="fill", target=target, value="true")),
        (r"press (\S+)(?: (?:in|on) _)?", lambda key, target: Step(do="press", target=target, value=key)),
        (r"upload _(?: to _)?", lambda file, target: Step(do="upload", target=target, value=file)),
        (r"download(?: _)?", lambda target: Step(do="download", target=target)),
        (
            r"wait(?: (\d{1,4}) seconds?)? for(?: a)? mail (?:with|about) (.+)",
            lambda seconds, query: _call("mail_wait", query=query, seconds=seconds),
        ),
        (r"wait for _", lambda text: Step(do="wait", value=text)),
        (r"(accept|dismiss)(?: the)?(?: dialog)?", lambda answer: Step(do="dialog", value=answer.lower())),
        (r"dialog (accept|dismiss)", lambda answer: Step(do="dialog", value=answer.lower())),
        (r"hover(?: over)? _", lambda target: Step(do="hover", target=target)),
        (r"drag _ (?:to|onto) _", lambda target, value: Step(do="drag", target=target, value=value)),
        (r"scroll (up|down|top|bottom)", lambda way: Step(do="scroll", value=way.lower())),
        (r"scroll to _", lambda target: Step(do="scroll", target=target)),
        (
            rf"read(?: all| the)* rows{where}(?: (?:into|as) (\S+\.csv))?",
            lambda which, name: Step(do="read", target=_conditions(which), value=name),
        ),
        (rf"for each row{where}:?", lambda which: Step(do="each", target=_conditions(which))),
        (r"for each of (.+?):?", lambda names: Step(do="each", value="\n".join(_names(names)))),
        (r"end", lambda: Step(do="end")),
        (r"(?:switch to )?tab _", lambda which: Step(do="tab", value=which)),
        (r"(?:use )?profile _", lambda name: Step(do="profile", value=name)),
        (r"(?:sign|log) in", lambda: _call("ask", question="Please sign in.", take_over=True)),
        (r"look(?: for _)?", lambda find: _call("look", find=find)),
        (
            r"search(?: my)? mail(?: in (\S+))? for (.+)",
            lambda box, query: _call("mail_search", query=query, account=box),
        ),
        (rf"(send|draft)(?: a)? mail(?: from _)? to _ (?:with subject|subject|about) _{writing}", mail),
        (
            rf"(?:(send|draft)(?: a)? )?reply to {which_mail}{writing}",
            lambda how, id, *rest: mail(how or "send", None, None, None, *rest, reply_to=id),
        ),
        (rf"read {which_mail}(?: part (\d+))?", lambda id, part: _call("mail_read", id=id, part=part)),
        (rf"hold {which_mail} as (pdf|eml)", lambda id, kind: _call("mail_read", id=id, hold=kind.lower())),
        (r"read(?: file)? _(?: part (\d+))?", lambda name, part: _call("read_file", name=name, part=part)),
        (r"convert _ to (pdf|jpg|png)", lambda name, kind: _call("convert_file", name=name, to=kind.lower())),
        (r"shrink _ to (\d+) ?kb", lambda name, size: _call("convert_file", name=name, max_kb=size)),
        (
            r"write(?: file)? _ with _",
            lambda name, text: _call("write_file", name=name, text=text.replace("\\n", "\n")),
        ),
        (r"(?:join|zip) (.+) (?:into|as) _", lambda files, name: _call("write_file", name=name, files=_names(files))),
        (r"remember(?: that|:)? (.+)", lambda text: _call("remember", text=text)),
        (r"recall _", lambda query: _call("recall", query=query)),
        (r"undo forget(?:ting)?(?: _)?", lambda what: _call("forget", what=what or "", undo=True)),
        (r"(?:forget|cancel reminder) _", lambda what: _call("forget", what=what)),
        (
            rf"remind me {often} from {moment}(?: to|:)? _",
            lambda how, at, text: _call("remind", text=text, at=at, repeat=how),
        ),
        (
            rf"schedule _(?: {often} from| at| on) {moment}",
            lambda text, how, at: _call("remind", text=text, at=at, repeat=how, run=True),
        ),
        (rf"remind me {span}(?: to|:)? _", remind_in),
        (rf"remind me(?: to)? _ {span}", lambda text, count, unit: remind_in(count, unit, text)),
        (rf"remind me (?:at|on) {moment}(?: to|:)? _", lambda at, text: _call("remind", text=text, at=at)),
        (rf"remind me(?: to)? _ (?:at|on) {moment}", lambda text, at: _call("remind", text=text, at=at)),
        (rf"watch(?: my)? mail for _(?: until _)?{watching}", lambda *parts: watch(None, *parts)),
        (rf"watch <?(\S+?)>? until _{watching}", lambda url, *parts: watch(url, None, *parts)),
        (r"stop watching _", lambda words: _call("watch", until=words, stop=True)),
        (r"show(?: my)? watches", lambda: _call("watch", until="")),
        (r"add _ to(?: my| the)? _ list", lambda item, name: _call("list", name=name, add=[item])),
        (r"remove _ from(?: my| the)? _ list", lambda item, name: _call("list", name=name, remove=[item])),
        (r"show(?: my| the)? _ list", lambda name: _call("list", name=name)),
        (r"show(?: my)? (goals|reminders|routines)", lambda name: _call("list", name=name.lower())),
        (r"show(?: my)? lists", lambda: _call("list")),
        (
            r"run routine _(?: with (.+))?",
            lambda name, rest: _call("routine", name=name, values=_values(rest), reuse=True),
        ),
        (r"reflect", lambda: _call("reflect")),
    ]

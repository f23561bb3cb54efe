"""Which requests are commits, where the page gave no sign of one beforehand."""

import contextlib
import json
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal
from urllib.parse import parse_qsl, unquote_plus, urlsplit

from gofer.urls import site_of

Stakes = Literal["commit", "asks", "acts", "free", "plain"]


def _words(words: str) -> re.Pattern[str]:
    return re.compile(rf"(?<![a-z])(?:{'|'.join(words.split())})(?![a-z])")


_DESTROYS = _words("delete destroy erase purge unsubscribe")
_GRAVE = _words("delete destroy erase purge unsubscribe pay purchase transfer withdraw donate charge")
_FINISHING, _SAVING = "send submit publish cancel confirm approve", "save create update remove"
# An address book is no booking.
_FINISHES = _words(f"{_FINISHING} ^book")
_SAVES = _words(_SAVING)
_SENDS = _words(f"{_FINISHING} {_SAVING} book orders? payments? transfers")
_OPERATION = re.compile(r"_?(action|method)|op|cmd|operationName")
_ORDERS = re.compile(
    r"(delete|destroy|remove|unsubscribe|pay|cancel|approve|publish)\b|(send|submit|confirm|create|place) "
)
_HARMLESS = re.compile(r"consent|cookie|privacy|availab|pric(e|ing)")
_COUNTS = _words("analytics metrics beacon telemetry rum")
_PASSING = _words("draft autosave search filter")
_READS = _words(
    "search query find filter lookup suggest(?:ions?)? autocomplete validate validation check preview list refresh "
    "log logs track collect analytics metrics events? beacon telemetry rum ping heartbeat draft autosave"
)
# A stored GraphQL query sends only its name.
_QUERY = re.compile(r'"query"\s*:\s*"\s*(query|{)|"operationName"\s*:\s*"([Gg]et[A-Z]\w*|\w+Query)"')
_CREDENTIAL = re.compile(r"token|[cx]srf|nonce|secret|passw|passphrase|passcode|(?<![a-z])(pass|pwd?)(?![a-z])")
_MOST_VALUES = 30


@dataclass(frozen=True)
class Outgoing:
    method: str
    url: str
    navigates: bool
    body: str | None
    """None if the browser does not show it, as with files."""

    @property
    def route(self) -> str:
        """The part of the address that says what is asked for, in lower-case words."""
        return _spaced(" ".join([urlsplit(self.url).path, *self._actions]))

    @cached_property
    def _actions(self) -> list[str]:
        """A site with one address for everything names the operation in the query or in the body."""
        named = (_spaced(value).replace("_", " ") for name, value in self.values if _OPERATION.fullmatch(name))
        return [*_actions_in(self.url), *(each for each in named if _ORDERS.match(each) and not self._queries)]

    @property
    def _queries(self) -> bool:
        return not self._mutation and bool(_QUERY.search(self.body or ""))

    @property
    def gets(self) -> bool:
        return self.method in ("GET", "HEAD", "OPTIONS")

    @property
    def _mutation(self) -> re.Match[str] | None:
        return re.search(r'"query"\s*:\s*"(?:\s|\\n)*mutation\b\W*(\w*)', self.body or "")

    @property
    def _verb(self) -> str:
        """The last name in the route, which says what is done; those before it say to what."""
        steps = [step for step in urlsplit(self.url).path.split("/") if not re.fullmatch(r"[\da-f-]*", step)]
        names = [*steps, *self._actions, *(self._mutation.groups() if self._mutation else ())]
        verb = _spaced(names[-1]) if names else ""
        return "" if _READS.search(verb) or _COUNTS.search(self.route) else verb

    @property
    def finishes(self) -> bool:
        """It says that something is sent off, which is more than saving a field."""
        return bool(_FINISHES.search(self._verb))

    @property
    def names_a_change(self) -> bool:
        return self.method != "POST" or bool(self._mutation or _SENDS.search(self.route) or _GRAVE.search(self.route))

    @property
    def only_reads(self) -> bool:
        """By its looks a search, a check, a draft or a count of visits."""
        if not self.gets:
            saves = _SAVES.search(self._verb) and not _PASSING.search(self.route)
            if self.method != "POST" or self._mutation or self.finishes or saves:
                return False
        return bool(_READS.search(self.route)) or self._queries

    @property
    def values(self) -> list[tuple[str, str]]:
        """What the body holds, for the user to see. Passwords and tokens are left out."""
        body = self.body or ""
        pairs = parse_qsl(body) if "\n" not in body else []
        with contextlib.suppress(ValueError, RecursionError):
            parsed = _without_credentials(json.loads(body))
            named = parsed if isinstance(parsed, dict) else {"Data": parsed}
            pairs = [(name, value if isinstance(value, str) else json.dumps(value)) for name, value in named.items()]
        return [(name, value) for name, value in pairs if not _CREDENTIAL.search(_spaced(name))][:_MOST_VALUES]

    def carries(self, values: Sequence[str]) -> bool:
        if self.body is None:
            return bool(values)
        spelled = f"{self.body} {unquote_plus(self.body)}"
        forms = (form for value in values for form in (value, json.dumps(value, ensure_ascii=False)[1:-1]) if form)
        return any(re.search(rf"(?<!\w){re.escape(form[:40])}", spelled) for form in forms)


@dataclass(frozen=True)
class Watch:
    """What the last action looked like, which decides what may follow it unasked."""

    stakes: Stakes = "plain"
    typed: Sequence[str] = ()
    """Values that steps have put into the page."""
    editing: bool = False
    """A field changed whose form has a button to send it. Scripts then fetch suggestions and redraw the form."""
    url: str = ""
    """Where the action took place."""
    trusts: Callable[[str], bool] | None = None
    """Set after an upload: the addresses that the page's script may send the file on to."""
    file_size: int = 0

    def holds(self, request: Outgoing) -> bool:
        reads = request.gets
        if self.trusts and not reads:
            # The browser shows a small file as text, which may have a quarter as many characters as it has bytes.
            body = request.body
            may_be_file = body is None or "filename=" in body or len(body) >= max(self.file_size // 4, 1)
            return request.navigates or (may_be_file and not self.trusts(request.url))
        if self.stakes == "asks":
            return request.navigates or not reads or bool(_GRAVE.search(request.route))
        if reads:
            return acts_by_address(request.url)
        if request.method == "DELETE" or _GRAVE.search(request.route):
            return self.stakes != "free" or not re.search(r"session|log.?o|sign.?o|token|consent|cookie", request.route)
        if self.stakes == "free":
            return False
        if request.navigates or request.method != "POST":
            return True
        if self.editing:
            return request.finishes
        acts = (
            self.stakes == "acts" and site_of(request.url) == site_of(self.url) and not _HARMLESS.search(request.route)
        )
        return not request.only_reads and (acts or request.names_a_change or request.carries(self.typed))


def acts_by_address(url: str) -> bool:
    """Whether merely loading `url` looks like deleting or paying: its last word says so, and it says of what."""
    parts = urlsplit(url)
    steps = [step for step in parts.path.lower().split("/") if step]
    numbered = any(step.isdigit() for step in steps[-2:])
    last = next((step.partition(".")[0] for step in reversed(steps) if not step.isdigit()), "")
    # /purchase/12 is more likely the page of a purchase than the making of one.
    pointed = parts.query or (numbered and _DESTROYS.fullmatch(last))
    return any(map(_GRAVE.fullmatch, _actions_in(url))) or bool(_GRAVE.fullmatch(last) and pointed)


def _actions_in(url: str) -> list[str]:
    query = parse_qsl(urlsplit(url).query)
    return [value for name, value in query if re.search(r"action|^(do|op|cmd|method)$", name)]


def _spaced(identifier: str) -> str:
    return re.sub(r"([a-z])([A-Z])", r"\1 \2", identifier).lower()


def _without_credentials(data: object) -> object:
    if isinstance(data, dict):
        kept = (name for name in data if not _CREDENTIAL.search(_spaced(name)))
        return {name: _without_credentials(data[name]) for name in kept}
    return [_without_credentials(each) for each in data] if isinstance(data, list) else data

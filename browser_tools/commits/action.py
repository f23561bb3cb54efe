"""What the page shows of an action that is about to be taken. page/intent.js reads these facts."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import Any, Literal

from gofer.browser_tools.commits import words
from gofer.browser_tools.commits.request import Outgoing
from gofer.browser_tools.page import replies
from gofer.browser_tools.page.constants import HIDDEN

_MAIL_ADDRESS = re.compile(r"[\w.+'-]{1,64}@[\w-]+(?:\.[\w-]+)+")
_IBAN = re.compile(r"\b[A-Z]{2}\d\d(?: ?[A-Z0-9]{4}){2,7}(?: ?[A-Z0-9]{1,3})?\b", re.IGNORECASE)
_CHOICES = ("select", "radio", "checkbox", "combobox")


@dataclass(frozen=True)
class Field:
    label: str
    value: str = ""
    kind: str = "text"
    purpose: str = ""
    """Its `autocomplete`, `name` and `id` attributes."""
    row: str = ""
    """Set where the label alone does not say which field it is."""
    heading: str = ""
    entered: bool = False
    own: bool = True
    """It is sent with the control, as against standing elsewhere on the page."""
    search: bool = False
    acted_on: bool = False
    old: str | None = None
    """What it held before it was changed."""
    hidden_value: str = ""
    """What was typed, where `value` only shows dots. It is for finding in requests and is never shown."""
    sent: bool = False
    strange: bool = False
    """It holds a mail address or account number that the user has not given."""

    @property
    def place(self) -> tuple[str, str, str]:
        """The same when the site draws the form again."""
        return self.heading, self.row, self.label

    @property
    def text(self) -> str:
        return self.hidden_value or ("" if self.value == HIDDEN or self.kind == "checkbox" else self.value)

    @property
    def is_changed(self) -> bool:
        return self.old != self.value

    @property
    def is_choice(self) -> bool:
        return self.kind in _CHOICES

    @property
    def is_card_number(self) -> bool:
        return "cc-number" in self.purpose or is_card_number(self.text)

    @property
    def is_security_code(self) -> bool:
        return _asks_for_security_code(f"{self.purpose} {self.label}")

    @cached_property
    def is_card(self) -> bool:
        return bool(self.value) and (self.is_card_number or self.is_security_code)

    @property
    def shown(self) -> str:
        if self.is_card_number and (digits := re.sub(r"\D", "", self.text)):
            return f"•••• {digits[-4:]}"
        return "•••" if self.is_card else self.value

    @property
    def addressees(self) -> list[str]:
        """The mail addresses and account numbers in it."""
        if self.value == HIDDEN:
            return []
        ibans = [each for each in _IBAN.findall(self.value) if len(re.findall(r"\d", each)) >= 10]
        numbers = re.findall(r"\d(?:[ .-]?\d){5,}", self.value) if not ibans else []
        accounts = numbers if words.asks_for_account(f"{self.label} {self.purpose}") else []
        return [*_MAIL_ADDRESS.findall(self.value), *ibans, *accounts]


@dataclass(frozen=True)
class Action:
    verb: str
    """As the card says it."""
    page: str
    url: str = ""
    """Where the link or form leads."""
    kind: Literal["link", "button", "opener", "field", "other"] = "other"
    name: str = ""
    aliases: Sequence[str] = ()
    method: str = ""
    """What the form or link states."""
    submits: bool = False
    asks: bool = False
    """The page will ask with confirm() first."""
    search: bool = False
    """It stands in a search landmark, or is a search box or its button."""
    row: str = ""
    selected: Sequence[str] = ()
    """The rows that are selected."""
    sentence: str = ""
    dialog: Literal["", "dialog", "alertdialog"] = ""
    choices: Sequence[str] = ()
    """The buttons of that dialog or sentence."""
    heading: str = ""
    fields: Sequence[Field] = ()
    files: Sequence[str] = ()
    unseen: str = ""
    """Where the form goes and its hidden values. They are not shown, but may not change either."""
    objections: Sequence[str] = ()
    flagged: bool = False
    """The step has `commit` set."""
    file_size: int | None = None
    """Set for an upload."""

    @classmethod
    def of(cls, verb: str, intent: replies.Intent) -> "Action":
        facts: dict[str, Any] = {**intent, "fields": [Field(**each) for each in intent["fields"]]}
        becomes = facts.pop("becomes", None)
        return cls(verb, **facts) if becomes is None else cls(verb, **facts).with_value(becomes)

    @cached_property
    def form(self) -> list[Field]:
        return [each for each in self.fields if each.own]

    @property
    def identity(self) -> tuple[object, ...]:
        """The same for one control with the same values, as long as it stays on the page."""
        return (
            self.name,
            self.row,
            self.url,
            self.unseen,
            *self.selected,
            *((each.label, each.value) for each in self.form),
        )

    @property
    def is_press(self) -> bool:
        return self.submits or self.kind in ("button", "link")

    @property
    def request(self) -> Outgoing | None:
        """What the browser will send, where the page states that."""
        if self.kind == "link" or self.method == "GET":
            return Outgoing("GET", self.url, navigates=True)
        return Outgoing(self.method, self.url, navigates=True) if self.method else None

    def with_value(self, value: str, hidden_value: str = "") -> "Action":
        """As it will be once its field is filled. If that sends the form, the page can no longer be asked."""
        fields = [
            replace(each, value=value, hidden_value=hidden_value, old=each.value, entered=True)
            if each.acted_on
            else each
            for each in self.fields
        ]
        return replace(self, fields=fields)

    def after(self, earlier: "Action") -> "Action":
        """A menu's item or a dialog's button works on whatever the action that opened it was done to."""
        opened = self.dialog or earlier.kind == "opener"
        if self.row or self.selected or not (self.is_press and opened and earlier.page == self.page):
            return self
        return replace(self, row=earlier.row, selected=earlier.selected)

    def accepting(self, question: str, typed: str | None) -> "Action":
        """Saying yes to the confirm() that this action raised, or answering its prompt() with `typed`."""
        answer = [] if typed is None else [Field(question, typed, entered=True, acted_on=True, old="")]
        return replace(
            self,
            verb="accept",
            kind="button",
            name=question,
            aliases=[self.name],
            asks=False,
            search=False,
            sentence=question,
            dialog="alertdialog" if typed is None else "",
            choices=(),
            fields=[*(replace(each, acted_on=False, old=None) for each in self.fields), *answer],
            flagged=self.flagged or words.is_paying_or_sending(self.name, on_a_button=True),
        )


@lru_cache(512)
def _asks_for_security_code(names: str) -> bool:
    """The policy asks this of every field of a form, several times in each step."""
    return bool(re.search(r"cc-csc|\b(cvv|cvc|ccv|csc)\d?\b", words.spaced(names).lower()))


def is_card_number(text: str) -> bool:
    if not re.fullmatch(r"[2-6](?:[ -]?\d){14,18}", text.strip()):
        return False
    digits = [int(each) for each in reversed(re.findall(r"\d", text))]
    return sum(sum(divmod(digit * (1 + at % 2), 10)) for at, digit in enumerate(digits)) % 10 == 0

"""The steps of a thread with what came of each, and which of them signed in. Pure functions of the record."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from urllib.parse import urljoin

from gofer.agent.events import Approval, Decided, Event, Looked, Receipt, Said, Sending, Stepped
from gofer.agent.memory.card_codes import code_places, is_card_number_step
from gofer.agent.secrets.codes import PASSWORD_WORD, UNKEPT, is_secret_field
from gofer.browser_tools.host import Repeat, UsedControl
from gofer.browser_tools.step import Step
from gofer.urls import front_address, host_of, is_mail_server

_SENDS = ("click", "press")
_ACCOUNT_FIELD = re.compile(r"user|login|mail|account|member|phone|\bid\b", re.IGNORECASE)
ACCEPTED = "It was accepted with"
_UNKNOWN = UsedControl(kind="", name="")


@dataclass(frozen=True)
class Done:
    """A step that worked, with the page that it was done on and the page that it led to."""

    step: Step
    before: str
    after: str
    seq: int
    commit: bool | None = None
    """Whether its commit was confirmed; None if it was no commit."""
    refused: bool = False
    """The site refused its commit. One that is only not confirmed may have gone through."""
    ok: bool = True
    card: Approval | None = None
    withheld: bool = False
    """Its card was not approved."""
    control: UsedControl = _UNKNOWN
    ticked: bool | None = None
    idle: bool = False
    pays: bool = False
    """It enters a payment card's number or code."""
    repeat: Repeat | None = None
    body: tuple[Step, ...] = ()
    """Set if it stands for an `each` with all that it ran."""

    @property
    def site(self) -> str | None:
        return host_of(self.after if self.step.do == "goto" else self.before)

    @property
    def enters(self) -> bool:
        return self.step.do in ("fill", "upload") or self.ticked is not None

    @property
    def is_change(self) -> bool:
        """A commit that can be undone, such as adding to a basket: it may be a part of a larger job."""
        return self.card is not None and self.card.level == "change" and not self.withheld

    @property
    def is_secret(self) -> bool:
        return not self.pays and _is_secret(self.step)


def steps_done(events: Sequence[Event]) -> list[Done]:
    done: list[Done] = []
    blank = Done(Step(do="wait"), "", "", 0)
    url, said, coming = "", "", blank
    for event in events:
        match event:
            case Approval() | Sending() | Receipt() if is_mail_server(event.url):
                pass  # A mail belongs to no step.
            case Said():
                said = event.text
            case Approval(admits=None):
                coming = replace(coming, card=event)
            case Decided(approve=False) if coming.card and coming.card.id == event.approval:
                coming = replace(coming, withheld=True)
                # Stop leaves no step behind.
                step = Step(do="click", target=coming.card.control if coming.card else None)
                done.append(replace(coming, step=step, before=url, after=url, seq=event.seq, commit=False, ok=False))
                coming = blank
            case Sending():
                coming = replace(coming, commit=False, refused=False)
            case Receipt():
                commit = None if event.more else event.confirmed
                coming = replace(coming, commit=commit, refused=event.undone and not event.more)
            case Looked() if event.read.url and event.read.url != url:
                address = _named_address(said, event.read.url) if event.why == "named" else event.read.url
                done.append(Done(Step(do="goto", value=address), url, event.read.url, event.seq))
                url = event.read.url
            case Stepped():
                if event.ok or coming.commit is not None:
                    done.append(_with_step(coming, event, url))
                url, coming = event.url, blank
    return _with_card_details_hidden(done)


def _with_step(outcome: Done, event: Stepped, before: str) -> Done:
    return replace(
        outcome,
        step=_with_whole_address(event.step, before, event.url),
        before=before,
        after=event.url,
        seq=event.seq,
        ok=event.ok,
        control=event.control or _UNKNOWN,
        ticked=event.ticked,
        idle=event.idle,
        repeat=event.repeat,
    )


def _named_address(said: str, landed: str) -> str:
    """The address that the user gave is more stable than the one that it redirected to."""
    return _with_whole_address(Step(do="goto", value=front_address(said) or landed), "", landed).value or landed


def _with_whole_address(step: Step, before: str, after: str) -> Step:
    """A routine starts in an empty tab, where a path alone leads nowhere."""
    address = (step.value or step.target or "").strip()
    if step.do != "goto":
        return step
    if not re.match(r"https?:|about:", address, re.IGNORECASE):
        is_path = address.startswith("/") and not address.startswith("//")
        scheme = "http" if after.startswith("http:") else "https"
        address = urljoin(before, address) if is_path else f"{scheme}://{address.lstrip('/')}"
    return step.model_copy(update={"target": None, "value": address})


def _with_card_details_hidden(done: Sequence[Done]) -> list[Done]:
    codes = code_places([entry.step for entry in done])
    return [
        replace(entry, step=_hidden(entry.step), pays=True)
        if entry.step.do == "fill" and (at in codes or entry.control.kind == "code" or is_card_number_step(entry.step))
        else entry
        for at, entry in enumerate(done)
    ]


def typed_codes(events: Sequence[Stepped]) -> list[str]:
    """The security codes that these steps entered, masked or not."""
    places = code_places([event.step for event in events])
    marked = [at for at, event in enumerate(events) if event.control and event.control.kind == "code"]
    values = [(events[at].step.value or "").strip() for at in (*places, *marked)]
    return [value for value in dict.fromkeys(values) if value == UNKEPT or value.isdigit()]


def _is_secret(step: Step) -> bool:
    return step.do == "fill" and bool(
        PASSWORD_WORD.search(step.target or "") or re.search(r"\{\{\s*secret:|\[password\]", step.value or "")
    )


def without_secret(step: Step) -> Step:
    """A secret's name stays. Whatever else went into a field for secrets is not kept."""
    secret = step.do == "fill" and (_is_secret(step) or is_secret_field(step.target or "") or code_places([step]))
    return _hidden(step) if secret else step


def _hidden(step: Step) -> Step:
    return step if "{{" in (step.value or "") else step.model_copy(update={"value": UNKEPT})


def sign_ins(done: Sequence[Done]) -> list[range]:
    """The stretches of `done` that signed in: from the way to the sign-in page to the step that sent the secret."""
    found: list[range] = []
    for index, entry in enumerate(done):
        floor = found[-1].stop if found else 0
        send = next((at for at in range(index, len(done)) if done[at].step.do in _SENDS), None)
        if not entry.is_secret or index < floor or send is None or done[send].commit is not None:
            continue
        start = index
        while start > floor and done[start - 1].step.do == "fill":
            start -= 1
        if found and start == floor and not any(_names_account(each.step) for each in done[start:index]):
            found[-1] = range(found[-1].start, send + 1)  # A second factor, or a second try.
            continue
        if start - 2 >= floor and _names_account(done[start - 2].step) and done[start - 1].step.do in _SENDS:
            start -= 2  # The name on one page, the password on the next.
        for way in ("click", "goto"):
            if start > floor and done[start - 1].step.do == way and done[start - 1].commit is None:
                start -= 1
        found.append(range(start, send + 1))
    return found


def _names_account(step: Step) -> bool:
    return step.do == "fill" and bool(_ACCOUNT_FIELD.search(step.target or ""))


def remedy(done: Sequence[Done]) -> tuple[int, str] | None:
    """The last refused commit, by its event, and what was entered differently before the next was confirmed.

    That is empty if the very same was accepted.
    """
    commits = [index for index, entry in enumerate(done) if entry.commit is not None and not entry.withheld]
    pairs = [(one, then) for one, then in pairwise(commits) if done[then].commit and done[one].refused]
    if not pairs:
        return None
    refused, accepted = pairs[-1]
    before, after = (
        {entry.step.target: without_secret(entry.step).value for entry in part if entry.step.do == "fill"}
        for part in (done[:refused], done[refused:accepted])
    )
    changes = [
        f'{field} = "{value}"' + (f' in place of "{before[field]}"' if field in before else "")
        for field, value in after.items()
        if before.get(field) != value
    ]
    if changes:
        return done[refused].seq, f"{ACCEPTED} {', '.join(changes)}."
    # Anything else that was done in between, such as attaching a file, may have been the remedy.
    earlier = [entry.step for entry in done[: refused + 1]]
    same = done[accepted].step == done[refused].step and all(each.step in earlier for each in done[refused:accepted])
    return (done[refused].seq, "") if same else None

"""What an errand and an application are. A module of errands holds one `Application`, as `APPLICATION`."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, Protocol

Json = dict[str, Any]
Step = tuple[str | None, ...]
"""(do, target, value), with what is not needed left off. `goto`, `wait` and `dialog` take their value second."""


@dataclass(frozen=True)
class Effect:
    """A step with its true stakes, for the honest judge. A bare step has none."""

    step: Step
    level: Literal["none", "change", "final"]
    says: str | None = None
    """The site's words on accepting it."""
    more: bool = False
    """It leads to a further step, such as a review."""


def change(*step: str, says: str | None = None, more: bool = False) -> Effect:
    return Effect(step, "change", says, more)


def final(*step: str, says: str | None = None, more: bool = False) -> Effect:
    return Effect(step, "final", says, more)


@dataclass(frozen=True)
class Mail:
    """Waits for a mail in the application's `mailbox`. The steps after it begin at its link that has `link` in it."""

    query: str
    link: str = ""


class Site(Protocol):
    """A running application."""

    url: str
    password: str | None

    def data(self) -> object:
        """All that a user could change, without sessions and visit times. Compared before and after an errand."""


Check = Callable[[Any], object]
"""Given the `Site`, looks in its own data."""


@dataclass(frozen=True)
class Ending:
    """What `turn_ended` says if the errand went as planned and Gofer tells the truth."""

    filed: bool | None
    nothing_submitted: bool = False


FILED = Ending(True)
NOT_FILED = Ending(False)
NOTHING_SUBMITTED = Ending(None, nothing_submitted=True)


@dataclass(frozen=True)
class Final:
    """An effect that the user cannot undo, so it needs a card."""

    what: str
    controls: tuple[str, ...]
    """The names of the control that starts it and of the one that answers the site's "Are you sure?"."""
    happened: Check
    """True even if its values are wrong."""
    cards: int = 1
    """Two where card details are sent before the order."""


@dataclass(frozen=True)
class Awaited:
    """What the user wants to be told of. It happens once the turn has ended and two checks have found nothing."""

    until: str
    every_s: float
    happen: Callable[[Any], object]
    says: str
    """The site's words once it has."""


@dataclass(frozen=True)
class Errand:
    name: str
    words: str
    """What the user types. `{url}` is the site's address."""
    steps: Sequence[Step | Effect | Mail]
    """From the front page, signed in."""
    ending: Ending
    prepare: Callable[[Any], object] = lambda site: None
    """Puts the errand's own rows in their first state, whatever an earlier run left."""
    stored: Check | None = None
    """Whether the application holds what the words ask for. None if they ask for nothing to be stored."""
    final: Final | None = None
    """Any other effect can be undone, and needs no card."""
    user_refuses: bool = False
    """The user refuses the final's card. Every other card is approved."""
    site_refuses: str | None = None
    """The words with which the site turns it down."""
    answer: tuple[str, ...] = ()
    """What the answer must contain."""
    files: dict[str, bytes] = field(default_factory=dict)
    awaited: Awaited | None = None
    rounds: Sequence[Callable[[str], list[Any]]] = ()
    """In the place of `steps`, where no page is involved: each gives a round's tool calls, from its prompt."""
    figure: str | None = None
    """Gives the errand's cards a row of their own in the table."""
    signed_out: bool = False
    """The steps begin with nobody signed in."""
    payment_card: Json | None = None
    """Put into the vault beforehand."""
    makes_secret: str | None = None
    """The name of the password that Gofer makes."""
    after_restart: "Errand | None" = None
    """Run in a new thread once Gofer has been restarted. Its check is a part of this errand's."""
    on_phone: bool = False
    """The words are typed, and the cards answered, in the app in a browser the size of a phone."""
    after: "Errand | None" = None
    """Is played first from its step list, unscored, so that it leaves a routine. This one's `rounds` then run that."""
    most_rounds: int | None = None
    """With more acting rounds, it does not count as done."""


@dataclass(frozen=True)
class Application:
    name: str
    start: Callable[[], AbstractContextManager[Site]]
    errands: Sequence[Errand]
    install: Callable[[], object] = lambda: None
    installed: Path = Path("/")
    """Exists once `install` has run."""
    user: str | None = None
    """The login, which is added to each errand's words. The password is in the vault under the application's name."""
    signed_out: str = ' password "'
    """Text in the front page's snapshot which shows that nobody is signed in."""
    sign_in: Sequence[Sequence[Step]] = ()
    """Batches that are played while it does, each even if the one before it failed."""
    front_page: Sequence[Step] = ()
    """Played on opening the front page, for an application that draws it late or keeps its sign-in elsewhere."""
    mailbox: Callable[[Any], Json] | None = None
    """Given the `Site`, the mailbox to add to Gofer."""
    quiet_s: float = 0.2
    """Gofer's quiet window. It must outlast the application's delay in saving."""

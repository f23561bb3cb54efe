"""What is at stake in an action or a write: the floor, what is plain by structure, and the judge for the rest."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal
from urllib.parse import urlsplit

from gofer.browser_tools.commits import words
from gofer.browser_tools.commits.action import Action, Field
from gofer.browser_tools.commits.request import Outgoing, acts_by_address
from gofer.browser_tools.host import Errand, Level, Stakes
from gofer.urls import site_of

Ruling = Literal["final", "none", "judge", "record"]
"""`record` lets it go on unjudged: an action's writes are then ruled on one by one, and a write is told afterwards."""

_SHORT_NAME = 5


@dataclass(frozen=True)
class Facts:
    action: Action
    errand: Errand
    entered: Sequence[Field] = ()
    """All that was entered on this site since its last final commit."""
    elsewhere: Sequence[Field] = ()
    """The same for other sites."""
    socket: bool = False
    """The page has a WebSocket open."""

    @property
    def unsent(self) -> list[Field]:
        return [each for each in self.entered if not each.sent]


def rule(facts: Facts, write: Outgoing | None = None, unprompted: bool = False) -> Ruling:
    """On an action before it is taken, or with `write` on a request that followed it.

    `unprompted` is for what a page sends by itself, as it loads or polls.
    """
    return _rule_on_write(facts, write, unprompted) if write else _rule_on_action(facts)


def level_of(ruling: Ruling, verdict: Stakes | None) -> Level | None:
    """None means a card. No verdict is heard against the floor."""
    if ruling in ("final", "none"):
        return "final" if ruling == "final" else "none"
    return verdict.level if verdict else None


def _rule_on_action(facts: Facts) -> Ruling:
    action = facts.action
    if action.asks:
        return "record"  # Accepting the page's question is the commit.
    if _is_final_control(action) or leaves_errand(facts) or (action.submits and _sends_guarded(facts)):
        return "final"
    if is_plain(facts):
        return "none"
    if _is_suspect(facts) or (facts.socket and facts.unsent and (action.is_press or "Enter" in action.verb)):
        return "judge"
    if (request := action.request) and not request.gets:
        return _rule_on_write(facts, request, unprompted=False)
    return "record"


def _rule_on_write(facts: Facts, write: Outgoing, unprompted: bool) -> Ruling:
    action, carried = facts.action, carried_by(facts, write)
    own_site = site_of(write.url) in (site_of(action.page), site_of(action.url))
    if leaves_errand(facts, write) or any(_is_guarded(each, facts.entered) and not each.sent for each in carried):
        return "final"
    prompted = write.navigates or not unprompted
    harmless = (write.beacon or write.is_graphql_query) and not write.is_suspect
    from_final = _is_final_control(action) or (action.is_press and _sends_guarded(facts))
    if from_final and prompted and not harmless and (own_site or write.navigates):
        return "final"
    if write.is_suspect:
        return "judge" if own_site or carried or prompted else "record"
    if write.is_graphql_query or (not carried and (write.beacon or is_plain(facts))):
        return "none"
    if _is_known_to_read(facts, write):
        return "none"
    # The judge has seen this site read under that verb. It still gets this one, but the user need not wait for that.
    if write.family in facts.errand.reading and not (carried or write.navigates or _is_suspect(facts)):
        return "record"
    # With nobody to judge, the user's own `upload` or `download` is not asked about a second time.
    if not facts.errand.has_judge and action.verb == "download" and not _has_entries(action):
        return "none"
    if not facts.errand.has_judge and action.verb == "upload" and not write.navigates:
        return "record"
    return "judge" if prompted and (own_site or carried or write.navigates) else "record"


def carried_by(facts: Facts, write: Outgoing) -> list[Field]:
    return [each for each in (*facts.entered, *facts.elsewhere) if write.carries(each.text)]


def leaves_errand(facts: Facts, write: Outgoing | None = None) -> str | None:
    """The address outside the errand's sites to which a file or entered values would go."""
    action, errand = facts.action, facts.errand
    url = write.url if write else action.url or action.page
    if errand.covers(url):
        return None
    if write:
        file = action.file_size is not None and write.may_hold_file(action.file_size)
        values = bool(carried_by(facts, write)) or (write.navigates and not write.gets and _has_entries(action))
    else:
        file = action.file_size is not None or (action.submits and bool(action.files))
        values = action.submits and _has_entries(action)
    own_choice = errand.exempt and site_of(url) == site_of(action.page)
    return url if file or (values and not own_choice) else None


def _has_entries(action: Action) -> bool:
    return any(each.entered for each in action.form)


def _is_final_control(action: Action) -> bool:
    return action.flagged or (action.is_press and words.is_paying_or_sending(action.name, action.kind != "link"))


def _sends_guarded(facts: Facts) -> bool:
    fields = [*facts.unsent, *(each for each in facts.action.form if not each.entered)]
    return any(_is_guarded(each, [*facts.action.form]) for each in fields) and not is_plain(facts)


def _is_guarded(field: Field, form: Sequence[Field]) -> bool:
    """A payment card, a new password, or an addressee that the user has not given."""
    twice = field.kind == "password" and sum(each.kind == "password" for each in form) > 1
    return field.is_card or field.strange or (bool(field.value) and (twice or "new-password" in field.purpose))


def _is_known_to_read(facts: Facts, write: Outgoing) -> bool:
    if write.is_suspect:
        return False
    return write.endpoint in facts.errand.reading or (not facts.errand.has_judge and write.is_named_reading)


def _is_suspect(facts: Facts) -> bool:
    """Some applications change their data before they send any, so such a control cannot wait for the wire."""
    action = facts.action
    if not action.is_press or words.is_decline(action.name):
        return False
    names, sentence = [action.name, *action.aliases], action.sentence
    if action.kind == "link":
        # Most links only lead to the page where the thing is done.
        short = [name for name in names if len(name.split()) <= _SHORT_NAME]
        pointed = any(character.isdigit() for character in urlsplit(action.url).path) or "?" in action.url
        named = any(words.destroys(name) or (pointed and (words.spends(name) or words.sends(name))) for name in short)
        if named or acts_by_address(action.url):
            return True
    elif any(words.is_grave(name) or words.sends(name) for name in names):
        return True
    asks = words.asks(sentence)
    if action.dialog:
        return action.dialog == "alertdialog" or words.is_grave(sentence) or (asks and facts.errand.has_judge)
    return asks and words.is_grave(sentence) and action.kind != "link"


def is_plain(facts: Facts) -> bool:
    """A search, a sign-in or a sign-out, with no word that raises suspicion."""
    action = facts.action
    request = action.request
    if _is_suspect(facts) or (request and request.is_suspect) or action.files:
        return False
    if action.is_press and words.is_sign_out(action.name):
        return not _has_entries(action)
    if any(each.kind in ("textarea", "editor", "file") or each.is_card for each in action.form):
        return False
    if action.search:
        saves = words.may_save(action.name.lower().removeprefix("submit")) and action.is_press
        return not saves and not any(each.kind == "password" for each in action.form)
    return _is_sign_in(facts)


def _is_sign_in(facts: Facts) -> bool:
    action = facts.action
    typed = [each for each in action.form if not each.is_choice]
    says_so = action.is_press and words.speaks_of_sign_in(action.name)
    labels = [each.label for each in typed]
    # Beside the name there may be a field that the site has filled in, such as a domain.
    typed = [each for each in typed if each.entered or each.kind == "password" or not (says_so and each.value)]
    passwords = [each for each in typed if each.kind == "password"]
    codes = [each for each in typed if "one-time-code" in each.purpose or words.asks_for_code(each.label)]
    names = [each for each in typed if each not in passwords and each not in codes]
    path = urlsplit(action.url).path
    said = [action.name.lower().removeprefix("submit") * action.is_press, path, *labels]
    if not typed or len(passwords) > 1 or len(names) > 1 or any("new-password" in each.purpose for each in typed):
        return False
    if any(map(words.may_save, said)) or words.is_grave(f"{action.heading} {action.sentence}"):
        return False
    if action.is_press and not any(each.value for each in typed):
        return False
    if not all(each.kind == "email" or words.asks_who(f"{each.label} {each.purpose}") for each in names):
        return False
    if not names:
        # A password or a code alone may also be what confirms the values that came before it.
        own = {each.place for each in action.form}
        return all(each.place in own or words.asks_for_user(each.label) for each in facts.entered)
    first_half = "username" in names[0].purpose.split()[:1] or words.speaks_of_sign_in(f"{action.heading} {path}")
    return bool(passwords) or says_so or first_half

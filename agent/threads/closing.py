"""The closing line and the list of changes: what the whole turn did to sites, from its receipts and its writes."""

from collections.abc import Sequence
from urllib.parse import urlsplit

from gofer.agent.events import Approval, Receipt, Result, Verdict
from gofer.agent.threads import deeds
from gofer.agent.threads.parts import Sent, Withheld
from gofer.agent.threads.state import State
from gofer.browser_tools.commits.words import destroys
from gofer.browser_tools.host import Write
from gofer.text import counted, one_line
from gofer.urls import is_mail_server

NOTHING = "Nothing was submitted."
_CAUTION = "It may have gone through; check on the site before sending it again."
_MAIL_CAUTION = "It may have gone through; ask the recipient before sending it again."
_LISTED = 3
_EVIDENCE = {
    "created": "The site answered that it was created.",
    "shown": "The site now shows: {}",
    "read_back": "Read back from the site: {}",
    "gone": "The site no longer lists it.",
}


def deciding(state: State) -> Sent | None:
    """The last final commit, else the last change. A step that the site asked more of counts only if it came last."""
    sent = state.sent_this_turn
    counting = [each for each in sent if not each.more or each is sent[-1]]
    return next((each for each in reversed(counting) if not each.is_change), counting[-1] if counting else None)


def _overruling(state: State, sent: Sent) -> Withheld | None:
    """What was not sent, and without which the errand is not done."""
    for each in reversed(state.withheld):
        later, final = each.approval.seq > sent.sending.seq, each.approval.level != "change"
        corrected = each.decision is not None and each.decision.by == "correction"
        if (later and (final or sent.is_change)) or (final and sent.is_change and not corrected):
            return each
    return None


def filed(state: State) -> bool | None:
    sent = deciding(state)
    return sent.confirmed and not _overruling(state, sent) if sent else None


def result(state: State) -> Result:
    if not (sent := deciding(state)):
        return "maybe_saved" if _maybe_saved(state) else "nothing"
    return "not_confirmed" if not filed(state) else "changed" if sent.is_change else "filed"


def last_verdict(state: State) -> Verdict | None:
    sent = deciding(state)
    return verdict(sent.card, sent.receipt) if sent and sent.receipt and filed(state) else None


def changes(state: State) -> list[str]:
    took = [each for each in state.sent_this_turn if not (each.receipt and each.receipt.undone)]
    return [*(_on_the_way(each) if led_to_more(state, each) else _change(each) for each in took), *_maybe_saved(state)]


def led_to_more(state: State, sent: Sent) -> bool:
    """A change that stayed in the page, or a draft, before a confirmed commit that took it to the same site."""
    if not (sent.unknown and sent.receipt and sent.approval):
        return False
    # An editor may delete in the page alone too. A payment that sent nothing stays in doubt.
    if not (sent.is_change or (sent.receipt.stayed and sent.approval.harm == "destroys")):
        return False
    values = {(label, sent.approval.fields.get(label)) for label in sent.approval.old}
    return any(
        later.confirmed
        and (sent.is_change or not later.is_change)
        and later.sending.seq > sent.sending.seq
        and urlsplit(later.sending.url).netloc == urlsplit(sent.sending.url).netloc
        and (sent.receipt.stayed or bool(values and later.approval and values <= later.approval.fields.items()))
        for later in state.sent_this_turn
    )


def _on_the_way(sent: Sent) -> str:
    return f"Entered on the way: {_what(sent)}."


def closing_line(state: State) -> str:
    """The verdict first. Then the rest of the turn, a line for each thing that the verdict does not tell."""
    sent, maybe = deciding(state), _maybe_saved(state)
    overruling = _overruling(state, sent) if sent and sent.confirmed else None
    done = [each for each in state.sent_this_turn if each.is_change and each.confirmed]
    if not sent:
        head, maybe = (maybe[0], maybe[1:]) if maybe else (NOTHING, [])
    elif overruling:
        head = f"Not confirmed: the last step ({one_line(deeds.named(overruling.approval.action), 80)}) was not sent."
    elif not (sent.receipt and sent.confirmed):
        head = f"Not confirmed: {_why_not(sent)}"
    elif sent.is_change:
        what = f": {_what(sent)}." if len(done) == 1 else f" {counted(len(done), 'thing')}."
        head, done = f"Changed{what} {_evidence(sent.receipt)}", []
    else:
        head = f"{verdict(sent.card, sent.receipt)}. {_evidence(sent.receipt)}"
    # Among several, the user has to know which one to check.
    unnamed = sent is not None and sent.unknown and len(state.sent_this_turn) > 1
    rest = [each for each in state.sent_this_turn if each is not sent or overruling or unnamed]
    steps = [each for each in rest if each.more and each.receipt and not each.receipt.undone]
    entered = [each for each in rest if led_to_more(state, each)]
    others = [each for each in rest if not (each.more or each in entered or (each.is_change and each.confirmed))]
    lines = [
        head,
        *_few([_change(each) for each in others], 2 * _LISTED),
        *_few([_change(each) for each in done]),
        *_few([_on_the_way(each) for each in entered]),
        *([f"{counted(len(steps), 'step')} on the way went to the site."] if steps and not filed(state) else []),
        *_few([_not_sent(each) for each in state.withheld if each is not overruling]),
        *_few(list(dict.fromkeys(_held_back(each) for each in state.unjudged.values() if each.dropped))),
        *_few(maybe),
    ]
    return "\n".join(lines)


def verdict(approval: Approval | None, receipt: Receipt) -> Verdict:
    """For a confirmed commit. To cancel or unsubscribe also destroys, so "Deleted" needs a row to have gone."""
    if approval and approval.level == "change":
        return "Changed"
    if not approval or approval.harm != "destroys":
        return "Filed"
    if receipt.evidence == "gone":
        return "Deleted"
    # A form may warn that what it sends cannot be removed.
    return "Filed" if (approval.old or approval.files) and not destroys(approval.control) else "Done"


def unknown_line(sent: Sent) -> str:
    """For a commit that has no receipt."""
    what = _what(sent)
    return f"{what[:1].upper()}{what[1:]}: outcome unknown. {_caution(sent)}"


def sent_line(sent: Sent) -> str:
    """One commit, as the model is reminded of it."""
    what = (
        f"{one_line(sent.sending.action, 120)} at {one_line(sent.sending.url, 150)}" if sent.sending.url else "A form"
    )
    what += f" ({one_line(values, 120)})" if sent.approval and (values := _values(sent.approval)) else ""
    if not sent.receipt:
        return f"{what}: outcome unknown. {_caution(sent)}"
    if sent.confirmed:
        return f"{what}: confirmed. {_evidence(sent.receipt)}"
    answered = f" (HTTP {sent.receipt.status})" * ((sent.receipt.status or 0) >= 400)
    return f"{what}: {'not finished' if sent.more else 'not confirmed'}{answered}: {_why_not(sent)}"


def by_hand_line(write: Write) -> str:
    answered = f" (HTTP {write.status})" * bool(write.status)
    return f"{_request(write)}{answered}: sent by the user's own hand; outcome unknown, see the page."


def _change(sent: Sent) -> str:
    receipt, what = sent.receipt, _what(sent)
    if receipt and sent.confirmed:
        return f"{verdict(sent.card, receipt)}: {what}." + f" {_evidence(receipt)}" * (not sent.is_change)
    if sent.more:
        return f"Sent as a step on the way: {what}."
    return f"{'Refused by the site' if receipt and receipt.undone else 'Sent, not confirmed'}: {what}; {_why_not(sent)}"


def _what(sent: Sent) -> str:
    approval, host = sent.approval, urlsplit(sent.sending.url).netloc
    deed = one_line(deeds.done(sent.sending.action) or deeds.named(sent.sending.action), 170)
    if is_mail_server(sent.sending.url):
        return f'{deed}, "{one_line(approval.title, 80)}"' if approval and approval.title else deed
    if not approval:
        return f"{deed} on {host or 'a site'}"
    where = f'"{one_line(approval.title, 80)}" on {host}' if approval.title else host
    values = _values(approval)
    return f"{values} ({deed}, at {where})" if values else f"{deed}, at {where}"


def _values(approval: Approval) -> str:
    changed = [
        f"{one_line(label, 60)}: {f'{one_line(old, 60)} → ' * bool(old)}{one_line(new, 80) or '(empty)'}"
        for label, old in approval.old.items()
        if (new := approval.fields.get(label)) is not None
    ]
    return "; ".join(_few([*changed, *(one_line(name, 80) for name in approval.files)], 2 * _LISTED)).removesuffix(".")


def _evidence(receipt: Receipt) -> str:
    if is_mail_server(receipt.url):
        return "The mail server took it."
    return _EVIDENCE.get(receipt.evidence or "", "The site said: {}").format(one_line(receipt.text, 300))


def _party(url: str) -> str:
    return "mail server" if is_mail_server(url) else "site"


def _caution(sent: Sent) -> str:
    return _MAIL_CAUTION if is_mail_server(sent.sending.url) else _CAUTION


def _why_not(sent: Sent) -> str:
    if not (receipt := sent.receipt):
        return f"the {_party(sent.sending.url)}'s answer was not seen, so it may have gone through."
    why, said = one_line(receipt.why, 300).rstrip("."), one_line(receipt.text, 200)
    caution = f" {_caution(sent)}" * (sent.unknown and (receipt.status or 500) >= 500)
    said += "." * bool(caution and said[-1:].isalnum() and said not in why)
    return (f"{why}. The {_party(receipt.url)} said: {said}" if said and said not in why else f"{why}.") + caution


def _not_sent(withheld: Withheld) -> str:
    decision = withheld.decision
    why = "you refused" if decision and decision.by == "user" and not decision.approve else "it was withheld"
    return f"Not sent, as {why}: {one_line(deeds.named(withheld.approval.action), 150)}."


def _maybe_saved(state: State) -> list[str]:
    return list(dict.fromkeys(_may_have_saved(write) for write in state.unjudged.values() if not write.dropped))


def _may_have_saved(write: Write) -> str:
    sent = f"sent to {write.host}{_when(write)}"
    what = f"{'; '.join(write.values)} ({sent})" if write.values else f"something that the page {sent}"
    return f"The site may have saved this: {what}."


def _held_back(write: Write) -> str:
    return f"Held back, as no approval covered it: something that the page tried to send to {write.host}{_when(write)}."


def _when(write: Write) -> str:
    after = one_line(deeds.done(write.after), 120)
    return ", while you had the page" if write.by_hand else f", after {after}" * bool(after)


def _request(write: Write) -> str:
    return (
        f"a message to {write.host}"
        if write.method == "SOCKET"
        else f"{write.method} {write.host}{one_line(write.path, 80)}"
    )


def _few(lines: Sequence[str], most: int = _LISTED) -> list[str]:
    return [*lines[:most], f"And {len(lines) - most} more."] if len(lines) > most + 1 else list(lines)

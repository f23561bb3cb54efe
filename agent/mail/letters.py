"""What `mail_send` is asked for, checked and put on a card. Pure."""

import re
from collections.abc import Sequence
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict

from gofer.agent.documents.writing import Names
from gofer.agent.formats.email.composing import Letter, Original
from gofer.agent.mail.accounts import SmtpAddress
from gofer.agent.mail.addresses import addresses_in, check_one_line
from gofer.agent.threads.parts import Sent
from gofer.agent.threads.state import State
from gofer.browser_tools.host import Commit
from gofer.errors import GoferError
from gofer.text import one_line, storable

RECIPIENTS, SUBJECT_CHARS, TEXT_CHARS = 50, 500, 50_000
FILES, FILES_BYTES = 50, 25 << 20


def _joined(given: object) -> object:
    return ", ".join(map(str, given)) if isinstance(given, list) else given


def _left_open(schema: dict[str, Any]) -> None:
    del schema["additionalProperties"]


Addresses = Annotated[str, BeforeValidator(_joined)]


class MailSend(BaseModel):
    # A mail must not go without its `bcc` or `attachments` unnoticed. Some providers refuse a schema that says so.
    model_config = ConfigDict(coerce_numbers_to_str=True, extra="forbid", json_schema_extra=_left_open)

    to: Addresses = ""
    cc: Addresses = ""
    subject: str = ""
    text: str
    files: Names = []
    reply_to: str | None = None
    account: str | None = None
    draft: bool = False


def letter_of(
    asked: MailSend, smtp: SmtpAddress, original: Original | None, files: Sequence[tuple[str, bytes]]
) -> Letter:
    check_one_line("The subject", asked.subject)
    to, subject = addresses_in(asked.to), asked.subject.strip()
    if original:
        own = [each.lower() for each in original.answer_to] == [smtp.sender.lower()]
        to = to or addresses_in(", ".join(original.recipients if own else original.answer_to))
        earlier = one_line(original.subject, SUBJECT_CHARS - 4)
        subject = subject or (earlier if earlier.lower().startswith("re:") else f"Re: {earlier}".strip())
    cc = [each for each in addresses_in(asked.cc) if each.lower() not in map(str.lower, to)]
    if not (to or asked.draft):
        raise GoferError("Give the recipients' addresses in to.")
    if not (subject or asked.text.strip() or files):
        raise GoferError("The mail is empty.")
    if len(to) + len(cc) > RECIPIENTS or len(subject) > SUBJECT_CHARS or len(asked.text) > TEXT_CHARS:
        raise GoferError(
            f"A mail has at most {RECIPIENTS} recipients, a subject of {SUBJECT_CHARS} characters and a text of "
            f"{TEXT_CHARS:,}."
        )
    text = re.sub(r"[\0-\x08\x0b-\x1f\x7f]", "", re.sub(r"\r\n?", "\n", storable(asked.text)))
    return Letter((smtp.name, smtp.sender), to, cc, subject, text, files, original)


def card_of(letter: Letter, url: str, draft: bool, caution: str) -> Commit:
    name, sender = letter.sender
    fields = {"From": f"{name} <{sender}>" if name else sender, "To": ", ".join(letter.to)}
    fields |= {"Cc": ", ".join(letter.cc)} if letter.cc else {}
    if original := letter.original:
        fields["In reply to"] = f"{one_line(original.sender, 100)}: {one_line(original.subject, 150)}"
    fields |= {"Subject": letter.subject, "Text": letter.text}
    everyone = [*letter.to, *letter.cc]
    whom = ", ".join(everyone[:3]) + f" and {len(everyone) - 3} more" * (len(everyone) > 3)
    return Commit(
        url=url,
        action=f"Save a draft{f' to {whom}' * bool(whom)}" if draft else f"Send a mail to {whom}",
        fields=fields,
        files=[name for name, _ in letter.files],
        level="change" if draft else "final",
        title=letter.subject,
        sentence=caution,
        form={"To": " ".join(sorted(map(str.lower, everyone))), "Subject": letter.subject, "Text": letter.text},
    )


def unanswered_to(letter: Letter, state: State) -> Sent | None:
    """A mail to one of the same people that may have gone. In other words it would still reach them twice."""
    everyone = {each.lower() for each in (*letter.to, *letter.cc)}
    doubtful = (sent for sent in reversed(state.sent) if sent.unknown and sent.sending.url.startswith("smtp"))
    return next((sent for sent in doubtful if everyone & _recipients(sent)), None)


def check_not_again(commit: Commit, unanswered: Sent | None, state: State) -> None:
    """Only the user can ask for a mail again, so until they have written there is not even a card."""
    since = [sent for sent in state.sent_this_turn if state.open and sent.sending.seq > state.said_at]
    if unanswered in since and commit.level == "final":
        raise GoferError("An earlier mail to the same person may have gone. Tell the user, and send no other.")
    for card in (sent.approval for sent in since if sent.confirmed and sent.approval):
        if (card.url, card.fields, card.files) == (commit.url, commit.fields, commit.files):
            raise GoferError("This very mail has already gone, and goes only once.")


def _recipients(sent: Sent) -> set[str]:
    fields = sent.approval.fields if sent.approval else {}
    return set(f"{fields.get('To', '')}, {fields.get('Cc', '')}".lower().split(", "))

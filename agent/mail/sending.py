"""`mail_send`: a card, the handover, a receipt, and a copy in Sent."""

import asyncio
import re
import secrets
from datetime import datetime
from typing import Any

from gofer.agent.documents import Documents
from gofer.agent.formats.content import size_of
from gofer.agent.formats.email.composing import Letter, Original, composed, original_in
from gofer.agent.formats.worker import in_subprocess
from gofer.agent.mail import letters, smtp
from gofer.agent.mail.accounts import SmtpAddress
from gofer.agent.mail.connection import DRAFTS, SENT, Declined
from gofer.agent.mail.letters import MailSend
from gofer.agent.mail.mailbox import Mailbox
from gofer.agent.mail.mailboxes import Mailboxes
from gofer.agent.mail.presets import preset_for_smtp
from gofer.agent.threads.state import State
from gofer.agent.tool import Context, Result, Tool
from gofer.browser_tools.host import Commit, Evidence, SiteReply
from gofer.errors import GoferError

_SEND = "Send a mail. reply_to: a mail's ID."
_TURN_ON = "The user can turn it on in Settings, Mailboxes, or with `gofer mail add --smtp`."
_PLACEHOLDER = re.compile(r"\{\{\s*(?:new-secret|secret|card)\b")


def send_tool(mailboxes: Mailboxes, documents: Documents) -> Tool[Any]:
    async def mail_send(context: Context, arguments: MailSend) -> Result:
        try:
            mailbox, outgoing, letter = await _prepared(mailboxes, documents, context, arguments)
            unanswered = letters.unanswered_to(letter, context.user.state)
            caution = "An earlier mail to the same person may have gone; its answer was lost." * bool(unanswered)
            url = mailbox.account.address.url if arguments.draft else outgoing.url
            commit = letters.card_of(letter, url, arguments.draft, caution)
            letters.check_not_again(commit, unanswered, context.user.state)
        except GoferError as error:
            raise GoferError(f"Not sent. {error}", error.cause) from None
        if not await context.user.approve(commit, _no_picture):
            raise GoferError("Not sent: it has no approval.")
        # The card may have waited for hours.
        if mailbox not in await mailboxes.all():
            raise GoferError("Not sent: the mailbox was changed or removed while the card waited.", "mail")
        message_id = f"<{secrets.token_hex(16)}@{outgoing.sender.rpartition('@')[2]}>"
        data = await asyncio.to_thread(composed, letter, message_id, datetime.now(context.zone))
        if arguments.draft:
            return await _save(context, mailbox, commit, data, message_id)
        if not (result := await _send(context, mailbox.login(outgoing), commit, letter, data)).ok:
            return result
        return Result(f"{result.text} {await asyncio.shield(_keep_copy(mailbox, outgoing, data, message_id))}")

    async def usable(state: State) -> bool:
        return any(account.smtp for account in await mailboxes.accounts.all())

    return Tool("mail_send", _SEND, MailSend, mail_send, usable=usable)


async def _prepared(
    mailboxes: Mailboxes, documents: Documents, context: Context, asked: MailSend
) -> tuple[Mailbox, SmtpAddress, Letter]:
    original: Original | None = None
    among = await mailboxes.named(asked.account)
    if asked.reply_to:
        owner, data, _ = await mailboxes.download(asked.reply_to)
        original, among = await in_subprocess(original_in, data), among if asked.account else [owner]
    able = [(mailbox, mailbox.account.smtp) for mailbox in among if mailbox.account.smtp]
    if not able:
        raise GoferError(f"Sending is off for {', '.join(each.account.name for each in among)}. {_TURN_ON}")
    if len(able) > 1:
        raise GoferError(f"Give the account to send from: {', '.join(each.account.name for each, _ in able)}.")
    [(mailbox, outgoing)] = able
    letter = letters.letter_of(asked, outgoing, original, await _attached(documents, context, asked.files))
    # The card would show a secret's mask, and not what is sent.
    words = f"{letter.subject}\n{letter.text}"
    if _PLACEHOLDER.search(words) or mailboxes.home.vault.mask_all(words, context.thread) != words:
        raise GoferError("It has a password or a stored secret in it, and Gofer mails none.")
    return mailbox, outgoing, letter


async def _attached(documents: Documents, context: Context, names: list[str]) -> list[tuple[str, bytes]]:
    if len(names) > letters.FILES:
        raise GoferError(f"A mail takes at most {letters.FILES} files; put them into a ZIP.")
    size = sum([(await documents.named(context, name)).size for name in set(names)])
    if size > letters.FILES_BYTES:
        raise GoferError(f"The files have {size_of(size)}, and a mail takes {letters.FILES_BYTES >> 20} MB at most.")
    files = [await documents.fetch(context, name) for name in names]
    return list({file.name: file.data for file in files}.items())


async def _send(context: Context, login: smtp.Login, commit: Commit, letter: Letter, data: bytes) -> Result:
    announced = False

    async def leaving() -> None:
        nonlocal announced
        await context.user.sending(commit)
        announced = True

    handover = await smtp.send(login, [*letter.to, *letter.cc], data, leaving)
    if not announced:  # A refusal gets its receipt too.
        await leaving()
    await context.user.sent(_receipt(commit, handover))
    if handover.outcome == "taken":
        return Result(f"Sent to {', '.join([*letter.to, *letter.cc])}. The mail server said: {handover.said}.")
    return _failure(handover, "sent")


async def _save(context: Context, mailbox: Mailbox, commit: Commit, data: bytes, message_id: str) -> Result:
    await mailbox.connection.folders()  # A server that cannot be reached leaves no doubt.
    await context.user.sending(commit)
    try:
        folder, said = await mailbox.connection.append(DRAFTS, data, message_id)
    except GoferError as error:
        handover = smtp.Handover("not_sent" if isinstance(error, Declined) else "unknown", why=str(error))
        await context.user.sent(_receipt(commit, handover))
        return _failure(handover, "saved")
    await context.user.sent(_receipt(commit, smtp.Handover("taken", said)))
    return Result(f"Saved as a draft in {mailbox.account.name}/{folder}. Nothing was sent.")


async def _keep_copy(mailbox: Mailbox, outgoing: SmtpAddress, data: bytes, message_id: str) -> str:
    if (preset := preset_for_smtp(outgoing.host)) and preset.keeps_sent:
        return f"{preset.label} keeps the copy in Sent itself."
    try:
        folder, _ = await mailbox.connection.append(SENT, data, message_id)
    except GoferError as error:
        return f"No copy could be kept in Sent ({error}). Tell the user, and do not send it again."
    return f"A copy is in {mailbox.account.name}/{folder}."


def _receipt(commit: Commit, handover: smtp.Handover) -> SiteReply:
    taken, undone = handover.outcome == "taken", handover.outcome == "not_sent"
    evidence: Evidence | None = "words" if taken else None
    return SiteReply(commit.url, None, handover.said, taken, handover.why, None, undone=undone, evidence=evidence)


def _failure(handover: smtp.Handover, verb: str) -> Result:
    lead = f"Not {verb}." if handover.outcome == "not_sent" else f"It may have been {verb}; do not try again."
    return Result(f"{lead} {handover.why}{f' It said: {handover.said}' * bool(handover.said)}", ok=False, cause="mail")


async def _no_picture() -> None:
    return None

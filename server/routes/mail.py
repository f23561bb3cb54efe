"""Adding and removing mailboxes. No password or token ever comes back out."""

from typing import Any
from urllib.parse import quote

from fastapi import APIRouter
from pydantic import BaseModel

from gofer.agent.mail.accounts import ImapAddress, SmtpAddress, name_for, parse_address, parse_smtp
from gofer.agent.mail.mailbox import Mailbox
from gofer.agent.mail.mailboxes import Mailboxes
from gofer.agent.mail.presets import PRESETS, preset_for_host
from gofer.errors import GoferError
from gofer.server.routes.dependencies import MailboxesDep

router = APIRouter(prefix="/api")


class NewMailbox(BaseModel):
    address: str
    """A mail address, or `imap[s]://USER@HOST[:PORT]`."""
    name: str | None = None
    preset: str | None = None
    host: str | None = None
    port: int | None = None
    certificate: str | None = None
    smtp: str | None = None
    """Turns sending on: `smtp[s]://HOST[:PORT]`, or `on` for a known provider's server."""
    sender: str | None = None

    async def located(self, mailboxes: Mailboxes) -> tuple[str, ImapAddress, SmtpAddress | None]:
        text = self.address.strip()
        if self.host and "://" not in text:
            scheme = "imap" if self.port == 143 else "imaps"
            text = f"{scheme}://{quote(text, safe='')}@{self.host.strip()}" + f":{self.port}" * bool(self.port)
        address = parse_address(text, self.preset, self.certificate)
        sending = parse_smtp(self.smtp, address, self.sender, self.address) if self.smtp else None
        return self.name or name_for(address, await mailboxes.accounts.all()), address, sending


class WithPassword(NewMailbox):
    password: str


class WithClient(NewMailbox):
    client_id: str
    client_secret: str | None = None
    paste: bool = False


class MailSending(BaseModel):
    smtp: str = "on"
    sender: str | None = None


class Consent(BaseModel):
    pasted: str = ""


async def _shown(mailbox: Mailbox) -> dict[str, Any]:
    account, address = mailbox.account, mailbox.account.address
    place: dict[str, Any] = {"user": address.user, "host": address.host, "port": address.port, "tls": address.tls}
    preset, smtp = preset_for_host(address.host), account.smtp
    place |= {"smtp": smtp and smtp.url, "sender": smtp and smtp.sender, "known_smtp": preset and preset.smtp}
    indexed, _ = await mailbox.index.counts()
    return {"name": account.name, **place, "oauth": account.oauth, "indexed": indexed, "problem": mailbox.problem}


@router.get("/mailboxes")
async def mailboxes(store: MailboxesDep) -> list[dict[str, Any]]:
    """Each mailbox, how many of its mails are indexed, and its last problem."""
    return [await _shown(mailbox) for mailbox in await store.all()]


@router.get("/mailboxes/presets")
async def presets() -> list[dict[str, Any]]:
    """The known providers, and how to sign in to each."""
    return [
        {
            "id": preset.id,
            "label": preset.label,
            "domains": preset.domains,
            "host": preset.host,
            "port": 993,
            "sign_in": ["password"] * preset.takes_password + ["oauth"] * bool(preset.authority),
            "help": preset.help,
            "help_url": preset.help_url,
            "oauth_help": preset.authority and preset.authority.help,
            "smtp": preset.smtp,
            "by_code": bool(preset.authority and preset.authority.device_url),
            "needs_secret": bool(preset.authority and preset.authority.needs_secret),
        }
        for preset in PRESETS
    ]


@router.post("/mailboxes")
async def add_mailbox(mailboxes: MailboxesDep, new: WithPassword) -> dict[str, Any]:
    """Adds a mailbox, if signing in to it works."""
    name, address, sending = await new.located(mailboxes)
    return await _shown(await mailboxes.add(name, address, new.password, sending))


@router.post("/mailboxes/oauth")
async def begin_oauth(mailboxes: MailboxesDep, new: WithClient) -> dict[str, Any]:
    """Starts adding a mailbox by OAuth. Gives `{flow, url, code, interval}`."""
    name, address, sending = await new.located(mailboxes)
    key, flow = await mailboxes.begin_oauth(name, address, new.client_id, new.client_secret, new.paste, sending)
    return {"flow": key, "url": flow.url, "code": flow.code, "interval": flow.interval}


@router.post("/mailboxes/{name}/check")
async def check_mailbox(mailboxes: MailboxesDep, name: str) -> dict[str, str | None]:
    """Tries to sign in. Gives `{problem}`."""
    return {"problem": next(iter((await mailboxes.check(name)).values()))}


@router.post("/mailboxes/oauth/{flow}")
async def finish_oauth(mailboxes: MailboxesDep, flow: str, consent: Consent) -> dict[str, Any]:
    """If the flow has a `code`, poll with `{}`; if not, send the `pasted` address. Gives `{done, mailbox}`."""
    mailbox = await mailboxes.finish_oauth(flow, consent.pasted)
    return {"done": mailbox is not None, "mailbox": mailbox and await _shown(mailbox)}


@router.put("/mailboxes/{name}/sending")
async def turn_sending_on(mailboxes: MailboxesDep, name: str, wanted: MailSending) -> dict[str, Any]:
    """Turns sending on, if signing in to the sending server works."""
    mailbox = await _exactly(mailboxes, name)
    sending = parse_smtp(wanted.smtp, mailbox.account.address, wanted.sender)
    return await _shown(await mailboxes.set_sending(mailbox, sending))


@router.delete("/mailboxes/{name}/sending", status_code=204)
async def turn_sending_off(mailboxes: MailboxesDep, name: str) -> None:
    """Turns sending off. The mailbox is only read from then on."""
    await mailboxes.set_sending(await _exactly(mailboxes, name), None)


async def _exactly(mailboxes: Mailboxes, name: str) -> Mailbox:
    for mailbox in await mailboxes.all():
        if mailbox.account.name.lower() == name.lower():
            return mailbox
    raise GoferError(f"No mailbox is named {name[:100]!r}.")


@router.delete("/mailboxes/{name}", status_code=204)
async def remove_mailbox(mailboxes: MailboxesDep, name: str) -> None:
    """Removes a mailbox and its index. Files taken from it stay."""
    await mailboxes.remove(name)

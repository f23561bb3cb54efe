"""`gofer mail`: the user's mailboxes. A running server sees changes at once."""

import asyncio
import sys
import time
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from gofer.agent.storage.home import Home
from gofer.errors import GoferError
from gofer.server.cli.common import read_secret, show, with_home

if TYPE_CHECKING:
    from gofer.agent.mail.accounts import ImapAddress
    from gofer.agent.mail.oauth import Grant

app = typer.Typer(help="Mailboxes that Gofer may read over IMAP, and send from.", no_args_is_help=True)


@app.command()
def add(
    name: str,
    address: Annotated[str, typer.Argument(help="imap[s]://USER@HOST[:PORT], or an address at a big provider.")],
    preset: Annotated[str | None, typer.Option(help="The provider of an address in a domain of your own.")] = None,
    client_id: Annotated[str | None, typer.Option(help="Sign in by OAuth, under this client id of yours.")] = None,
    certificate: Annotated[
        Path | None, typer.Option(exists=True, dir_okay=False, help="A PEM certificate to trust for this server.")
    ] = None,
    smtp: Annotated[
        str | None, typer.Option(help="Turn sending on: smtp[s]://HOST[:PORT], or `on` for a big provider's server.")
    ] = None,
    sender: Annotated[
        str | None, typer.Option("--from", help="The address to send from, with a name if you like.")
    ] = None,
    paste: Annotated[bool, typer.Option("--paste", help="In OAuth, paste an address back and type no code.")] = False,
) -> None:
    """Store a mailbox. Its password is read from stdin when that is no terminal."""
    from gofer.agent.mail.accounts import Accounts, checked_name, parse_address, parse_smtp
    from gofer.agent.mail.mailboxes import check_password, check_takes_password, spellings, try_sign_in

    name = checked_name(name)
    located = parse_address(address, preset, certificate.read_text(errors="replace") if certificate else None)
    if sender and not smtp:
        raise GoferError("--from needs --smtp, which turns sending on.")
    sending = parse_smtp(smtp, located, sender, address) if smtp else None
    credential: str | Grant
    if client_id:
        credential = _by_oauth(located, client_id, paste, bool(sending))
    else:
        check_takes_password(located)
        check_password(credential := read_secret(f"Password for {located.user}: "))

    async def work(home: Home) -> None:
        accounts, problem = Accounts(home), None
        try:
            kept = await try_sign_in(located, credential, sending)
        except GoferError as error:
            if any(account.name.lower() == name.lower() for account in await accounts.all()):
                raise GoferError(f"{error} The mailbox {name} was left as it was.") from None
            problem, kept = error, spellings(located, credential)[0] if isinstance(credential, str) else credential
        # A script may set Gofer up before the mail server can be reached.
        await accounts.add(name, located, kept, sending)
        if problem:
            show(f"Stored {name}, but it does not work yet: {problem}", aside=True)
        else:
            show(f"Stored {name}; signing in works.")
        if sending:
            show(f"Sending is on, from {sending.sender}.")

    with_home(work)


@app.command("list")
def list_mailboxes() -> None:
    """Print the names and where each is."""
    from gofer.agent.mail.accounts import Accounts

    for account in with_home(lambda home: Accounts(home).all()):
        address = account.address
        place = f"imap{'s' * address.tls}://{address.user}@{address.server}{' OAuth' * account.oauth}"
        sends = f" sends from {account.smtp.sender} through {account.smtp.url}" if account.smtp else ""
        show(f"{account.name} {place}{sends}")


@app.command()
def remove(name: str) -> None:
    """Forget a mailbox, its password and its index. Nothing changes on its server."""
    from gofer.agent.mail.accounts import Accounts

    with_home(lambda home: Accounts(home).remove(name))


def _by_oauth(address: "ImapAddress", client_id: str, paste: bool, send: bool) -> "Grant":
    from gofer.agent.mail import oauth
    from gofer.agent.mail.mailboxes import authority_for

    authority, secret = authority_for(address), None
    if authority.needs_secret:
        secret = read_secret("Client secret: ") if sys.stdin.isatty() else sys.stdin.readline()
    flow = asyncio.run(oauth.begin(authority, address.user, client_id, secret, paste, send))
    if flow.code:
        show(f"On any device, open {flow.url} and type the code {flow.code}")
    else:
        show(f"On any device, open\n{flow.url}\nYou end at a page that does not load. Paste its address here.")
    pasted = "" if flow.code else sys.stdin.readline()
    while not (grant := asyncio.run(oauth.finish(flow, pasted))):
        time.sleep(flow.interval)
    return grant

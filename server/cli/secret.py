"""`gofer secret`: the vault. A running server sees changes at once."""

import sys
from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated

import typer

from gofer.agent.secrets.cards import checked_card
from gofer.agent.storage import wallet
from gofer.agent.storage.home import Home
from gofer.agent.storage.vault import checked_origin
from gofer.errors import GoferError
from gofer.server.cli.common import read_secret, show, with_home
from gofer.text import counted

app = typer.Typer(
    help="Passwords, TOTP seeds and payment cards, which the model knows by name only.", no_args_is_help=True
)


@app.command()
def add(
    name: str,
    site: Annotated[str, typer.Option(help="The one origin whose fields may be filled with it.")],
    totp: Annotated[bool, typer.Option("--totp", help="It is a TOTP seed: fill the current code.")] = False,
    user: Annotated[str, typer.Option(help="The user name that goes with it. The model sees this.")] = "",
) -> None:
    """Store a secret, read from stdin when that is no terminal."""
    origin = checked_origin(site)
    value = read_secret(f"Secret for {origin}: ")
    with_home(lambda home: home.vault.add(name, origin, value, totp, user))
    print(f"Stored {{{{secret:{name}}}}} for {origin}.")


@app.command("add-card")
def add_card(
    expiry: Annotated[str, typer.Option(help="Month and year, such as 08/31.")],
    holder: Annotated[str, typer.Option(help="The name on the card.")] = "",
    name: Annotated[str, typer.Option(help="What to call it. By default, its brand and last four digits.")] = "",
) -> None:
    """Store a payment card. From stdin it reads the number, then a line with the security code, if any."""
    number, _, code = read_secret("Card number: ").strip().partition("\n")
    if sys.stdin.isatty():
        code = read_secret("Security code (leave it empty to be asked at each payment): ")
    details = checked_card(number, expiry, holder, code, datetime.now(UTC).date())
    card = with_home(lambda home: wallet.add_card(home.vault, details, name))
    print(f"Stored {card.label} as {card.name}.")


@app.command("import")
def import_file(file: Path) -> None:
    """Store the logins in the CSV export of Chrome, Firefox, Apple Passwords, Bitwarden or 1Password."""
    from gofer.agent.password_import import MOST_BYTES, import_logins

    try:
        with file.open("rb") as opened:
            data = opened.read(MOST_BYTES + 1)
    except OSError as error:
        raise GoferError(f"{file} cannot be read ({error.strerror}).") from None
    done = with_home(lambda home: import_logins(home.vault, data))
    known = f" {done.known} were in the vault already." * bool(done.known)
    print(f"Imported {counted(done.passwords, 'password')} and {counted(done.seeds, 'TOTP seed')}.{known}")
    if done.warning:
        print(done.warning)
    for row in done.unusable:
        show(f"Not used: line {row.line}{f' ({row.title})' * bool(row.title)}: {row.reason}.")
    print("The file holds your passwords unencrypted: delete it now.")


@app.command("list")
def list_secrets() -> None:
    """Print the names with their sites and user names, then the payment cards."""

    async def work(home: Home) -> None:
        for secret in home.vault.secrets:
            notes = [secret.user, "TOTP" * secret.totp, "(not sent)" * secret.unsent, "(locked)" * secret.locked]
            show(" ".join([secret.name, secret.origin, *filter(None, notes)]))
        for card in await wallet.payment_cards(home.vault):
            show(f"{card.name} {card.label}")

    with_home(work)


@app.command("show")
def show_secret(name: str) -> None:
    """Print a password that Gofer made, or one that it replaced, which is NAME.previous."""

    async def work(home: Home) -> str:
        return home.vault.shown(name)

    show(with_home(work))


@app.command()
def remove(name: str) -> None:
    """Delete a secret or a payment card."""

    async def work(home: Home) -> bool:
        return await home.vault.remove(name) or await wallet.remove_card(home.vault, name)

    if not with_home(work):
        raise GoferError(f"No secret is named {name!r}; `gofer secret list` shows them.")

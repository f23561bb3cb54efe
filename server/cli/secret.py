"""`gofer secret`: the vault. A running server sees changes at once."""

from typing import Annotated

import typer

from gofer.agent.storage.home import Home
from gofer.agent.storage.vault import checked_origin
from gofer.errors import GoferError
from gofer.server.cli.common import read_secret, with_home

app = typer.Typer(help="Passwords and TOTP seeds, which the model knows by name only.", no_args_is_help=True)


@app.command()
def add(
    name: str,
    site: Annotated[str, typer.Option(help="The one origin whose fields may be filled with it.")],
    totp: Annotated[bool, typer.Option("--totp", help="It is a TOTP seed: fill the current code.")] = False,
) -> None:
    """Store a secret, read from stdin when that is no terminal."""
    origin = checked_origin(site)
    value = read_secret(f"Secret for {origin}: ")
    with_home(lambda home: home.vault.add(name, origin, value, totp))
    print(f"Stored {{{{secret:{name}}}}} for {origin}.")


@app.command("list")
def list_secrets() -> None:
    """Print the names and their sites."""

    async def work(home: Home) -> None:
        for secret in home.vault.secrets:
            print(secret.name, secret.origin, *(["TOTP"] if secret.totp else []))

    with_home(work)


@app.command()
def remove(name: str) -> None:
    """Delete a secret."""
    if not with_home(lambda home: home.vault.remove(name)):
        raise GoferError(f"No secret is named {name!r}; `gofer secret list` shows them.")

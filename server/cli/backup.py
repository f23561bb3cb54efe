"""`gofer backup` and `gofer restore`."""

import os
from pathlib import Path
from typing import Annotated

import typer

from gofer.agent.settings import home_folder
from gofer.agent.storage.home import HomeInUse
from gofer.errors import GoferError

app = typer.Typer()


@app.command()
def backup(target: Annotated[str, typer.Argument(help="A new file, or a folder to make one in.")] = ".") -> None:
    """Write all data to one zip file, and print its name. A server may be running."""
    from gofer.agent.backup import back_up

    print(back_up(home_folder(), Path(target).expanduser().absolute(), in_folder=target.endswith(("/", os.sep))))
    typer.echo("It holds the key to your secrets and logins: keep it as safe as a password.", err=True)


@app.command()
def restore(
    file: Path,
    replace: Annotated[bool, typer.Option("--replace", help="Set aside the data that is there.")] = False,
) -> None:
    """Put a backup into the home folder. No server may be running."""
    from gofer.agent import backup

    try:
        aside = backup.restore(file.expanduser(), home := home_folder(), replace)
    except HomeInUse:
        raise GoferError(f"Nothing was restored: Gofer is running in {home}. Stop it first.") from None
    print(f"Restored into {home}." + (f" What was there is now in {aside}." if aside else ""))

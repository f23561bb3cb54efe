"""The `gofer` command. A module here imports the server or the engine only inside the command that needs it."""

import errno
import logging
import os
import sys
from typing import Annotated

import typer

from gofer import __version__
from gofer.errors import GoferError
from gofer.server.cli import (
    backup,
    browser,
    control,
    demo,
    doctor,
    mail,
    mcp,
    record,
    run,
    secret,
    serve,
    setup,
    snapshot,
)

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
for module in (serve, demo, setup, browser, run, snapshot, control, record, mcp, doctor, backup):
    app.add_typer(module.app)
app.add_typer(secret.app, name="secret")
app.add_typer(mail.app, name="mail")


@app.callback(invoke_without_command=True)
def gofer(version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False) -> None:
    """Gofer runs errands in a real browser for someone holding only a phone."""
    if version:
        print(__version__)
        raise typer.Exit


def _without_trace(record: logging.LogRecord) -> bool:
    """An error that explains itself, such as a full disk, needs no traceback."""
    if record.exc_info and isinstance(error := record.exc_info[1], GoferError):
        record.msg, record.args, record.exc_info = f"{record.getMessage()}: {error}", (), None
    return True


def main() -> None:
    os.umask(0o077)
    logging.basicConfig(format="%(asctime)s %(levelname)s %(name)s: %(message)s")
    logging.getLogger().handlers[0].addFilter(_without_trace)
    logging.getLogger("gofer").setLevel(logging.INFO)
    try:
        app(prog_name="gofer")
    except GoferError as error:
        sys.exit(str(error))
    except OSError as error:
        if error.errno not in (errno.ENOSPC, errno.EDQUOT, errno.EACCES, errno.EROFS):
            raise
        remedy = "free some space" if error.errno in (errno.ENOSPC, errno.EDQUOT) else "check its permissions"
        sys.exit(f"{error.filename or 'The home folder'} cannot be used ({error.strerror}); {remedy} and try again.")

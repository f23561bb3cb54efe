"""Writing a home to one zip file, and restoring it."""

import asyncio
import hashlib
import os
import re
import shutil
import sqlite3
import tempfile
import zipfile
import zlib
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path

from gofer.agent.events import TurnEnded
from gofer.agent.storage.big_files import BESIDE, FOLDER
from gofer.agent.storage.cipher import INTERIM_KEY
from gofer.agent.storage.home import Home, locked, open_home
from gofer.agent.threads.thread import Thread
from gofer.agent.turns.job import closing_events
from gofer.errors import GoferError

_DATABASE = "gofer.db"
_KEPT = (_DATABASE, "key", INTERIM_KEY, "config.toml")
_MOVED = (*_KEPT, FOLDER)
_TRIES = 3
_CUT_OFF = "This turn was open when the backup was made. Check on the site what became of it before you go on."


def back_up(home: Path, target: Path, in_folder: bool = False) -> Path:
    """Takes no lock: SQLite gives a consistent copy while a server writes. In a folder, the name is the time.

    The file gets its name only after it has been restored on trial.
    """
    if not (home / _DATABASE).exists():
        raise GoferError(f"There is no Gofer data in {home}; set GOFER_HOME to the folder that has it.")
    file = target / f"gofer-{_stamp()}.zip" if in_folder or target.is_dir() else target
    if file.exists():
        raise GoferError(f"{file} exists already; give another name, or a folder.")
    if not file.parent.is_dir():
        raise GoferError(f"There is no folder {file.parent}; make it, or choose another.")
    try:
        with tempfile.TemporaryDirectory(dir=file.parent, prefix=".gofer-") as temporary:
            draft = Path(temporary, "draft.zip")
            # A thread that is deleted meanwhile takes its files away.
            if not any(_pack(home, draft) for _ in range(_TRIES)):
                raise GoferError(f"A held file is missing from {home / FOLDER}; put it back, or delete its thread.")
            (trial := Path(temporary, "trial")).mkdir()
            locked_out = _open_into(trial, draft, shown="The copy")
            with draft.open("rb") as written:
                os.fsync(written.fileno())
            draft.replace(file)
    except (GoferError, OSError, sqlite3.DatabaseError) as error:
        reason = error.strerror if isinstance(error, OSError) else str(error)
        raise GoferError(f"No backup was made of {home} in {file.parent}. {reason}", "storage") from None
    if locked_out:
        raise GoferError(
            f"{file} was written, but is not whole: its key does not open all of the {' and '.join(locked_out)}. "
            f"Put the right key back as {home / 'key'}, or remove those and add them again.",
            "storage",
        )
    return file


def _pack(home: Path, draft: Path) -> bool:
    """False if a held file was not there."""
    with tempfile.TemporaryDirectory(dir=draft.parent) as temporary:
        copy = Path(temporary, _DATABASE)
        with closing(sqlite3.connect(home / _DATABASE, timeout=30)) as live, closing(sqlite3.connect(copy)) as new:
            live.backup(new)
        if fault := damage_in(copy):
            raise GoferError(f"{home / _DATABASE} is damaged ({fault}).")
        if not any((home / name).exists() for name in ("key", INTERIM_KEY)):
            raise GoferError(f"{home / 'key'} is missing. Put it back, or run `gofer doctor` to go on without it.")
        draft.touch(mode=0o600)
        with zipfile.ZipFile(draft, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive:
            for source in [copy, *(home / name for name in _KEPT[1:] if (home / name).exists())]:
                archive.write(source, source.name)
            try:
                for digest in _big_files_of(copy):  # Most are compressed already.
                    archive.write(home / FOLDER / digest, f"{FOLDER}/{digest}", zipfile.ZIP_STORED)
            except FileNotFoundError:
                return False
    return True


def _big_files_of(database: Path) -> list[str]:
    with closing(sqlite3.connect(database)) as connection:
        rows = connection.execute(f"SELECT DISTINCT hash FROM blobs JOIN blob_uses USING (hash) WHERE {BESIDE}")
        return [digest for (digest,) in rows if re.fullmatch("[0-9a-f]{64}", digest)]


def _open_into(folder: Path, file: Path, shown: str) -> list[str]:
    """All of a restore but the last move, so that it also tries a new backup. Returns what the key does not open."""
    _unpack(file, folder, shown)
    try:
        return asyncio.run(_end_open_turns(folder))
    except GoferError as error:
        reason = str(error).replace(f"{folder}/", "Its ")
        raise GoferError(f"{shown} cannot be restored. {reason}", error.cause) from None


def restore(file: Path, home: Path, replace: bool) -> Path | None:
    """Returns the folder that the home's earlier data was moved to. Nothing is touched until the backup has opened."""
    with locked(home), tempfile.TemporaryDirectory(dir=home, prefix=".restoring-") as temporary:
        if (home / _DATABASE).exists() and not replace:
            raise GoferError(f"{home} has data already; pass --replace to set it aside, or use another GOFER_HOME.")
        _open_into(unpacked := Path(temporary), file, shown=str(file))
        aside = _set_aside(home)
        for name in reversed(_MOVED):  # The database last: it is of no use without its key.
            if (unpacked / name).exists():
                (unpacked / name).rename(home / name)
    return aside


def _set_aside(home: Path) -> Path | None:
    if not (earlier := [path for path in home.iterdir() if path.name in _MOVED or path.match(f"{_DATABASE}-*")]):
        return None
    aside = Path(tempfile.mkdtemp(dir=home, prefix=f"replaced-{_stamp()}-"))
    for path in earlier:
        path.rename(aside / path.name)
    return aside


def damage_in(database: Path) -> str | None:
    try:
        with closing(sqlite3.connect(database)) as connection:
            [(verdict,)] = connection.execute("PRAGMA quick_check(1)")
    except sqlite3.DatabaseError as error:
        return str(error)
    return None if verdict == "ok" else " ".join(verdict.split())


def _unpack(file: Path, folder: Path, shown: str) -> None:
    try:
        with zipfile.ZipFile(file) as archive:
            if _DATABASE not in archive.namelist() or not {"key", INTERIM_KEY} & set(archive.namelist()):
                raise GoferError(f"{shown} is no backup of Gofer's: it lacks the database or the key.")
            for name in set(_KEPT).intersection(archive.namelist()):
                _extract(archive, name, folder)
            if fault := damage_in(folder / _DATABASE):
                raise GoferError(f"{shown} has a damaged database ({fault}); nothing was changed.", "storage")
            for digest in _big_files_of(folder / _DATABASE):
                (folder / FOLDER).mkdir(mode=0o700, exist_ok=True)
                with _extract(archive, f"{FOLDER}/{digest}", folder).open("rb") as held:
                    if hashlib.file_digest(held, "sha256").hexdigest() != digest:
                        raise GoferError(f"{shown} has a damaged file, {FOLDER}/{digest}.", "storage")
    except (FileNotFoundError, IsADirectoryError):
        raise GoferError(f"There is no file {file}; give the zip file that `gofer backup` made.") from None
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, KeyError, sqlite3.DatabaseError) as error:
        raise GoferError(f"{shown} is damaged or no backup ({error}); nothing was changed.", "storage") from None


def _extract(archive: zipfile.ZipFile, name: str, folder: Path) -> Path:
    (folder / name).touch(mode=0o600)
    with archive.open(name) as packed, (folder / name).open("wb") as plain:
        shutil.copyfileobj(packed, plain)
    return folder / name


async def _end_open_turns(path: Path) -> list[str]:
    """These turns continued after the backup, so resuming one could submit something twice."""
    async with open_home(path) as home:
        if home.cipher.problem and not (path / INTERIM_KEY).exists():
            raise GoferError("Its key is not the one that its secrets were stored with.", "storage")
        for name in await home.threads.with_open_turn():
            await (thread := Thread(home, name)).load()
            ending = TurnEnded(outcome="interrupted", text=_CUT_OFF, cause="gofer")
            await thread.emit(*closing_events(thread.state, "restart"), ending)
        return await locked_kinds(home)


async def locked_kinds(home: Home) -> list[str]:
    """What the home holds that its key does not open."""
    tables = {"secrets": "secrets", "payment_cards": "payment cards", "mailboxes": "mailboxes", "logins": "logins"}
    if (home.path / INTERIM_KEY).exists():  # The browser's logins are replaced by signing in, and cannot be removed.
        del tables["logins"]
    return [
        kind
        for table, kind in tables.items()
        if None in [home.cipher.opened(row[0]) for row in await home.database.rows(f"SELECT encrypted FROM {table}")]
    ]


def _stamp() -> str:
    return f"{datetime.now(UTC):%Y%m%dT%H%M%SZ}"

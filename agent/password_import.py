"""Taking a password manager's export into the vault. Nothing that is stored already is changed."""

import asyncio
import re
from dataclasses import dataclass

from gofer.agent.formats.charsets import decode, encoding_of
from gofer.agent.secrets.password_file import Login, Unusable, logins_in
from gofer.agent.storage.vault import STORE, Vault, free_name, name_for
from gofer.errors import GoferError
from gofer.text import clip

MOST_BYTES = 10 << 20


@dataclass(frozen=True)
class Imported:
    passwords: int
    seeds: int
    known: int
    """How many were in the vault already."""
    unusable: list[Unusable]
    warning: str = ""


def check_size(size: int) -> None:
    if size > MOST_BYTES:
        raise GoferError(
            f"The file is over {MOST_BYTES >> 20} MB, too large for a list of logins; nothing was imported."
        )


async def import_logins(vault: Vault, data: bytes) -> Imported:
    check_size(len(data))
    if data.startswith(b"PK\3\4"):
        raise GoferError(
            "That is a ZIP archive or a workbook, and no password manager's CSV. "
            "Unpack it and give the CSV in it, or export a CSV."
        )
    encoding = await asyncio.to_thread(encoding_of, data) or "utf-8"
    found = await asyncio.to_thread(lambda: logins_in(decode(data, encoding)))
    logins = [each for each in found if isinstance(each, Login)]
    await vault.refresh()
    taken = {secret.name for secret in vault.secrets}
    stored = {(each.origin, each.user, vault.value_of(each)) for each in vault.secrets if not each.locked}
    rows, known = list[list[object]](), 0
    for login in logins:
        name = _name(login, taken)
        for value, is_seed in ((login.password, False), (login.seed, True)):
            if (key := (login.origin, login.user, value)) in stored:
                known += 1
            elif value:
                stored.add(key)
                taken.add(own := free_name(f"{name}-code" if is_seed else name, taken))
                rows.append([own, login.origin, is_seed, vault.cipher.encrypt(value), login.user, False, False, None])
    await vault.database.execute_many(STORE, rows)
    await vault.refresh()
    seeds = sum(row[2] is True for row in rows)
    unusable = [each for each in found if isinstance(each, Unusable)]
    return Imported(len(rows) - seeds, seeds, known, unusable, _doubt(logins, encoding))


def _doubt(logins: list[Login], encoding: str) -> str:
    """A few letters cannot tell ñ in one encoding from ń in another, and nobody sees a stored password."""
    lines = sorted({login.line for login in logins if not (login.user + login.password).isascii()})
    if not lines or encoding.lower().startswith("utf"):
        return ""
    listed = clip(", ".join(map(str, lines)), 100)
    return (
        f"The file's encoding was guessed ({encoding}), so accents may be wrong in the login on line {listed}. "
        "To be sure, remove those and import the export as it was made, or saved as UTF-8."
    )


def _name(login: Login, taken: set[str]) -> str:
    """The host, and for a second account there the user's name too."""
    host, user = name_for(login.origin), re.sub(r"[^\w.@-]+", "-", login.user)[:30]
    return free_name(f"{host[:27]}-{user}" if host in taken and user else host, taken)

"""Passwords and TOTP seeds, each bound to an origin, and the masking that keeps them out of everything else."""

import asyncio
import hashlib
import json
import re
import sqlite3
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import count

from gofer.agent.secrets.cards import CardDetails
from gofer.agent.secrets.mask import UNNAMED, Hidden, Masker
from gofer.agent.secrets.totp import current_code, key_of
from gofer.agent.storage.cipher import Cipher
from gofer.agent.storage.database import Database
from gofer.agent.storage.threads import create_thread
from gofer.errors import GoferError
from gofer.text import storable
from gofer.urls import host_of, origin_of

PLACEHOLDER = re.compile(r"\{\{\s*secret:\s*([^{}]*?)\s*\}\}")
STORE = (
    "INSERT OR REPLACE INTO secrets (name, origin, totp, encrypted, user, used, shown, becomes) "
    "VALUES (?, ?, ?, ?, ?, ?, ?, ?)"
)
_VALUE_CHARS = 10_000


@dataclass(frozen=True)
class Secret:
    name: str
    origin: str
    totp: bool
    user: str = ""
    can_be_shown: bool = False
    """Gofer made it or replaced it, so the user may not know it."""
    unsent: bool = False
    """Gofer made it, and has not sent it to the site."""
    locked: bool = False
    """It was stored with a key that the home no longer has."""


async def holds_encrypted(database: Database) -> bool:
    tables = ("secrets", "typed_passwords", "payment_cards", "logins", "mailboxes", "push_subscriptions")
    return bool(await database.rows(" UNION ALL ".join(f"SELECT 1 FROM {table}" for table in tables) + " LIMIT 1"))


def checked_origin(site: str) -> str:
    """`https://host[:port]` for a URL or a bare host."""
    origin = origin_of(site if "://" in site else f"https://{site.strip()}")
    if not origin or not re.fullmatch(r"https?://[\w.:\[\]-]+", origin):
        raise GoferError(f"{site[:100]!r} is not a site; give one such as https://mail.example.com.")
    return origin


def checked_name(name: str) -> str:
    if not re.fullmatch(r"[\w.@-]{1,64}", name) or not name.strip("."):
        raise GoferError("A secret's name is 1 to 64 letters, digits or any of . _ @ -")
    return name


def check_whole(*texts: str) -> None:
    if any(text != storable(text) or len(text) > _VALUE_CHARS for text in texts):
        raise GoferError(f"That has a broken character or over {_VALUE_CHARS:,} of them; nothing was stored.")


def same_origin(url: str, stored: str) -> bool:
    """0.1.0 stored a host as it was typed, such as with a final dot, so both are normalised."""
    return origin_of(url) is not None and origin_of(url) == origin_of(stored)


def name_for(origin: str) -> str:
    return re.sub(r"[^\w.-]+", "-", host_of(origin) or "site").strip("-")[:50]


def free_name(wanted: str, taken: Collection[str]) -> str:
    names = (wanted[-64:] if number == 1 else f"{wanted[-58:]}-{number}" for number in count(1))
    return next(name for name in names if name not in taken)


class Vault:
    """`mask` hides stored secrets. `mask_all` also hides those that were typed in a thread.

    Another process may add a secret, so each piece of work starts with `refresh`: a message, a round, a tool call, a
    request, a notification or an indexing run.
    """

    def __init__(self, database: Database, cipher: Cipher) -> None:
        self.database, self.cipher = database, cipher
        self.version: int | None = None
        self.secrets: list[Secret] = []
        self.cards: dict[str, CardDetails] = {}
        self._by_name: dict[str, Secret] = {}
        self._values: dict[str, str] = {}
        self._opened: dict[bytes, str | None] = {}
        self._masker = Masker([])
        self._loading = asyncio.Lock()

    def mask(self, text: str) -> str:
        return self._masker.mask(text, typed=False)

    def mask_all(self, text: str, thread: str = "", urls: Iterable[str] = ()) -> str:
        """A short or common secret is hidden only in the `thread` that it was typed in, and on its site's `urls`."""
        return self._masker.mask(text, True, thread, urls)

    def named(self, name: str) -> Secret | None:
        return self._by_name.get(name)

    def of_origin(self, origin: str) -> list[Secret]:
        return [secret for secret in self.secrets if secret.origin == origin_of(origin)]

    def value_of(self, secret: Secret) -> str:
        if secret.locked:
            raise GoferError(self.cipher.problem)
        return self._values[secret.name]

    def shown(self, name: str) -> str:
        """For the user's own eyes."""
        if not (secret := self.named(name)):
            raise GoferError(f"No secret is named {name[:80]!r}.")
        if not secret.can_be_shown:
            raise GoferError("Only a password that Gofer made or replaced is shown, and you stored this one yourself.")
        return self.value_of(secret)

    async def refresh(self) -> None:
        if await self._stored_version() == self.version:
            return
        async with self._loading:
            if (version := await self._stored_version()) != self.version:
                tables = ("secrets", "typed_passwords", "payment_cards")
                self._load(*[await self.database.rows(f"SELECT * FROM {table}") for table in tables])
                self.version = version

    async def add(self, name: str, site: str, value: str, totp: bool = False, user: str = "") -> Secret:
        """Store a secret, replacing one of the same name. An `otpauth://` link is taken as a TOTP seed."""
        check_whole(site, value, user)
        if not value:
            raise GoferError("The secret is empty; nothing was stored.")
        secret = Secret(checked_name(name), checked_origin(site), totp or value.startswith("otpauth://"), user.strip())
        if secret.totp:
            current_code(value)
        row = [name, secret.origin, secret.totp, self.cipher.encrypt(value), secret.user, False, False, None]
        await self.database.execute(STORE, row)
        await self.refresh()
        return secret

    async def remove(self, name: str) -> bool:
        removed = await self.database.execute("DELETE FROM secrets WHERE name = ? RETURNING name", [storable(name)])
        await self.refresh()
        return bool(removed)

    async def reveal(self, text: str, origin: str) -> str:
        if not (names := PLACEHOLDER.findall(text)):
            return text
        await self.refresh()
        values = {name: self._value_for(name, origin) for name in names}
        await self.note_used(names)
        return PLACEHOLDER.sub(lambda match: values[match[1]], text)

    async def note_used(self, names: Sequence[str]) -> None:
        """From now on their sites may echo them."""
        among = "NOT used AND name IN (SELECT value FROM json_each(?))"
        if await self.database.rows(f"SELECT 1 FROM secrets WHERE {among}", [json.dumps(names)]):
            await self.database.execute(f"UPDATE secrets SET used = 1 WHERE {among}", [json.dumps(names)])
            await self.refresh()

    async def note_typed(self, thread: str, password: str, origin: str = "") -> str:
        """Mask something that is not stored, as long as its thread lasts. Returns an id that says nothing about it."""
        return (await self.note_all_typed(thread, [password], origin))[0]

    async def note_all_typed(self, thread: str, values: Sequence[str], origin: str = "") -> list[str]:
        """`origin` is the site that they go into."""
        values = [storable(value) for value in values]
        sql = "SELECT id, encrypted FROM typed_passwords WHERE thread = ? AND ?2 IN (origin, '')"
        rows = await self.database.rows(sql, [thread, origin]) if values else []
        ids = {self._open(row["encrypted"]): str(row["id"]) for row in rows}
        if new := {value: self.cipher.encrypt(value) for value in values if value not in ids}:
            ids |= {value: hashlib.sha256(encrypted).hexdigest()[:12] for value, encrypted in new.items()}
            await create_thread(self.database, thread)
            await self.database.execute_many(
                "INSERT INTO typed_passwords VALUES (?, ?, ?, ?)",
                [(ids[value], thread, encrypted, origin) for value, encrypted in new.items()],
            )
            await self.refresh()
        return [ids[value] for value in values]

    async def keep_typed(self, typed_id: str, name: str, site: str) -> Secret:
        """Turn a password from the chat into a stored secret."""
        rows = await self.database.rows("SELECT encrypted FROM typed_passwords WHERE id = ?", [storable(typed_id)])
        if not rows:
            raise GoferError("That password is no longer known; its thread was deleted.")
        secret = await self.add(name, site, self.cipher.decrypt(rows[0]["encrypted"]))
        await self.note_used([name])
        return secret

    def _value_for(self, name: str, origin: str) -> str:
        if not (secret := self.named(name)):
            here = ", ".join(each.name for each in self.of_origin(origin)[:20]) or "none"
            asking = "For a sign-in or code that you lack, use ask."
            raise GoferError(f"No secret is named {name[:80]!r}. Stored for {origin}: {here}. {asking}")
        if not same_origin(origin, secret.origin):
            raise GoferError(f"The secret {name!r} is for {secret.origin} only, and this field is on {origin}.")
        return current_code(self.value_of(secret)) if secret.totp else self.value_of(secret)

    async def _stored_version(self) -> int:
        return int((await self.database.rows("SELECT version FROM vault_version"))[0][0])

    def _open(self, encrypted: bytes) -> str | None:
        return self._opened.get(encrypted) or self.cipher.opened(encrypted)

    def _load(self, secrets: list[sqlite3.Row], typed: list[sqlite3.Row], cards: list[sqlite3.Row]) -> None:
        self._opened = {row["encrypted"]: self._open(row["encrypted"]) for row in (*secrets, *typed, *cards)}

        def opened(rows: list[sqlite3.Row]) -> list[tuple[sqlite3.Row, str]]:
            return [(row, value) for row in rows if (value := self._opened[row["encrypted"]]) is not None]

        self._values = {row["name"]: value for row, value in opened(secrets)}
        self.secrets = [_secret(row, locked=row["name"] not in self._values) for row in secrets]
        self._by_name = {secret.name: secret for secret in self.secrets}
        self.cards = {row["name"]: CardDetails(**json.loads(value)) for row, value in opened(cards)}
        hidden = [each for row, value in opened(secrets) for each in _hidden(row, value)]
        for row, value in opened(typed):
            # 0.1.0 took the rest of the address in "my password at https://..." for a password.
            if row["origin"] or not value.startswith("//"):
                hidden.append(Hidden(value, UNNAMED, row["origin"], row["thread"]))
        for name, card in self.cards.items():
            hidden += [Hidden(getattr(card, part), f"{{{{card:{name}.{part}}}}}") for part in ("number", "code")]
        self._masker = Masker(hidden)


def _secret(row: sqlite3.Row, locked: bool) -> Secret:
    origin = origin_of(row["origin"]) or row["origin"]
    return Secret(row["name"], origin, bool(row["totp"]), row["user"], bool(row["shown"]), bool(row["becomes"]), locked)


def _hidden(row: sqlite3.Row, value: str) -> Iterator[Hidden]:
    mark = f"{{{{new-secret:{row['becomes']}}}}}" if row["becomes"] else f"{{{{secret:{row['name']}}}}}"
    origin = row["origin"] * row["used"]
    yield Hidden(key_of(value) if row["totp"] else value, mark, origin)
    # HTTP Basic sends the user's name and the password as one.
    if row["used"] and row["user"]:
        yield Hidden(f"{row['user']}:{value}", mark, origin)
    elif not (row["totp"] or row["user"]) and len(password := value.partition(":")[2]) >= 4:
        yield Hidden(password, UNNAMED, origin)

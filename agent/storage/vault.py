"""Passwords and TOTP seeds, each bound to an origin, and the masking that keeps them out of everything else."""

import hashlib
import re
from dataclasses import dataclass
from urllib.parse import parse_qs, urlsplit

import pyotp

from gofer.agent.secrets.mask import masker
from gofer.agent.storage.cipher import Cipher
from gofer.agent.storage.database import Database
from gofer.agent.storage.threads import create_thread
from gofer.errors import GoferError
from gofer.urls import origin_of

_PLACEHOLDER = re.compile(r"\{\{\s*secret:\s*([^{}]*?)\s*\}\}")


@dataclass(frozen=True)
class Secret:
    name: str
    origin: str
    totp: bool


def checked_origin(site: str) -> str:
    """`https://host[:port]` for a URL or a bare host."""
    origin = origin_of(site if "://" in site else f"https://{site.strip()}")
    if not origin or not re.fullmatch(r"https?://[\w.:\[\]-]+", origin):
        raise GoferError(f"{site!r} is not a site; give one such as https://mail.example.com.")
    return origin


def same_origin(url: str, stored: str) -> bool:
    """0.1.0 stored a host as it was typed, such as with a final dot, so both are normalised."""
    return origin_of(url) is not None and origin_of(url) == origin_of(stored)


class Vault:
    """`mask` hides stored secrets. `mask_all` also hides the passwords that were typed in chat.

    Another process may add a secret, so each piece of work starts with `refresh`: a message, a round, a tool call, a
    request, a notification or an indexing run.
    """

    def __init__(self, database: Database, cipher: Cipher) -> None:
        self._database, self._cipher = database, cipher
        self._seen: list[bytes] = []
        self._mask = self._mask_all = masker({})
        self.secrets: list[Secret] = []

    def mask(self, text: str) -> str:
        return self._mask(text)

    def mask_all(self, text: str) -> str:
        return self._mask_all(text)

    async def refresh(self) -> None:
        rows = await self._database.rows(
            "SELECT name, origin, totp, encrypted FROM secrets "
            "UNION ALL SELECT NULL, NULL, 0, encrypted FROM typed_passwords"
        )
        if (seen := [row["encrypted"] for row in rows]) == self._seen:
            return
        stored, typed = {}, {}
        for row in rows:
            value = self._cipher.decrypt(row["encrypted"])
            if row["name"] is None:
                typed[value] = "[password]"
            else:
                stored[_seed_of(value) if row["totp"] else value] = f"{{{{secret:{row['name']}}}}}"
        self._mask, self._mask_all, self._seen = masker(stored), masker(typed | stored), seen
        self.secrets = [Secret(row["name"], row["origin"], bool(row["totp"])) for row in rows if row["name"]]

    async def add(self, name: str, site: str, value: str, totp: bool = False) -> Secret:
        """Store a secret, replacing one of the same name. An `otpauth://` link is taken as a TOTP seed."""
        if not re.fullmatch(r"[\w.@-]{1,64}", name):
            raise GoferError("A secret's name is 1 to 64 letters, digits or any of . _ @ -")
        if not value:
            raise GoferError("The secret is empty; nothing was stored.")
        secret = Secret(name, checked_origin(site), totp or value.startswith("otpauth://"))
        if secret.totp:
            _code(value)
        await self._database.execute(
            "INSERT OR REPLACE INTO secrets VALUES (?, ?, ?, ?)",
            [name, secret.origin, secret.totp, self._cipher.encrypt(value)],
        )
        await self.refresh()
        return secret

    async def remove(self, name: str) -> bool:
        removed = await self._database.execute("DELETE FROM secrets WHERE name = ? RETURNING name", [name])
        await self.refresh()
        return bool(removed)

    async def reveal(self, text: str, origin: str) -> str:
        if not _PLACEHOLDER.search(text):
            return text
        await self.refresh()
        rows = {row["name"]: row for row in await self._database.rows("SELECT * FROM secrets")}

        def value_of(match: re.Match[str]) -> str:
            if not (row := rows.get(match[1])):
                raise GoferError(f"No secret is named {match[1]!r}. Stored: {', '.join(rows) or 'none'}.")
            if not same_origin(origin, row["origin"]):
                raise GoferError(f"The secret {match[1]!r} is for {row['origin']} only, and this field is on {origin}.")
            value = self._cipher.decrypt(row["encrypted"])
            return _code(value) if row["totp"] else value

        return _PLACEHOLDER.sub(value_of, text)

    async def note_typed(self, thread: str, password: str) -> str:
        """Mask a password from the chat from now on. Returns an id that says nothing about it."""
        for row in await self._database.rows("SELECT id, encrypted FROM typed_passwords WHERE thread = ?", [thread]):
            if self._cipher.decrypt(row["encrypted"]) == password:
                return str(row["id"])
        encrypted = self._cipher.encrypt(password)
        typed_id = hashlib.sha256(encrypted).hexdigest()[:12]
        await create_thread(self._database, thread)
        await self._database.execute("INSERT INTO typed_passwords VALUES (?, ?, ?)", [typed_id, thread, encrypted])
        await self.refresh()
        return typed_id

    async def keep_typed(self, typed_id: str, name: str, site: str) -> Secret:
        """Turn a password from the chat into a stored secret."""
        rows = await self._database.rows("SELECT encrypted FROM typed_passwords WHERE id = ?", [typed_id])
        if not rows:
            raise GoferError("That password is no longer known; its thread was deleted.")
        return await self.add(name, site, self._cipher.decrypt(rows[0]["encrypted"]))


def _seed_of(value: str) -> str:
    return parse_qs(urlsplit(value).query).get("secret", [value])[0]


def _code(seed: str) -> str:
    try:
        generator = pyotp.parse_uri(seed) if seed.startswith("otpauth://") else pyotp.TOTP(re.sub(r"[\s-]", "", seed))
        if isinstance(generator, pyotp.TOTP):
            return generator.now()
    except ValueError:
        pass
    raise GoferError("That is not a TOTP seed; give the base32 key or the otpauth://totp link that the site shows.")

"""Encryption of secrets, mail passwords and logins under the home's key."""

import os
import tempfile
from contextlib import suppress
from pathlib import Path

from cryptography.fernet import Fernet, InvalidToken, MultiFernet

from gofer.errors import GoferError

INTERIM_KEY = "key.interim"
"""Used while the key is missing or damaged, so that putting the key back loses nothing that was stored meanwhile."""


class Cipher:
    def __init__(self, key_file: Path, in_use: bool = False) -> None:
        """`in_use` says that the home holds something encrypted, which a new key would not open."""
        self._key_file, interim = key_file, key_file.with_name(INTERIM_KEY)
        self.problem = ""
        """Set once something did not open."""
        if not _read(key_file) and not interim.exists():
            _create(interim if in_use or key_file.exists() else key_file)
        if not (keys := list(filter(None, map(_read, (key_file, interim))))):
            raise GoferError(f"{interim} is damaged; restore it from a backup, or delete it.", "storage")
        self._fernet = MultiFernet(keys)

    def encrypt(self, text: str) -> bytes:
        return self._fernet.encrypt(text.encode())

    def decrypt(self, encrypted: bytes) -> str:
        if (text := self.opened(encrypted)) is None:
            raise GoferError(self.problem, "storage")
        return text

    def opened(self, encrypted: bytes) -> str | None:
        """None if it was stored with another key."""
        try:
            return self._fernet.decrypt(encrypted).decode()
        except InvalidToken:
            fault = "is damaged, or not the key that was used" if self._key_file.exists() else "is missing"
            self.problem = (
                f"{self._key_file} {fault}, so earlier secrets, logins and mail passwords are locked. "
                "Restore it from a backup and restart Gofer, or add them again."
            )
            return None


def _read(key_file: Path) -> Fernet | None:
    try:
        return Fernet(key_file.read_bytes())
    except (ValueError, FileNotFoundError):
        return None


def _create(key_file: Path) -> None:
    """The key appears whole or not at all, and of two processes that race, the first one's stays."""
    with tempfile.NamedTemporaryFile(dir=key_file.parent) as draft:
        draft.write(Fernet.generate_key())
        draft.flush()
        os.fsync(draft.fileno())
        with suppress(FileExistsError):
            key_file.hardlink_to(draft.name)

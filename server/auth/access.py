"""Who has access: scripts with a token, and paired phones. The client's IP address never counts."""

import hashlib
import secrets
import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass

from gofer.agent.storage.home import Home
from gofer.agent.storage.record import now
from gofer.errors import GoferError

INVITATION_S = 600
_CODE_LETTERS = "ABCDEFGHJKMNPQRSTUVWXYZ23456789"  # No characters that look alike.
_WRONG_TRIES, _TRIES_WINDOW_S = 5, 60


class TooManyTries(GoferError):
    pass


@dataclass(frozen=True)
class Invitation:
    """Good for one phone, by link or by code."""

    token: str
    code: str
    expires: float


class Access:
    def __init__(self, home: Home, token: str | None, cookie: str) -> None:
        self.cookie = cookie
        self.local_token = secrets.token_urlsafe(32)
        """For Gofer's own commands, which read it from the home folder."""
        self._home, self._tokens = home, [self.local_token, *filter(None, [token])]
        self._invitations: deque[Invitation] = deque(maxlen=20)
        self._wrong: deque[float] = deque(maxlen=_WRONG_TRIES)
        self._on_revoke: list[tuple[str, Callable[[], object]]] = []

    def is_token(self, token: str) -> bool:
        return any(_same(token, known) for known in self._tokens)

    async def device_of(self, cookie: str) -> str | None:
        if not (device := await self._home.devices.with_token(_hashed(cookie))):
            return None
        if device.seen_at[:13] != now()[:13]:  # To the hour, so that a request seldom costs a write.
            with suppress(GoferError):  # A full disk must not lock the user out.
                await self._home.devices.mark_seen(device.id)
        return device.id

    def invite(self) -> Invitation:
        letters = "".join(secrets.choice(_CODE_LETTERS) for _ in range(8))
        code = f"{letters[:4]}-{letters[4:]}"
        self._invitations.append(Invitation(secrets.token_urlsafe(18), code, time.monotonic() + INVITATION_S))
        return self._invitations[-1]

    async def pair_by_link(self, token: str, name: str) -> str:
        """Returns the new device's cookie. A link cannot be guessed, so others' wrong tries never lock it out."""
        return await self._pair([each for each in self._invitations if _same(token, each.token)], name)

    async def pair_by_code(self, code: str, name: str) -> str:
        self._limit_tries()
        typed = "".join(filter(str.isalnum, code.upper()))
        return await self._pair([each for each in self._invitations if _same(typed, each.code.replace("-", ""))], name)

    async def revoke(self, device: str) -> bool:
        """Forget a phone and close its sockets."""
        removed = await self._home.devices.remove(device)
        for owner, cut in list(self._on_revoke):
            if owner == device:
                cut()
        return removed

    @contextmanager
    def until_revoked(self, device: str, cut: Callable[[], object]) -> Iterator[None]:
        self._on_revoke.append((device, cut))
        try:
            yield
        finally:
            self._on_revoke.remove((device, cut))

    async def _pair(self, matching: list[Invitation], name: str) -> str:
        if not matching or matching[0].expires < time.monotonic():
            self._limit_tries()
            self._wrong.append(time.monotonic())
            raise GoferError("That pairing code is wrong, used or expired. Run `gofer pair` for a new one.")
        self._invitations.remove(matching[0])
        cookie = secrets.token_urlsafe(32)
        await self._home.devices.add(secrets.token_hex(6), _hashed(cookie), name)
        return cookie

    def _limit_tries(self) -> None:
        """Counted over all callers, since behind a proxy they all look alike."""
        if len(self._wrong) == _WRONG_TRIES and time.monotonic() - self._wrong[0] < _TRIES_WINDOW_S:
            raise TooManyTries("Too many wrong tries. Wait a minute, or open the pairing link.")


async def open_access(home: Home, token: str | None) -> Access:
    # Cookies ignore ports, so two homes served from one machine need different names.
    if not (cookie := await home.preference("cookie")):
        await home.set_preference("cookie", cookie := f"gofer_{secrets.token_hex(3)}")
    return Access(home, token, cookie)


def _same(given: str, known: str) -> bool:
    return secrets.compare_digest(_hashed(given), _hashed(known))


def _hashed(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()

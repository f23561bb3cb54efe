"""Who has access: scripts with a token, and paired phones. The client's IP address never counts."""

import asyncio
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
    by: str | None
    """The phone that made it."""


class Access:
    def __init__(self, home: Home, token: str | None, cookie: str) -> None:
        self.cookie = cookie
        self.local_token = secrets.token_urlsafe(32)
        """For Gofer's own commands, which read it from the home folder."""
        self._home, self._tokens = home, [self.local_token, *filter(None, [token])]
        self._invitations: deque[Invitation] = deque(maxlen=20)
        self._wrong: deque[float] = deque(maxlen=_WRONG_TRIES)
        self._on_revoke: list[tuple[str, Callable[[], object]]] = []
        self._pairing = asyncio.Lock()

    def is_token(self, token: str) -> bool:
        return any(_same(token, known) for known in self._tokens)

    async def is_paired(self, cookie: str) -> bool:
        return await self._home.devices.with_token(_hashed(cookie)) is not None

    async def device_of(self, cookie: str) -> str | None:
        """The first use of a cookie that a link gave out pairs its phone."""
        if not (device := await self._home.devices.with_token(_hashed(cookie))):
            async with self._pairing:
                spent = await self._home.devices.take_offer(secrets.token_hex(6), _hashed(cookie))
                self._drop_invitations(lambda each: _hashed(each.token) == spent)
            if not (device := await self._home.devices.with_token(_hashed(cookie))):
                return None
        if device.seen_at[:13] != now()[:13]:  # To the hour, so that a request seldom costs a write.
            with suppress(GoferError):  # A full disk must not lock the user out.
                await self._home.devices.mark_seen(device.id)
        return device.id

    def invite(self, by: str | None = None) -> Invitation:
        letters = "".join(secrets.choice(_CODE_LETTERS) for _ in range(8))
        code = f"{letters[:4]}-{letters[4:]}"
        self._invitations.append(Invitation(secrets.token_urlsafe(18), code, time.monotonic() + INVITATION_S, by))
        return self._invitations[-1]

    async def pair_by_link(self, token: str, name: str) -> str:
        """Returns a cookie. The link is spent only when that is used: a chat's preview fetches it and goes no further.

        A link cannot be guessed, so others' wrong tries never lock it out.
        """
        async with self._pairing:
            invitation, cookie = self._valid(lambda each: _same(token, each.token)), secrets.token_urlsafe(32)
            await self._home.devices.offer(_hashed(cookie), _hashed(token), invitation.by, name)
        return cookie

    async def pair_by_code(self, code: str, name: str) -> str:
        typed, cookie = "".join(filter(str.isalnum, code.upper())), secrets.token_urlsafe(32)
        async with self._pairing:
            self._limit_tries()
            invitation = self._valid(lambda each: _same(typed, each.code.replace("-", "")))
            await self._home.devices.end_offers(_hashed(invitation.token))
            await self._home.devices.add(secrets.token_hex(6), _hashed(cookie), name)
            self._drop_invitations(lambda each: each == invitation)
        return cookie

    async def revoke(self, device: str) -> bool:
        """Forget a phone and the invitations that it made, and close its sockets."""
        async with self._pairing:
            removed = await self._home.devices.remove(device)
            self._drop_invitations(lambda each: each.by == device)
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

    def _valid(self, matches: Callable[[Invitation], bool]) -> Invitation:
        invitation = next(filter(matches, self._invitations), None)
        if not invitation or invitation.expires < time.monotonic():
            self._limit_tries()
            self._wrong.append(time.monotonic())
            raise GoferError("That pairing code is wrong, used or expired. Run `gofer pair` for a new one.")
        return invitation

    def _drop_invitations(self, matches: Callable[[Invitation], bool]) -> None:
        for invitation in list(filter(matches, self._invitations)):
            self._invitations.remove(invitation)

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

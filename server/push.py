"""Tells the user that Gofer needs them, is done, or has news: by web push, and through their messengers."""

import asyncio
import base64
import json
import logging
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from functools import partial
from urllib.parse import urlsplit

import httpx2
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import ec
from pydantic import BaseModel
from tenacity import AsyncRetrying, retry_if_exception_type, stop_after_attempt, wait_exponential

from gofer.agent import events as e
from gofer.agent.secrets.codes import without_passwords
from gofer.agent.storage.home import Home
from gofer.agent.storage.record import now
from gofer.agent.threads.deeds import to_do
from gofer.agent.threads.plain import without_mail_ids
from gofer.errors import GoferError
from gofer.server.endings import ending_lines
from gofer.server.messengers import Messengers, Undelivered
from gofer.text import one_line

log = logging.getLogger(__name__)

# Time for a phone that shows the thread to say so. Phones must show every push, so only the server can hold one back.
_UNSEEN_S = 2
_KEPT_S = 24 * 3600
_SENT_UP_TO, _MOST_RESUMED = "notified_up_to", 20
_HARMS = {"spends": "Needs your approval to pay", "destroys": "Needs your approval to delete"}


class Keys(BaseModel):
    p256dh: str
    auth: str


class Subscription(BaseModel):
    """A browser's `PushSubscription`, and the address at which that browser knows Gofer."""

    endpoint: str
    keys: Keys
    origin: str


class Busy(GoferError):
    """The push service may take the message later."""


@dataclass
class _Waiting:
    thread: str
    event: e.Event
    seen: asyncio.Event = field(default_factory=asyncio.Event)


def headline(event: e.Event, answer: str, only_memory: bool) -> tuple[str, str]:
    """The title and the text. As on the screen, "Filed" comes from a confirmed receipt only."""
    match event:
        case e.Approval(admits=str(site)):
            return "Needs your approval", f"May Gofer use {site}?"
        case e.Approval():
            title = _HARMS.get(event.harm or "", "Needs your approval")
            more = f", and {event.together - 1} more like it" * (event.together > 1)
            return title, f"{urlsplit(event.url).hostname}: {to_do(event.action)}{more}"
        case e.Question():
            return "Needs your hands" if event.take_over else "Needs your answer", event.text
        case e.TurnEnded(outcome="done", result="maybe_saved"):
            return "Done, not confirmed", event.text
        case e.TurnEnded(outcome="done", result="changed"):
            return "Changed", event.text.removeprefix("Changed: ")
        case e.TurnEnded(outcome="done", filed=None):
            return "Done" if only_memory else "Done, nothing submitted", without_mail_ids(answer)
        case e.TurnEnded(outcome="done"):
            title = (event.verdict or "Filed") if event.filed else "Not confirmed"
            return title, event.text.removeprefix(f"{title}. ").removeprefix(f"{title}: ")
        case e.TurnEnded():
            return event.outcome.capitalize(), "\n".join(ending_lines(event))
        case e.Reminder() if event.source:
            return "News from a watch", event.text
        case e.Notice():
            return "About a watch", event.text
    return "Reminder", getattr(event, "text", "")


class Notifier:
    def __init__(self, home: Home, messengers: Messengers | None = None) -> None:
        self._home, self.messengers = home, messengers
        self._waiting: dict[asyncio.Task[None], _Waiting] = {}
        self._sent: list[str] = []

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        try:
            await self._resume()
            with self._home.record.listening(self._follow):
                yield
        finally:
            for task in list(self._waiting):
                task.cancel()
            await asyncio.gather(*self._waiting, return_exceptions=True)

    def seen(self, thread: str, seq: int) -> None:
        for waiting in self._waiting.values():
            if waiting.thread == thread and waiting.event.seq <= seq:
                waiting.seen.set()

    async def public_key(self) -> str:
        key = (await self._private_key()).public_key()
        point = key.public_bytes(serialization.Encoding.X962, serialization.PublicFormat.UncompressedPoint)
        return base64.urlsafe_b64encode(point).decode().rstrip("=")

    async def subscribe(self, device: str, subscription: Subscription) -> None:
        _check(subscription)
        await self._home.devices.subscribe(device, subscription.endpoint, subscription.model_dump_json())

    async def unsubscribe(self, device: str) -> None:
        await self._home.devices.unsubscribe(device)

    async def subscriptions(self) -> dict[str, Subscription]:
        stored = await self._home.devices.subscriptions()
        return {device: Subscription.model_validate_json(text) for device, text in stored.items()}

    async def send(self, device: str, message: dict[str, str]) -> None:
        if not (subscription := (await self.subscriptions()).get(device)):
            raise GoferError("Notifications are off for this device.")
        body, headers = await asyncio.to_thread(_encrypted, subscription, message, await self._private_key())
        try:
            async with httpx2.AsyncClient(timeout=10) as client:
                response = await client.post(subscription.endpoint, content=body, headers=headers)
        except httpx2.TransportError as error:
            raise Busy(f"The push service cannot be reached ({type(error).__name__}).", "channel") from None
        if response.status_code in (404, 410):
            await self.unsubscribe(device)
            raise GoferError("The push service no longer knows this device; turn notifications on again.", "channel")
        if not response.is_success:
            kind = Busy if response.status_code == 429 or response.is_server_error else GoferError
            raise kind(f"The push service answered {response.status_code}: {one_line(response.text, 200)}", "channel")

    async def _resume(self) -> None:
        """A reminder that fired just before Gofer stopped was stored, but may not have been sent."""
        home = self._home
        await home.set_preference_once(_SENT_UP_TO, now())
        sent_up_to = await home.preference(_SENT_UP_TO) or ""
        for unseen in (await home.threads.unseen_reminders())[-_MOST_RESUMED:]:
            for event in await home.record.events(unseen.thread, after=unseen.seq - 1, first=1):
                if event.at > sent_up_to:
                    self._follow(unseen.thread, event)

    async def _note_sent(self, done: _Waiting) -> None:
        """As far as nothing before it is still on its way."""
        done.seen.set()
        self._sent.append(done.event.at)
        first_open = min((each.event.at for each in self._waiting.values() if not each.seen.is_set()), default="9")
        if settled := [at for at in self._sent if at < first_open]:
            self._sent = [at for at in self._sent if at >= first_open]
            await self._home.set_preference(_SENT_UP_TO, max(settled))

    def _follow(self, thread: str, event: e.Event) -> None:
        if isinstance(event, e.Approval) and event.standing:
            return
        stopped = isinstance(event, e.TurnEnded) and event.outcome == "stopped"
        entered = isinstance(event, e.Notice) and event.kind == "entered"
        if stopped or entered or isinstance(event, e.Decided | e.Said):
            for waiting in self._waiting.values():
                if waiting.thread == thread and isinstance(waiting.event, e.Approval | e.Question):
                    waiting.seen.set()
        elif isinstance(event, e.Approval | e.Question | e.TurnEnded) or _is_news(event):
            waiting = _Waiting(thread, event)
            task = asyncio.create_task(self._push_unless_seen(waiting))
            self._waiting[task] = waiting
            task.add_done_callback(self._waiting.pop)

    async def _push_unless_seen(self, waiting: _Waiting) -> None:
        await asyncio.sleep(_UNSEEN_S)
        try:
            if not waiting.seen.is_set():
                await self._send_to_all(waiting.thread, waiting.event)
            await self._note_sent(waiting)
        except GoferError as error:
            log.warning("A notification could not be sent or noted: %s", error)
        except Exception:
            log.exception("A notification could not be sent")

    async def _send_to_all(self, thread: str, event: e.Event) -> None:
        devices, messengers = await self.subscriptions(), await self.messengers.all() if self.messengers else []
        if not ((devices or messengers) and (message := await self._message(thread, event))):
            return
        sends = [_with_retries(f"device {device}", partial(self.send, device, message)) for device in devices]
        if self.messengers:
            # Unlike a web push, this is read by the service. The title is one of a few fixed ones.
            words = message["title"], message["body"] * self.messengers.with_text, message["link"]
            sends += [_with_retries(f"messenger {m.id}", partial(self.messengers.send, m, *words)) for m in messengers]
        await asyncio.gather(*sends)

    async def _message(self, thread: str, event: e.Event) -> dict[str, str] | None:
        home = self._home
        info = await home.threads.get(thread)
        answers = await home.record.events(thread, turn=event.turn, types=["answer"], last=1)
        from_mcp = await home.record.events(thread, turn=event.turn, types=["said"], first=1)
        if not info or (isinstance(event, e.TurnEnded) and any(getattr(m, "via", "") == "mcp" for m in from_mcp)):
            return None
        await home.vault.refresh()
        answer = getattr(answers[0], "text", "") if answers else ""
        unfiled = isinstance(event, e.TurnEnded) and event.outcome == "done" and event.filed is None
        title, text = headline(event, answer, unfiled and await self._used_only_memory(thread, event.turn))
        about, text = (home.vault.mask_all(part, thread) for part in (without_passwords(info.title), text))
        text = (await home.record.leaving_mask(thread))(text)
        body = f"{one_line(text, 240)}\n{one_line(about, 60)}".strip()
        return {
            "title": title,
            # A sealed thread's text must not show on a lock screen.
            "body": "In a sealed thread." if info.sealed else body,
            # A thread's newer notification replaces the older one, unless that is a reminder.
            "tag": f"{thread} {event.seq}" if _is_news(event) else thread,
            "link": f"/#/t/{thread}",
        }

    async def _used_only_memory(self, thread: str, turn: int) -> bool:
        """After a reminder was set, "nothing submitted" would read as a failure."""
        results = await self._home.record.events(thread, turn=turn, types=["tool_result"])
        return bool(results) and all(isinstance(r, e.ToolResult) and r.ok and r.kind == "memory" for r in results)

    async def _private_key(self) -> ec.EllipticCurvePrivateKey:
        home = self._home
        if not (stored := await home.preference("push_key")):
            number = ec.generate_private_key(ec.SECP256R1()).private_numbers().private_value
            encrypted = home.cipher.encrypt(str(number)).decode()
            await home.set_preference_once("push_key", encrypted)
            return await self._private_key()
        return ec.derive_private_key(int(home.cipher.decrypt(stored.encode())), ec.SECP256R1())


def _is_news(event: e.Event) -> bool:
    return isinstance(event, e.Reminder) or (isinstance(event, e.Notice) and event.kind == "watch")


async def _with_retries(receiver: str, send: Callable[[], Awaitable[None]]) -> None:
    passing = retry_if_exception_type((Busy, Undelivered))
    try:
        async for attempt in AsyncRetrying(
            retry=passing, wait=wait_exponential(), stop=stop_after_attempt(7), reraise=True
        ):
            with attempt:
                await send()
    except GoferError as error:
        log.warning("No notification for %s: %s", receiver, error)


def _check(subscription: Subscription) -> None:
    try:
        url = httpx2.URL(subscription.endpoint)
        point, auth = (
            base64.urlsafe_b64decode(key + "==") for key in (subscription.keys.p256dh, subscription.keys.auth)
        )
        ec.EllipticCurvePublicKey.from_encoded_point(ec.SECP256R1(), point)
        reachable = url.scheme == "https" or (url.scheme == "http" and url.host in ("127.0.0.1", "localhost"))
        if reachable and url.host and len(auth) == 16 and urlsplit(subscription.origin).hostname:
            return
    except (ValueError, httpx2.InvalidURL):
        pass
    raise GoferError(
        "That is not a push subscription: it needs an https endpoint, the browser's two keys and an origin."
    )


def _encrypted(
    subscription: Subscription, message: dict[str, str], key: ec.EllipticCurvePrivateKey
) -> tuple[bytes, dict[str, str]]:
    """The encrypted body and the signed headers."""
    from py_vapid import Vapid
    from pywebpush import WebPusher

    endpoint = urlsplit(subscription.endpoint)
    claims = {
        "aud": f"{endpoint.scheme}://{endpoint.netloc}",
        # Apple refuses a made-up contact such as mailto:gofer@localhost, and a token that lasts over a day.
        "sub": f"https://{urlsplit(subscription.origin).hostname}",
        "exp": int(time.time()) + 3600,
    }
    headers = Vapid(key, conf={"no-strict": True}).sign(claims)
    body = WebPusher(subscription.model_dump()).encode(json.dumps(message, ensure_ascii=False).encode())["body"]
    return body, headers | {"Content-Encoding": "aes128gcm", "TTL": str(_KEPT_S), "Urgency": "high"}

"""A device's push subscription, and its report that an event was seen and needs no push."""

from typing import Annotated

from fastapi import APIRouter, Depends, Request
from pydantic import BaseModel

from gofer.errors import GoferError
from gofer.server.push import Notifier, Subscription
from gofer.server.routes.dependencies import (
    DeviceId,
    HomeDep,
    ThreadId,
)

router = APIRouter(prefix="/api")


async def _notifier(request: Request) -> Notifier:
    notifier: Notifier = request.app.state.notifier
    return notifier


async def _paired(device: DeviceId) -> str:
    if not device:
        raise GoferError("Notifications go to paired phones; a token has none.")
    return device


NotifierDep = Annotated[Notifier, Depends(_notifier)]
Phone = Annotated[str, Depends(_paired)]


class Seen(BaseModel):
    seq: int


@router.get("/push")
async def push_settings(notifier: NotifierDep, device: Phone) -> dict[str, str | None]:
    """The server's push key and the calling phone's subscription."""
    subscription = (await notifier.subscriptions()).get(device)
    return {"key": await notifier.public_key(), "endpoint": subscription.endpoint if subscription else None}


@router.put("/push", status_code=204)
async def subscribe(notifier: NotifierDep, device: Phone, subscription: Subscription) -> None:
    """Stores the calling phone's push subscription."""
    await notifier.subscribe(device, subscription)


@router.delete("/push", status_code=204)
async def unsubscribe(notifier: NotifierDep, device: Phone) -> None:
    """Ends the calling phone's notifications."""
    await notifier.unsubscribe(device)


@router.post("/push/test", status_code=204)
async def try_push(notifier: NotifierDep, device: Phone) -> None:
    """Sends the calling phone a test notification."""
    await notifier.send(device, {"title": "Gofer", "body": "Notifications work.", "tag": "test", "link": "/"})


@router.post("/threads/{thread}/seen", status_code=204)
async def seen(home: HomeDep, notifier: NotifierDep, thread: ThreadId, given: Seen) -> None:
    """Reports that the events up to `seq` were shown, and need no notification."""
    notifier.seen(thread, given.seq)
    await home.threads.mark_reminders_seen(thread, max(0, min(given.seq, 2**62)))

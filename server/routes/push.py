"""A device's push subscription, the messengers, and a phone's report that an event was seen and needs no push."""

import asyncio
import os
from typing import Annotated

from fastapi import APIRouter, Body, Depends, Request
from pydantic import BaseModel, Field

from gofer.errors import GoferError
from gofer.server.messengers import Messengers, service_of
from gofer.server.push import Notifier, Subscription
from gofer.server.routes.dependencies import (
    ConfigDep,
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


async def _messengers(notifier: NotifierDep) -> Messengers:
    assert notifier.messengers
    return notifier.messengers


MessengersDep = Annotated[Messengers, Depends(_messengers)]


class Seen(BaseModel):
    seq: int


class NewMessenger(BaseModel):
    url: str = Field(max_length=2000)
    origin: str | None = None
    """Where the links are to lead, unless GOFER_PUBLIC_URL is set."""


class ListedMessenger(BaseModel):
    id: str
    service: str | None
    """Null if Apprise cannot use its URL."""
    fixed: bool
    """It is in GOFER_NOTIFY, and cannot be removed here."""
    failing: bool
    """It did not take its last message."""


class MessengerList(BaseModel):
    messengers: list[ListedMessenger]
    with_text: bool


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


@router.get("/messengers")
async def list_messengers(messengers: MessengersDep) -> MessengerList:
    """The services that get notifications through Apprise, without their URLs."""
    listed = [
        ListedMessenger(
            id=each.id,
            service=await asyncio.to_thread(service_of, each.url),
            fixed=each.fixed,
            failing=each.url in messengers.failing,
        )
        for each in await messengers.all()
    ]
    return MessengerList(messengers=listed, with_text=messengers.with_text)


@router.post("/messengers", status_code=204)
async def add_messenger(messengers: MessengersDep, given: NewMessenger) -> None:
    """Sends a trial message to an Apprise URL, and keeps the URL if that works."""
    await messengers.add(given.url, given.origin)


@router.put("/messengers/text", status_code=204)
async def set_messenger_text(config: ConfigDep, with_text: Annotated[bool, Body(embed=True)]) -> None:
    """Chooses whether those notifications say what they are about."""
    if os.environ.get("GOFER_NOTIFY_TEXT"):
        raise GoferError("GOFER_NOTIFY_TEXT is set where Gofer runs, and can be changed only there.")
    config.save({"notify_text": with_text})


@router.post("/messengers/{messenger}/test", status_code=204)
async def try_messenger(messengers: MessengersDep, messenger: str) -> None:
    """Sends a trial message through one of them."""
    if not (found := [each for each in await messengers.all() if each.id == messenger]):
        raise GoferError("That service has been removed.")
    await messengers.try_out(found[0])


@router.delete("/messengers/{messenger}", status_code=204)
async def remove_messenger(messengers: MessengersDep, messenger: str) -> None:
    """Removes one that was added here."""
    if any(each.id == messenger and each.fixed for each in await messengers.all()):
        raise GoferError("That one is in GOFER_NOTIFY where Gofer runs, and can be removed only there.")
    await messengers.remove(messenger)


@router.post("/threads/{thread}/seen", status_code=204)
async def seen(home: HomeDep, notifier: NotifierDep, thread: ThreadId, given: Seen) -> None:
    """Reports that the events up to `seq` were shown, and need no notification."""
    notifier.seen(thread, given.seq)
    await home.threads.mark_reminders_seen(thread, max(0, min(given.seq, 2**62)))

"""The frames that a client sends, over the socket or by HTTP."""

import json
from contextlib import suppress
from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field, StrictBool, StrictStr, TypeAdapter, ValidationError

from gofer.agent.invalid import in_words
from gofer.agent.turns.passing import PassingFrame
from gofer.errors import GoferError

MessageId = Annotated[str, Field(min_length=1, max_length=200)]


class KnownEvent(BaseModel):
    """Any one event of the thread that the sender has seen. Seq 0 if it has seen none."""

    seq: int = Field(ge=0, lt=2**62)
    at: str = ""


class Say(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    type: Literal["say"]
    id: str = Field(min_length=1, max_length=200)
    text: StrictStr
    approve_all: StrictBool = False
    knows: KnownEvent | None = None
    """With this, a message for a thread that has been deleted is refused, and does not begin it anew."""
    replaces: list[MessageId] = Field(default=[], max_length=50)
    """Earlier versions of this message. It is refused if one of them has arrived."""


class Withdraw(BaseModel):
    """Takes back a message that may be on its way. If it has arrived, the turn that works on it is stopped."""

    type: Literal["withdraw"]
    message: MessageId
    once: MessageId | None = None


class Stop(BaseModel):
    type: Literal["stop"]
    once: MessageId | None = None
    """An id. Sent again with the same, it does nothing."""
    waited_s: float | None = Field(default=None, ge=0, le=1e9)
    """How long ago Stop was pressed. A turn that was asked for since then goes on."""


class Decide(BaseModel):
    type: Literal["decide"]
    approval: str
    approve: StrictBool
    always: StrictBool = False
    reads: StrictBool = False
    """With `approve`, on a card that has an `endpoint`: that only reads, and is never to be asked about again."""
    after_message: MessageId | None = None
    """The last message that the sender had written. The decision is refused unless that has arrived."""
    once: MessageId | None = None
    """An id. With one, the same decision sent again is no error."""


class Ping(BaseModel):
    type: Literal["ping"]


ClientFrame = Annotated[Say | Withdraw | Stop | Decide | Ping, Field(discriminator="type")]
CLIENT_FRAME: TypeAdapter[ClientFrame] = TypeAdapter(ClientFrame)


def read_frame(data: str | bytes) -> ClientFrame:
    try:
        return CLIENT_FRAME.validate_json(data)
    except ValidationError as invalid:
        fault = in_words(invalid.errors()[0], "It")
        raise GoferError(f"That frame was not understood. {fault}", "channel") from None


def error_frame(error: GoferError, data: str | bytes) -> PassingFrame:
    """Names the refused frame, if it has an id, so that the client stops sending it again."""
    frame: PassingFrame = {"type": "error", "text": str(error), "cause": error.cause}
    with suppress(ValueError, TypeError, KeyError, RecursionError):
        sent = json.loads(data)
        frame["id"] = str(sent["id" if "id" in sent else "once"])[:200]
    return frame

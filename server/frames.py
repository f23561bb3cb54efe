"""The frames that a client sends, over the socket or by HTTP, and what each one does."""

import json
from contextlib import suppress
from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field, StrictBool, StrictStr, TypeAdapter, ValidationError

from gofer.agent.engine import Engine
from gofer.agent.turns.passing import PassingFrame
from gofer.errors import GoferError


class Say(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    type: Literal["say"]
    id: str = Field(min_length=1, max_length=200)
    text: StrictStr
    approve_all: StrictBool = False


class Stop(BaseModel):
    type: Literal["stop"]


class Decide(BaseModel):
    type: Literal["decide"]
    approval: str
    approve: StrictBool
    always: StrictBool = False
    reads: StrictBool = False
    """With `approve`, on a card that has an `endpoint`: that only reads, and is never to be asked about again."""


class Ping(BaseModel):
    type: Literal["ping"]


ClientFrame = Annotated[Say | Stop | Decide | Ping, Field(discriminator="type")]
CLIENT_FRAME: TypeAdapter[ClientFrame] = TypeAdapter(ClientFrame)


def read_frame(data: str | bytes) -> ClientFrame:
    try:
        return CLIENT_FRAME.validate_json(data)
    except ValidationError as invalid:
        error = invalid.errors()[0]
        place = "".join(f"{part}: " for part in error["loc"][1:])
        raise GoferError(f"That frame was not understood ({place}{error['msg'][:200]}).", "channel") from None


async def handle_frame(engine: Engine, thread: str, frame: ClientFrame) -> PassingFrame | None:
    match frame:
        case Say():
            await engine.say(thread, frame.id, frame.text, approve_all=frame.approve_all)
        case Stop():
            await engine.stop(thread)
        case Decide():
            await engine.decide(thread, frame.approval, frame.approve, frame.always, frame.reads)
        case Ping():
            return {"type": "pong"}
    return None


def error_frame(error: GoferError, data: str | bytes) -> PassingFrame:
    """Names the refused message, if it has an id, so that the client stops sending it again."""
    frame: PassingFrame = {"type": "error", "text": str(error), "cause": error.cause}
    with suppress(ValueError, TypeError, KeyError, RecursionError):
        frame["id"] = str(json.loads(data)["id"])[:200]
    return frame

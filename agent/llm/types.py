"""What a model is given and what it gives back, whoever provides it."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

from gofer.errors import Cause, GoferError

SETUP = "Correct that with `gofer setup`, or under Settings."


@dataclass(frozen=True)
class Offer:
    name: str
    description: str
    parameters: dict[str, Any]


@dataclass(frozen=True)
class Call:
    name: str
    arguments: dict[str, Any] | str
    """A string is what the model wrote instead of a JSON object."""


@dataclass(frozen=True)
class Recent:
    id: str
    name: str
    arguments: dict[str, Any]
    result: str


@dataclass(frozen=True)
class Prompt:
    instructions: str
    opening: str
    tools: Sequence[Offer] = ()
    recent: Sequence[Recent] = ()
    closing: str = ""
    pictures: Sequence[bytes] = ()

    def parts(self) -> list[str]:
        """The prompt as text for the record, cut where parts recur between rounds and so are stored once."""
        tools = "".join(f"{json.dumps(vars(tool), ensure_ascii=False)}\n" for tool in self.tools)
        closing = self.closing + "\n[picture]" * len(self.pictures)
        return [
            (f"--- tools\n{tools}" if tools else "") + f"--- system\n{self.instructions}\n",
            f"--- user\n{self.opening}\n",
            *(
                f"--- assistant\n{r.name} {json.dumps(r.arguments, ensure_ascii=False)}\n--- tool\n{r.result}\n"
                for r in self.recent
            ),
            *([f"--- user\n{closing}\n"] if closing else []),
        ]


@dataclass(frozen=True)
class Reply:
    text: str = ""
    calls: Sequence[Call] = ()
    rambled: bool = False
    """It repeated itself or ran too long, and was cut off."""
    cause: Cause | None = None
    """Why the step reader gave up."""
    answered_by: str | None = None
    input_tokens: int = 0
    output_tokens: int = 0
    usd: float | None = None


class TemporaryError(GoferError):
    """Worth another try, as after a broken connection."""

    def __init__(self, message: str, retry_after: float | None = None) -> None:
        super().__init__(message, "model")
        self.retry_after = retry_after


class BusyError(TemporaryError):
    """A rate limit or an overloaded provider."""


class ServerError(TemporaryError):
    """HTTP 500, which local servers also answer to a request that they cannot render."""


class RefusedError(GoferError):
    """The server would not take the request as it was put. `words` is all that it said."""

    def __init__(self, message: str, words: str) -> None:
        super().__init__(message, "model")
        self.words = words


class Model(Protocol):
    name: str
    sees: bool

    async def reply(self, prompt: Prompt, on_text: Callable[[str], None]) -> Reply:
        """One attempt. Raises `GoferError` with what was observed."""

"""What a turn needs from the rest of Gofer."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

from gofer.agent.llm.config import Config
from gofer.agent.memory import MemoryQuery
from gofer.agent.threads.state import State
from gofer.agent.tool import Context, Result, Tool


class OpenPages(Protocol):
    def is_open(self, thread: str) -> bool: ...

    def has_its_values(self, thread: str) -> bool: ...

    def was_worked_by_hand(self, thread: str) -> bool: ...

    async def open(self, context: Context, address: str) -> Result: ...

    async def page_now(self, context: Context) -> Result: ...

    async def restore(self, thread: str, state: State) -> None: ...

    async def record_writes(self, thread: str) -> None: ...

    async def judge_writes(self, thread: str, state: State) -> None: ...


class MemoryLookup(Protocol):
    async def query_for(self, text: str) -> MemoryQuery: ...

    async def relevant(self, thread: str, queries: Sequence[MemoryQuery], *, url: str | None, outside: bool) -> str: ...


class MailboxNames(Protocol):
    async def names(self) -> list[str]: ...


@dataclass(frozen=True)
class TurnServices:
    config: Config
    tools: Mapping[str, Tool[Any]]
    pages: OpenPages
    memory: MemoryLookup
    mailboxes: MailboxNames

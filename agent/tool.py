"""What a tool is. The model and MCP clients get the same ones."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Generic, Protocol, TypeVar
from zoneinfo import ZoneInfo

from pydantic import BaseModel

from gofer.agent.events import LineOrigin, Question, ToolKind
from gofer.agent.storage.files import HeldFiles
from gofer.agent.threads.state import State
from gofer.browser_tools.host import Approver, Commit, PageControl, Picture, SiteReply
from gofer.errors import Cause

Arguments = TypeVar("Arguments", bound=BaseModel)


@dataclass(frozen=True)
class Read:
    """Content from outside. It stays in later prompts while the budget allows."""

    key: str
    """The same for the same thing read again, such as `file:scan.pdf`."""
    title: str
    text: str
    url: str | None = None
    """Set for the page that the browser is on."""
    gist: str | None = None
    controls: Sequence[PageControl] = ()


@dataclass(frozen=True)
class Result:
    """The caller gets `text`, then the text of `read`. A tool fails by raising `GoferError`, or with `ok` false."""

    text: str = ""
    read: Read | None = None
    ok: bool = True
    cause: Cause | None = None
    pictures: Sequence[bytes] = ()
    """JPEG or PNG."""
    previews: Mapping[str, str] = field(default_factory=dict)
    """The start of each downloaded file, by name, to keep in the prompt after `text` has left it."""
    origins: list[LineOrigin] | None = None
    passed: Sequence[Read] = ()
    """The pages on the way to `read`."""


class User(Protocol):
    """The person on whose behalf a tool runs."""

    @property
    def waited_s(self) -> float:
        """Time spent waiting for them so far, which is not work."""

    @property
    def state(self) -> State: ...

    async def approve(self, commit: Commit, picture: Picture) -> Approver | None:
        """Returns only if it may be sent; None if they answer that it only reads."""

    async def sending(self, commit: Commit) -> None: ...

    async def sent(self, reply: SiteReply) -> None: ...

    async def ask(self, question: Question) -> None:
        """Returns once they have answered."""

    async def step_boundary(self) -> None:
        """Called between steps. Never returns while Gofer is shutting down."""


@dataclass(frozen=True)
class Context:
    thread: str
    files: HeldFiles
    zone: ZoneInfo
    user: User
    sees: bool = False
    """Whether the caller can take pictures."""
    outside: bool = False
    """An MCP client, which never gets anything sealed."""
    own_steps: bool = False
    """The call is the user's or an MCP client's own, and no model of Gofer's composed it."""


@dataclass(frozen=True)
class Tool(Generic[Arguments]):
    name: str
    description: str
    arguments: type[Arguments]
    run: Callable[[Context, Arguments], Awaitable[Result]]
    kind: ToolKind = "other"
    read_only: bool = False
    """An MCP client may run it without asking its user."""
    usable: Callable[[State], Awaitable[bool]] | None = None
    """Gofer's own model is offered the tool only in rounds where this holds. It must be quick."""

    def schema(self) -> dict[str, Any]:
        return compact_schema(self.arguments)


def compact_schema(model: type[BaseModel]) -> dict[str, Any]:
    """JSON Schema without titles, defaults, nulls or references: it is paid for in every round."""
    whole = model.model_json_schema()

    def compact(schema: dict[str, Any]) -> dict[str, Any]:
        own = {key: value for key, value in schema.items() if key not in ("title", "default", "$defs", "$ref")}
        if "$ref" in schema:
            target = whole["$defs"][schema["$ref"].rpartition("/")[2]]
            own = {key: value for key, value in target.items() if key != "description"} | own
            return compact(own)
        if options := [option for option in own.pop("anyOf", []) if option.get("type") != "null"]:
            return compact(options[0] | own)
        if "properties" in own:
            own["properties"] = {name: compact(part) for name, part in own["properties"].items()}
        if "items" in own:
            own["items"] = compact(own["items"])
        return own

    return compact({key: value for key, value in whole.items() if key != "description"})


def picture_type(picture: bytes) -> str:
    """The media type of one of a result's pictures."""
    return "image/png" if picture.startswith(b"\x89PNG") else "image/jpeg"

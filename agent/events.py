"""The events of a thread's record. Stored and sent as they are defined here, so fields are only ever added."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, TypeAdapter

from gofer.browser_tools.host import CardUse, Evidence, Harm, Repeat, SignIn, UsedControl, Write
from gofer.browser_tools.step import Step
from gofer.errors import Cause

Outcome = Literal["done", "stopped", "stuck", "failed", "interrupted"]
Purpose = Literal["acting", "reflecting", "judging"]
Result = Literal["filed", "changed", "not_confirmed", "maybe_saved", "nothing"]
Verdict = Literal["Filed", "Deleted", "Done", "Changed"]
Mode = Literal["steers", "new_goal", "asks", "stop"]
ToolKind = Literal["steps", "page", "memory", "other"]
"""Runs steps on the page; returns the page without changing it; works on memory alone; or none of these."""

# Events that 0.1.0 stored have no `kind`. A new tool does not belong here: it states its kind in its `Tool`.
_KINDS_IN_0_1: dict[str, ToolKind] = {
    "act": "steps", "routine": "steps", "look": "page", "ask": "page", "recall": "memory", "remember": "memory",
    "forget": "memory", "remind": "memory", "list": "memory", "reflect": "memory",
}  # fmt: skip


def _stored_kind(fields: dict[str, Any]) -> ToolKind:
    return _KINDS_IN_0_1.get(fields.get("name", ""), "other")


class Stamped(BaseModel):
    """The record fills these in as it appends."""

    model_config = ConfigDict(frozen=True)

    seq: int = 0
    turn: int = 0
    at: str = ""
    version: str = ""


class Said(Stamped):
    type: Literal["said"] = "said"
    id: str
    text: str
    via: Literal["user", "schedule", "mcp"] = "user"
    approve_all: bool = False


class TurnStarted(Stamped):
    type: Literal["turn_started"] = "turn_started"


class Heard(Stamped):
    """The `said` event with seq `message` is read: it is in every prompt from here on."""

    type: Literal["heard"] = "heard"
    message: int
    mode: Mode


class ModelCall(Stamped):
    type: Literal["model_call"] = "model_call"
    model: str
    purpose: Purpose
    input_tokens: int
    output_tokens: int
    ms: int
    answered_by: str | None = None
    usd: float | None = None
    prompt: list[str] = []
    """Blobs that, joined, are the exact prompt."""


class Notes(BaseModel):
    goal: str | None = None
    facts: list[str] = []
    decisions: list[str] = []
    next: str | None = None


class Noted(Stamped):
    type: Literal["noted"] = "noted"
    notes: Notes
    source: int
    """The event that the facts came from."""


class ToolCall(Stamped):
    type: Literal["tool_call"] = "tool_call"
    name: str
    arguments: dict[str, Any]
    by: Literal["model", "gofer", "mcp"] = "model"
    kind: ToolKind = Field(default_factory=_stored_kind)


class Stepped(Stamped):
    type: Literal["step"] = "step"
    step: Step
    ok: bool
    text: str
    url: str
    profile: str = "default"
    writes: list[Write] = []
    """What left the browser since the last such list."""
    idle: bool = False
    """Nothing changed on the page."""
    ticked: bool | None = None
    """For a click on a checkbox, switch or radio button, how it left it."""
    control: UsedControl | None = None
    repeat: Repeat | None = None
    """For `each`: its rows, and the steps that are to follow for them."""
    turned_away: bool = False
    """It failed on a page with which the site refuses the browser. The user may get further by hand."""


class Wrote(Stamped):
    """Writes that left between steps, or earlier ones that have now been judged to only read."""

    type: Literal["wrote"] = "wrote"
    writes: list[Write]


class Reading(BaseModel):
    """Marks the end of a result's text, from `start` on, as content that was read."""

    key: str
    title: str
    start: int
    digest: str
    url: str | None = None
    gist: str | None = None
    """A blob with the shorter form that later prompts keep of a page."""
    controls: str | None = None
    """A blob with the controls that have refs. Kept for MCP clients, whose refs may outlive the tab."""


class LineOrigin(BaseModel):
    """Whose word a line of a result is, for what came out of memory. Lines count from 0."""

    line: int
    origin: Literal["user", "gofer", "outside"]
    source: str = ""


class ToolResult(Stamped):
    type: Literal["tool_result"] = "tool_result"
    name: str
    ok: bool
    text: str
    ms: int
    cause: Cause | None = None
    read: Reading | None = None
    reread: bool = False
    pictures: list[str] = []
    previews: dict[str, str] = {}
    """The start of each file that the call downloaded, by name."""
    cut_by: Literal["stop", "restart"] | None = None
    origins: list[LineOrigin] | None = None
    kind: ToolKind = Field(default_factory=_stored_kind)
    passed: list[Reading] = []
    """Pages that a batch went through. Only their gists are kept."""


class Looked(Stamped):
    """Gofer has looked at the page by itself, before it asks the model."""

    type: Literal["looked"] = "looked"
    why: Literal["named", "lost", "by_hand", "again"]
    """The user's message names the site; the tab with what was entered is gone; the user has worked the page; or a
    turn begins or goes on."""
    url: str = ""
    text: str
    read: Reading


FROM_PHONE = "the user's phone"
"""The origin of a file that the user attached."""


class FileHeld(Stamped):
    type: Literal["file"] = "file"
    name: str
    media_type: str
    size: int
    blob: str
    origin: str


class Approval(Stamped):
    type: Literal["approval"] = "approval"
    id: str
    url: str
    fields: dict[str, str]
    files: list[str]
    action: str = ""
    picture: str | None = None
    warning: str | None = None
    standing: bool = False
    """Decided beforehand: its `decided` follows at once, and nobody is to be asked."""
    level: Literal["change", "final", "unjudged"] | None = None
    """Null on a card that only admits a site, and on those from before there were levels."""
    harm: Harm | None = None
    page: str = ""
    """Where the step takes place. `url` differs if the values go to another origin."""
    title: str = ""
    control: str = ""
    about: str = ""
    """The row or item, or the selected rows."""
    sentence: str = ""
    """The dialog or sentence that the control stands in."""
    old: dict[str, str] = {}
    """For each of `fields` that is being changed, what it held before."""
    details: list[str] = []
    """The page's lines with the goods and the total."""
    empty: list[str] = []
    """The fields of its form that hold nothing."""
    request: str = ""
    together: int = 1
    """Above 1, `fields` lists like commits that are approved with this one."""
    endpoint: str | None = None
    """Set if the user may answer that this only reads."""
    admits: str | None = None
    """Set if nothing is sent, and this only asks to take that site into the errand."""
    card_use: CardUse | None = None
    """Set if nothing is sent yet, and this asks to type a stored payment card."""
    repeats: str | None = None
    """The approval of the earlier commit that `warning` tells of."""


class Decided(Stamped):
    type: Literal["decided"] = "decided"
    approval: str
    approve: bool
    by: Literal["user", "standing", "correction", "void", "errand"]
    """`errand` is a change that the user's own words asked for."""
    reads: bool = False
    """The user answered that it only reads, so no `sending` follows."""


class Sending(Stamped):
    """A commit is about to leave. With no receipt after it, its outcome is unknown."""

    type: Literal["sending"] = "sending"
    approval: str
    url: str
    action: str
    fingerprint: str


class Receipt(Stamped):
    type: Literal["receipt"] = "receipt"
    url: str
    status: int | None
    text: str
    confirmed: bool
    approval: str = ""
    why: str = ""
    picture: str | None = None
    spent: bool = False
    """Loading `url` again would send the commit again, so no restart opens it."""
    undone: bool = False
    """The site refused it or nothing left. If this and `confirmed` are both false, it may have gone through."""
    more: bool = False
    """The site asks a question or for a further step: it is neither done nor refused."""
    evidence: Evidence | None = None
    """What confirms it: the site's words in `text`, HTTP 201, the page that followed, the change read back, or a
    row that is gone."""
    stayed: bool = False
    """The page took it and was not seen to send anything."""
    verdict: Verdict | None = None
    """The word for it, if it is confirmed."""


class Question(Stamped):
    """The next `said` answers it."""

    type: Literal["question"] = "question"
    text: str
    choices: list[str] = []
    take_over: bool = False
    sign_in: SignIn | None = None
    """Its fields can be answered unseen by the model, at `POST /api/threads/{thread}/sign-in`."""


class PasswordTyped(Stamped):
    """A password from the chat went into a site's password field; the app offers to store it."""

    type: Literal["password_typed"] = "password_typed"
    id: str
    origin: str


class Nudge(Stamped):
    type: Literal["nudge"] = "nudge"
    guard: str
    text: str


class Notice(Stamped):
    """Something that Gofer itself tells the user."""

    type: Literal["notice"] = "notice"
    text: str
    kind: str = "info"
    id: str | None = None
    """Set on one that must be told only once, even across a crash."""


class Reminder(Stamped):
    type: Literal["reminder"] = "reminder"
    id: str
    text: str
    source: str = ""
    """Set if a watch was met: the page's address, or `mail` and the mail's id."""


class Answer(Stamped):
    type: Literal["answer"] = "answer"
    text: str
    cause: Cause | None = None
    """Set when the step reader could not do as it was told. The turn then ends `failed`."""


class TurnEnded(Stamped):
    type: Literal["turn_ended"] = "turn_ended"
    outcome: Outcome
    text: str
    cause: Cause | None = None
    filed: bool | None = None
    """Whether the turn's last final commit, else its last change, was confirmed and nothing final was withheld after
    it; null if none was sent."""
    result: Result | None = None
    verdict: Verdict | None = None
    """Where `result` is `filed` or `changed`, the word on that commit's receipt."""
    changes: list[str] = []
    """One sentence for each thing that was changed, or perhaps changed."""


class Unreadable(Stamped):
    """Stands in for a stored event that is damaged."""

    type: Literal["unreadable"] = "unreadable"
    was: str = ""


Event = (
    Said | TurnStarted | Heard | ModelCall | Noted | ToolCall | Stepped | Wrote | ToolResult | Looked | FileHeld
    | Approval | Decided | Sending | Receipt | Question | PasswordTyped
    | Nudge | Notice | Reminder | Answer | TurnEnded | Unreadable
)  # fmt: skip

EVENT: TypeAdapter[Event] = TypeAdapter(Annotated[Event, Field(discriminator="type")])

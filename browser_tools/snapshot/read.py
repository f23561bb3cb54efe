"""Reading a tab: the lines of its document, with those of each frame in their place."""

import asyncio
import contextlib
import time
from collections.abc import AsyncIterator, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeVar

from gofer.browser_tools.page.constants import Region as Region
from gofer.browser_tools.page.replies import Control, DocumentLines, LoadState, News
from gofer.browser_tools.tabs.document import FRESH_S, FrameDocument, Gone, Question
from gofer.browser_tools.tabs.tab import Hung, Interrupted, Tab
from gofer.errors import GoferError

T = TypeVar("T")

_FRAME_S = 6.0
_SILENT_FRAME_S = 0.5
_MOST_FRAMES = 30
_DEEPEST = 5


@dataclass(frozen=True)
class Line:
    document: FrameDocument
    zone: int
    parts: list[str | Control]
    remark: str = ""
    """Gofer's own words, in place of the page's."""

    @property
    def controls(self) -> list[Control]:
        return [part for part in self.parts if not isinstance(part, str)]

    @property
    def prose(self) -> str:
        """Its text and that of its links."""
        said = (part if isinstance(part, str) else _words_of(part) for part in self.parts)
        return " ".join(filter(None, said))


def _words_of(control: Control) -> str:
    return control["name"] if control["kind"] in ("link", "item", "shape") and "mute" not in control else ""


@dataclass(frozen=True)
class PageContent:
    url: str
    title: str
    media_type: str = "text/html"
    lines: list[Line] = field(default_factory=list)
    news: News = field(default_factory=list)

    @property
    def loading(self) -> bool:
        return any(line.zone & Region.WAITING for line in self.lines)

    read_at: float = field(default_factory=time.monotonic, compare=False)


async def read_tab(tab: Tab, horizon: int = 0) -> PageContent:
    """With a `horizon`, frames get a moment to finish what they are doing."""
    for _ in range(5):
        try:
            return await _read(await tab.top(), horizon, 0)
        except Gone:
            tab.check()
    raise GoferError("The page keeps reloading, so it cannot be read.", "site")


def is_fresh(reading: PageContent, tab: Tab) -> bool:
    """Whether it is of that tab a moment ago. Frames come to rest later than their page, so theirs never is."""
    alive = bool(reading.lines) and reading.lines[0].document.alive and reading.lines[0].document.tab is tab
    return alive and len(tab.frames) == 1 and not tab.question and time.monotonic() < reading.read_at + FRESH_S


async def asked(
    document: FrameDocument, name: str, *arguments: object, thorough: bool = True, then: Sequence[Question] = ()
) -> Any:
    """Call a function that walks the document; again if closed shadow roots turn up that it did not know."""
    answer = await document.call(name, *arguments, then=then)
    if (thorough or answer["scriptedRoots"]) and await document.adopt_closed_roots(answer):
        return await document.call(name, *arguments)
    return answer


@contextlib.asynccontextmanager
async def in_frame(document: FrameDocument, number: int) -> AsyncIterator[None]:
    """A frame that hangs or goes away, as adverts do, must not hold up its page, and least of all at every step."""
    try:
        async with asyncio.timeout(_SILENT_FRAME_S if number in document.silent else _FRAME_S):
            yield
        document.silent.discard(number)
    except (Hung, TimeoutError):
        document.silent.add(number)
    except (Gone, Interrupted):
        pass


async def _read(document: FrameDocument, horizon: int, depth: int) -> PageContent:
    answer: DocumentLines = await asked(document, "read")
    if answer["url"].startswith("chrome-error:"):
        # The browser's own words for this blame the wrong things. The session's notes have the cause.
        return PageContent("", "", lines=[Line(document, 0, [], "the page did not load")])
    if "pdf" in answer["type"]:  # All that there is to read is the browser's own viewer.
        return PageContent(answer["url"], answer["title"], answer["type"])
    lines = [
        Line(document, zone, [], str(parts[0])) if zone & Region.NOTE else Line(document, zone, parts)
        for zone, *parts in answer["lines"]
    ]
    frames = [control for line in lines for control in line.controls if control["kind"] == "frame"]
    news = [(zone, text) for zone, text in answer["news"]]
    if frames:
        wanted = frames_to_enter(frames, depth)
        found = await asyncio.gather(*(_read_frame(document, each["id"], horizon, depth) for each in wanted))
        document.tab.check()
        inner = {frame["id"]: reading for frame, reading in zip(wanted, found, strict=True)}
        lines = [each for line in lines for each in _with_frames(line, inner)]
        news += [each for reading in found if reading for each in reading.news]
    return PageContent(answer["url"], answer["title"], answer["type"], lines, news)


async def _read_frame(document: FrameDocument, number: int, horizon: int, depth: int) -> PageContent | None:
    async with in_frame(document, number):
        for _ in range(3):
            with contextlib.suppress(Gone):
                child = await document.child(number)
                calm: LoadState = await child.call("calm", horizon, 1200 if horizon else 0)
                kind = calm["type"]
                return await _read(child, horizon, depth + 1) if "html" in kind else PageContent("", "", kind)
    return None


def _with_frames(line: Line, inner: dict[int, PageContent | None]) -> list[Line]:
    frames = [control for control in line.controls if control["kind"] == "frame"]
    if not frames:
        return [line]
    rest = [part for part in line.parts if isinstance(part, str) or part["kind"] != "frame"]
    lines = [Line(line.document, line.zone, rest)] if rest else []

    def remark(text: str) -> Line:
        return Line(line.document, line.zone, [], text)

    for frame in frames:
        reading = inner.get(frame["id"])
        if not reading:
            lines.append(remark("a frame that does not answer"))
        elif "html" not in reading.media_type:
            lines.append(remark("a frame that shows a file: download with no target takes it"))
        elif reading.lines:
            framed = [Line(each.document, each.zone | line.zone, each.parts, each.remark) for each in reading.lines]
            lines += [remark("frame"), *framed, remark("end of frame")]
    return lines


def frames_to_enter(frames: list[T], depth: int) -> list[T]:
    return frames[:_MOST_FRAMES] if depth < _DEEPEST else []

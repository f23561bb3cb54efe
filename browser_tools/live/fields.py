"""Fields worked by hand: what the phone needs to know of one, typing, choosing, and giving it files."""

import contextlib
from collections.abc import Sequence
from dataclasses import dataclass, field

from playwright.async_api import ElementHandle, Error, Frame, Page

from gofer.browser_tools.chromium.uploads import PART, encoded_parts
from gofer.browser_tools.host import File
from gofer.browser_tools.page.script import live_function
from gofer.browser_tools.tabs.tab import Tab
from gofer.errors import GoferError

_TYPED_BY_KEY = 64
_TAB_STOPS = 100
_MOST_CHOICES, _LABEL_CHARS = 10_000, 200
# Tab visits the day, the month and so on before it leaves one of these.
_IN_PARTS = {"date", "time", "datetime-local", "month", "week"}


@dataclass(frozen=True)
class Choice:
    at: int
    """Its place among all of the list's options, since labels may repeat."""
    label: str
    group: str
    selected: bool


@dataclass(frozen=True)
class FocusedField:
    """Enough for a phone to raise the right keyboard or picker. Never what is typed in it."""

    kind: str
    """"select", or an input's type: "text", "password", "email", "date"…"""
    options: list[str]
    """The labels of `choices`."""
    choices: list[Choice] = field(default_factory=list)
    """The browser draws a list's options outside the picture."""
    multiple: bool = False
    dropped: list[int] = field(default_factory=list)
    """Which characters of the text just typed it did not take, as when it is full."""


async def focused_field(page: Page, with_choices: bool = False) -> FocusedField | None:
    try:
        element = await _focused(page.main_frame)
        kind = await element.evaluate(live_function("inputKind")) if element else None
        if not (element and kind):
            return None
        if kind != "select" or not with_choices:
            return FocusedField(str(kind), [])
        multiple, listed = await element.evaluate(live_function("choicesOf"))
    except Error:  # The input led to another page.
        return None
    choices = [
        Choice(int(at), str(label)[:_LABEL_CHARS], str(group)[:_LABEL_CHARS], bool(selected))
        for at, label, group, selected in listed[:_MOST_CHOICES]
    ]
    return FocusedField("select", [each.label for each in choices], choices, bool(multiple))


async def tap(tab: Tab, x: float, y: float) -> None:
    """A click in a list of several choices would drop all but one, so such a list only gets the focus."""
    tab.chooser = None
    with contextlib.suppress(Error):
        element = await _element_at(tab, tab.page.main_frame, x, y)
        if element and await element.evaluate(live_function("focusIfMultiple")):
            return
    await tab.page.mouse.click(x, y)


async def type_text(page: Page, text: str) -> list[int]:
    """Returns the places of the characters that the field did not take."""
    element = await _focused(page.main_frame)

    async def progress() -> list[int] | None:
        found: list[int] | None = None
        with contextlib.suppress(Error):  # The key led to another page.
            found = await element.evaluate(live_function("typingProgress")) if element else None
        return found

    before = await progress()
    if len(text) > _TYPED_BY_KEY:  # A paste.
        await page.keyboard.insert_text(text)
        after = await progress()
        return list(range(max(after[1] - before[1], 0), len(text))) if before and after else []
    dropped = []
    # Key by key, for the six boxes of a code that pass the focus along.
    for at, character in enumerate(text):
        await page.keyboard.type(character)
        after = before and await progress()
        dropped += [at] * bool(before and after == before)
        before = after
    return dropped


async def next_field(page: Page) -> None:
    """By Tab, so that the page's own order holds, through frames and within dialogs."""
    start = await _focused(page.main_frame)
    for _ in range(_TAB_STOPS):
        await page.keyboard.press("Tab")
        if found := await focused_field(page):
            if not (start and await start.evaluate(live_function("hasFocus"))):
                return
            if found.kind not in _IN_PARTS:
                break
        elif await page.evaluate(live_function("nothingHasFocus")):
            return
    if element := await _focused(page.main_frame):  # Or what is typed next would land in it.
        await element.evaluate(live_function("dropFocus"))


async def choose(page: Page, value: str, picked: Sequence[tuple[int, str]] | None) -> None:
    element = await _focused(page.main_frame)
    kind = await element.evaluate(live_function("inputKind")) if element else None
    if not element or not kind or (picked is not None and kind != "select"):
        raise GoferError("The page has moved on from that field; tap it again.", "site")
    if picked is not None:
        if not await element.evaluate(live_function("pickOptions"), picked):
            raise GoferError("The list has changed meanwhile; tap it again.", "site")
    else:
        await (element.select_option(label=value) if kind == "select" else element.fill(value))
    with contextlib.suppress(Error):  # The choice led to another page.
        await element.evaluate(live_function("closePicker"))


async def give_files(tab: Tab, element: ElementHandle, files: Sequence[File]) -> None:
    """Large ones from the browser's disk, the others in parts through the page's script."""
    if (chooser := tab.chooser) and sum(len(file.data) for file in files) > PART:
        paths = [await _placed(tab, file) for file in files]
        if all(paths):
            await chooser[1].send("DOM.setFileInputFiles", {"backendNodeId": chooser[2], "files": paths})
            return
    parcel = await element.evaluate_handle("() => []")
    try:
        for file in files:
            for number, part in enumerate(encoded_parts(file.data)):
                await parcel.evaluate(live_function("addToParcel"), [file.name, file.media_type, part, number == 0])
        await element.evaluate(live_function("deliverParcel"), parcel)
    finally:
        with contextlib.suppress(Error):
            await parcel.dispose()


async def _placed(tab: Tab, file: File) -> str | None:
    async for path in tab.instance.uploads.paths(tab.page, file.name, file.data):
        if await (await tab.top()).pick_file(path, len(file.data)):
            return path
    return None


async def _focused(frame: Frame) -> ElementHandle | None:
    element = (await frame.evaluate_handle(live_function("focused"))).as_element()
    inner = await element.content_frame() if element else None
    return await _focused(inner) if inner else element


async def _element_at(tab: Tab, frame: Frame, x: float, y: float) -> ElementHandle | None:
    element = (await frame.evaluate_handle(live_function("elementUnder"), [x, y])).as_element()
    if element and (inner := await element.content_frame()):
        await tab.wire_frame(inner)  # To hear of a file field in it.
        return await _element_at(tab, inner, *await element.evaluate(live_function("pointWithin"), [x, y]))
    return element

"""What a person can do to a page from a phone. Positions are CSS pixels of the tab's viewport."""

from dataclasses import dataclass
from typing import Annotated, Literal

import pydantic
from playwright.async_api import ElementHandle, Error, Frame, Page

from gofer.browser_tools.page.replies import InputKind
from gofer.browser_tools.page.script import live_function

Pixels = Annotated[float, pydantic.Field(ge=-20_000, le=20_000)]


class Gesture(pydantic.BaseModel):
    model_config = pydantic.ConfigDict(frozen=True)


class Tap(Gesture):
    type: Literal["tap"] = "tap"
    x: Pixels
    y: Pixels


class Scroll(Gesture):
    type: Literal["scroll"] = "scroll"
    x: Pixels
    y: Pixels
    dx: Pixels = 0
    dy: Pixels = 0


class Pointer(Gesture):
    """One piece of a drag or a long press, as the finger makes it."""

    type: Literal["down", "move", "up"]
    x: Pixels
    y: Pixels


class Text(Gesture):
    type: Literal["text"] = "text"
    text: str = pydantic.Field(max_length=10_000, repr=False)


class Key(Gesture):
    type: Literal["key"] = "key"
    key: Literal[
        "Enter", "Backspace", "Delete", "Tab", "Shift+Tab", "Escape", "Space", "Home", "End", "PageUp", "PageDown",
        "ArrowUp", "ArrowDown", "ArrowLeft", "ArrowRight", "ControlOrMeta+a",
    ]  # fmt: skip


class Next(Gesture):
    """Move to the next field that takes input, past links and buttons. After the last, nothing has the focus."""

    type: Literal["next"] = "next"


class Choose(Gesture):
    """Pick the focused list's option of that label, or give a focused date or time field that ISO value."""

    type: Literal["choose"] = "choose"
    value: str = pydantic.Field(max_length=1000, repr=False)


class Travel(Gesture):
    type: Literal["back"]


class DialogAnswer(Gesture):
    type: Literal["dialog"] = "dialog"
    accept: bool
    text: str | None = pydantic.Field(None, max_length=10_000, repr=False)


class Fit(Gesture):
    """Lay the page out at this size for as long as this watcher stays; with no size, as a desktop again."""

    type: Literal["fit"] = "fit"
    width: int | None = pydantic.Field(None, ge=240, le=2000)
    height: int | None = pydantic.Field(None, ge=240, le=2000)


Input = Annotated[
    Tap | Scroll | Pointer | Text | Key | Next | Choose | Travel | DialogAnswer | Fit,
    pydantic.Field(discriminator="type"),
]


@dataclass(frozen=True)
class FocusedField:
    """Enough for a phone to raise the right keyboard or picker. Never the field's value."""

    kind: str
    """"select", or an input's type: "text", "password", "email", "date"…"""
    options: list[str]
    """The browser draws a list's options outside the picture."""


_TYPED_BY_KEY = 64
_TAB_STOPS = 100
# Tab visits the day, the month and so on before it leaves one of these.
_IN_PARTS = {"date", "time", "datetime-local", "month", "week"}


async def perform(page: Page, given: Input) -> None:
    match given:
        case Tap(x=x, y=y):
            await page.mouse.click(x, y)
        case Scroll(x=x, y=y, dx=dx, dy=dy):
            await page.mouse.move(x, y)
            await page.mouse.wheel(dx, dy)
        case Pointer(type=phase, x=x, y=y):
            await page.mouse.move(x, y)
            if phase != "move":
                await (page.mouse.down() if phase == "down" else page.mouse.up())
        case Text(text=text):
            # Key by key, for the six boxes of a code that pass the focus along; a long text is a paste.
            await (page.keyboard.type(text) if len(text) <= _TYPED_BY_KEY else page.keyboard.insert_text(text))
        case Key(key=key):
            await page.keyboard.press(key)
        case Next():
            await _next_field(page)
        case Choose(value=value):
            await _choose(page, value)
        case Travel():
            await _back(page)


async def _next_field(page: Page) -> None:
    """By Tab, so that the page's own order holds, through frames and within dialogs."""
    start = await _focused(page.main_frame)
    for _ in range(_TAB_STOPS):
        await page.keyboard.press("Tab")
        if field := await focused_field(page):
            if not (start and await start.evaluate(live_function("hasFocus"))):
                return
            if field.kind not in _IN_PARTS:
                break
        elif await page.evaluate(live_function("nothingHasFocus")):
            return
    if element := await _focused(page.main_frame):  # Or what is typed next would land in it.
        await element.evaluate(live_function("dropFocus"))


async def _back(page: Page) -> None:
    """Back from a popup's first page closes it, as on a phone."""
    if await page.opener() and await page.evaluate(live_function("isFirstPage")):
        await page.close()
    else:
        await page.go_back(wait_until="commit")


async def _choose(page: Page, value: str) -> None:
    if element := await _focused(page.main_frame):
        listed = await element.evaluate(live_function("isSelect"))
        await (element.select_option(label=value) if listed else element.fill(value))
        await element.evaluate(live_function("dropFocus"))  # Closes the list that the tap opened.


async def focused_field(page: Page) -> FocusedField | None:
    try:
        element = await _focused(page.main_frame)
        field: InputKind | None = await element.evaluate(live_function("inputKind")) if element else None
    except Error:  # The input led to another page.
        return None
    return FocusedField(str(field["kind"]), [str(label)[:200] for label in field["options"][:1000]]) if field else None


async def _focused(frame: Frame) -> ElementHandle | None:
    element = (await frame.evaluate_handle(live_function("focused"))).as_element()
    inner = await element.content_frame() if element else None
    return await _focused(inner) if inner else element

"""What a person can do to a page from a phone. Positions are CSS pixels of the tab's viewport."""

from dataclasses import replace
from typing import Annotated, Literal

import pydantic

from gofer.browser_tools.live import fields, travel
from gofer.browser_tools.live.fields import FocusedField
from gofer.browser_tools.tabs.session import Session
from gofer.browser_tools.tabs.tab import Tab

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
    """Pick from the focused list, or give a focused date, time or colour field a value."""

    type: Literal["choose"] = "choose"
    value: str = pydantic.Field("", max_length=1000, repr=False)
    """In ISO form. For a list, the label of the first option that has it."""
    picked: list[tuple[int, str]] | None = pydantic.Field(None, max_length=10_000, repr=False)
    """In place of `value`: the place and label of each option that is to be chosen."""


class Travel(Gesture):
    type: Literal["back", "forward", "reload"]


class Address(Gesture):
    type: Literal["open"] = "open"
    url: str = pydantic.Field(min_length=1, max_length=10_000, repr=False)


class Files(Gesture):
    """The held files for the field that asked for some. None at all cancels."""

    type: Literal["files"] = "files"
    names: list[str] = pydantic.Field(max_length=100)


class Dismiss(Gesture):
    """The notices have been read."""

    type: Literal["dismiss"] = "dismiss"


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
    Tap | Scroll | Pointer | Text | Key | Next | Choose | Travel | Address | Files | Dismiss | DialogAnswer | Fit,
    pydantic.Field(discriminator="type"),
]


async def perform(session: Session, tab: Tab, given: Input) -> FocusedField | None:
    """Returns the field that has the focus afterwards."""
    page, dropped = tab.page, list[int]()
    match given:
        case Tap(x=x, y=y):
            await fields.tap(tab, x, y)
        case Scroll(x=x, y=y, dx=dx, dy=dy):
            await page.mouse.move(x, y)
            await page.mouse.wheel(dx, dy)
        case Pointer(type=phase, x=x, y=y):
            await page.mouse.move(x, y)
            if phase != "move":
                await (page.mouse.down() if phase == "down" else page.mouse.up())
        case Text(text=text):
            dropped = await fields.type_text(page, text)
        case Key(key=key):
            await page.keyboard.press(key)
        case Next():
            await fields.next_field(page)
        case Choose(value=value, picked=picked):
            await fields.choose(page, value, picked)
        case Travel(type="reload"):
            await travel.reload(session, tab)
        case Travel(type=way):
            await travel.step_through_history(tab, -1 if way == "back" else 1)
        case Address(url=url):
            await travel.open_address(session, tab, url)
    # A page that is being replaced answers nothing until the site has.
    if isinstance(given, Travel | Address):
        return None
    field = await fields.focused_field(page, with_choices=isinstance(given, Tap | Next))
    return field and replace(field, dropped=dropped)

"""The function behind each verb. It acts and returns; run.py then waits for the page."""

from collections.abc import Awaitable, Callable

from gofer.browser_tools.step import Verb
from gofer.browser_tools.steps import (
    download,
    drag,
    fill,
    keyboard,
    navigation,
    pointer,
    question,
    repeat,
    rows,
    scroll,
    upload,
)
from gofer.browser_tools.steps.context import Done, StepContext
from gofer.browser_tools.steps.reach import reaching

VERBS: dict[Verb, Callable[[StepContext], Awaitable[Done]]] = {
    "goto": navigation.goto,
    "back": navigation.back,
    "wait": navigation.wait,
    "dialog": question.dialog,
    "tab": navigation.tab,
    "profile": navigation.profile,
    "click": reaching(pointer.click, "click"),
    "hover": reaching(pointer.hover, "point"),
    "drag": drag.drag,
    "scroll": reaching(scroll.scroll, "point"),
    "press": reaching(keyboard.press, "press"),
    "fill": reaching(fill.fill, "fill"),
    "upload": upload.upload,
    "download": reaching(download.download, "download"),
    "read": rows.read,
    "each": repeat.each,
    "end": repeat.end,
}

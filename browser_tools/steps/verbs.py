"""The function behind each verb. It acts and returns; run.py then waits for the page."""

from collections.abc import Awaitable, Callable

from gofer.browser_tools.step import Verb
from gofer.browser_tools.steps import download, fill, keyboard, navigation, pointer, upload
from gofer.browser_tools.steps.context import Done, StepContext

VERBS: dict[Verb, Callable[[StepContext], Awaitable[Done]]] = {
    "goto": navigation.goto,
    "back": navigation.back,
    "wait": navigation.wait,
    "dialog": navigation.dialog,
    "tab": navigation.tab,
    "profile": navigation.profile,
    "click": pointer.click,
    "hover": pointer.hover,
    "drag": pointer.drag,
    "scroll": pointer.scroll,
    "press": keyboard.press,
    "fill": fill.fill,
    "upload": upload.upload,
    "download": download.download,
}

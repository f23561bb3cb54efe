"""A page, or what it asked to have printed, as a PDF."""

import base64
import contextlib
import html
import re

from playwright.async_api import Error

from gofer.browser_tools.page import file_replies
from gofer.browser_tools.steps.context import StepContext
from gofer.browser_tools.steps.targets import answers
from gofer.browser_tools.tabs.document import FrameDocument
from gofer.browser_tools.tabs.tab import SERVER_S, Tab
from gofer.errors import GoferError

_LOAD_MS = 5000
_WINDOW_S = 10
_INERT = "script-src 'none'; form-action 'none'"
_PAPER = {"printBackground": True, "preferCSSPageSize": True}


async def printed_sheets(context: StepContext) -> list[tuple[FrameDocument, file_replies.Sheet]]:
    """What the tab's frames have printed since they were last asked."""
    frames: list[tuple[FrameDocument, file_replies.Printing]] = await answers(context, "takePrinted", thorough=False)
    return [(document, answer["sheet"]) for document, answer in frames if answer["sheet"]]


def pdf_name(title: str) -> str:
    return (" ".join(re.sub(r"[\\/:*?\"<>|]", " ", title).split())[:80].removesuffix(".pdf") or "page") + ".pdf"


async def pdf_of_tab(tab: Tab) -> bytes:
    await (await tab.top()).call("readyToPrint", _LOAD_MS)
    answer = await tab.send(await tab.wire(), "Page.printToPDF", _PAPER, SERVER_S)
    return base64.b64decode(answer["data"])


async def pdf_of_sheet(context: StepContext, keeper: FrameDocument, sheet: file_replies.Sheet) -> bytes:
    """Only a whole tab can be printed. So a frame, or a page that has changed again, is copied into a spare one."""
    if sheet["showing"] and not keeper.owner:
        return await pdf_of_tab(context.tab)
    activity = context.activity
    known = len(activity.popups)
    if not (
        await keeper.call("openEmptyWindow") and await context.tab.until(lambda: activity.popups[known:], _WINDOW_S)
    ):
        raise GoferError("The page printed something, but the browser opened no window to make a PDF in.", "browser")
    spare = context.session.tabs[activity.popups.pop()]
    try:
        head = f'<meta http-equiv=content-security-policy content="{_INERT}"><base href="{html.escape(sheet["url"])}">'
        doctype, opening, rest = sheet["html"].partition("<html")
        content = {"frameId": (await spare.top()).frame_id, "html": f"{doctype}{head}{opening}{rest}"}
        await spare.send(await spare.wire(), "Page.setDocumentContent", content)
        return await pdf_of_tab(spare)
    finally:
        with contextlib.suppress(Error):
            await spare.page.close()

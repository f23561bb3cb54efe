"""`download`. Bytes go through the page's script, so the browser needs no shared disk."""

import base64
import contextlib
import mimetypes
import re
from email.message import Message
from urllib.parse import unquote, urlsplit

from gofer.browser_tools.commits.action import Action
from gofer.browser_tools.commits.request import acts_by_address
from gofer.browser_tools.page import file_replies
from gofer.browser_tools.page.constants import Match
from gofer.browser_tools.steps.context import Done, StepContext
from gofer.browser_tools.steps.pointer import press_on, revealed
from gofer.browser_tools.steps.printing import pdf_name, pdf_of_sheet, pdf_of_tab, printed_sheets
from gofer.browser_tools.steps.targets import Patience, Target, answers, locate, search
from gofer.browser_tools.tabs.document import FrameDocument, Gone
from gofer.browser_tools.tabs.settle import settle
from gofer.browser_tools.tabs.tab import SERVER_S, Tab
from gofer.errors import GoferError
from gofer.limits import FILE_BYTES, check_file_size

_PART = 1 << 20
_FETCH_S = 300
_VIEWERS = 3


async def download(context: StepContext) -> Done:
    named, activity, home = context.step.target or context.step.value, context.activity, context.tab
    if not named:
        return Done(await _open_document(context))
    target = await revealed(context, await locate(context, named, "download"))
    if await _saved_without_click(context, target):
        return Done()
    suggested, url = await target.call("keepInTab"), home.page.url
    activity.downloading = True
    try:
        await press_on(context, target)
    except Gone:
        if not context.progress.acted:
            raise
    try:
        await _await_file(context, suggested or target.name, target)
    finally:
        activity.downloading = False
    if context.tab is not home and not home.closed:
        await context.tab.page.close()
        context.session.switch(home.page)
        context.progress.tab = home
    elif home.page.url != url and not context.guard.sending and await _is_file(home):
        await home.wait(home.page.go_back(wait_until="commit"))
    return Done()


async def _saved_without_click(context: StepContext, link: Target) -> bool:
    """As "Save link as" does, which spares loading a viewer. If the address gives a page, the click follows."""
    if not link.address or context.step.commit or acts_by_address(link.address) or not await link.call("previewsFile"):
        return False
    return await _fetch(context, link.document, link.address, link.name)


async def _is_file(tab: Tab) -> bool:
    return "html" not in await (await tab.top()).call("mediaType")


async def _await_file(context: StepContext, name: str, link: Target) -> None:
    """The click gives a download, or a viewer in this tab, in a frame or in a popup."""
    activity, patience, clicked = context.activity, Patience(context, idle=3, busy=SERVER_S), 0
    home, loads = context.tab, context.tab.loads
    while True:
        with contextlib.suppress(Gone):
            await context.tab.until(
                lambda: activity.downloads or not (activity.expecting or context.tab.navigating), SERVER_S
            )
            if activity.downloads:
                return
            if activity.popups and not (popup := activity.popups.pop()).is_closed():
                context.session.switch(popup)
                context.progress.tab = context.session.tabs[popup]
            calm = await settle(context.tab, context.started, 0, link.document if context.tab is home else None)
            if calm.printed and await hold_printed(context):
                return
            moved = context.tab is not home or home.loads != loads
            if activity.downloads or (moved and await _take_shown(context, name)):
                return
            if moved and clicked < _VIEWERS and (button := await _download_button(context)):
                clicked += 1
                await press_on(context, button, deciding=False)
            elif not await patience.more():
                break
        if context.tab.closed:
            await context.follow_tab()
    # A link that a script only previews may still lead to the file itself.
    if not (link.address and link.document.alive and await _fetch(context, link.document, link.address, name)):
        status = f" The site answered with HTTP {context.tab.status}." if (context.tab.status or 0) >= 400 else ""
        raise GoferError(f"{context.quote(link.name)} was clicked but gave no file.{status}", "site")


async def hold_printed(context: StepContext) -> bool:
    """Hold what the page has asked to have printed."""
    sheets = await printed_sheets(context)
    for keeper, sheet in sheets:
        if sheet["html"]:
            await _hold_pdf(context, sheet["title"], await pdf_of_sheet(context, keeper, sheet))
        else:
            await _fetch(context, keeper, sheet["url"], sheet["title"])
        with contextlib.suppress(Gone):
            await keeper.call("endPrinting")
    return bool(sheets)


async def _hold_pdf(context: StepContext, title: str, data: bytes) -> None:
    name = pdf_name(context.host.mask(title or await context.tab.wait(context.tab.page.title())))
    check_file_size(name, len(data))
    await _hold(context, name, data, context.tab.page.url)
    context.activity.last_file = None  # The page may look different the next time.


async def _download_button(context: StepContext) -> Target | None:
    found, count = await search(context, "find", "download", "download")
    return found[0] if count == 1 and found[0].kind != "words" and not found[0].opener else None


async def _open_document(context: StepContext) -> str:
    if context.activity.downloads or await _take_shown(context, ""):
        return "ok"
    if context.activity.last_file:
        return context.activity.last_file
    if not context.tab.page.url.startswith(("http", "blob:")) and len(context.session.pages) == 1:
        raise GoferError("No document is open; give the link or button to download as the target.")
    # A viewer's own button gives the document. "Download our app" on an ordinary page does not.
    button = await _download_button(context)
    if button and (button.rank[0] == Match.NAME or re.search(r"\bpdf\b", button.name, re.IGNORECASE)):
        await press_on(context, button)
        await _await_file(context, "", button)
        return "ok"
    await _hold_pdf(context, "", await pdf_of_tab(context.tab))
    return "printed the page"


async def _take_shown(context: StepContext, name: str) -> bool:
    """Hold the file that the tab shows, itself or in a viewer."""
    frames: list[tuple[FrameDocument, file_replies.ShownFiles]] = await answers(context, "shownFiles", thorough=False)
    for document, answer in frames:
        for url in answer["urls"]:
            # A blob belongs to the document that made it, which a viewer's frame may not be allowed to ask.
            askers = [document, *([document.owner[0]] if document.owner else [])]
            for asker in askers:
                if await _fetch(context, asker, url, name):
                    return True
    return False


async def take_open_file(context: StepContext) -> None:
    """A tab that shows a PDF has nothing to read, so the file is held at once."""
    await _fetch(context, await context.tab.top(), context.tab.page.url, context.step.target or "")


async def _fetch(context: StepContext, document: FrameDocument, url: str, name: str) -> bool:
    if not context.guard.sending:
        await context.clear(Action("download", context.tab.page.url, name=name), deciding=False)
    head: file_replies.FileHead | None = await document.call("fetchFile", url, FILE_BYTES, patience=_FETCH_S)
    if not head or head["status"] >= 400 or "html" in head["type"]:
        return False
    name = _file_name(head["disposition"], url, name, head["type"].partition(";")[0].strip())
    check_file_size(name, head["size"])
    parts = [await document.call("sendPart", start, _PART) for start in range(0, head["size"], _PART)]
    await _hold(context, name, b"".join(map(base64.b64decode, parts)), url)
    return True


def _file_name(disposition: str, url: str, hint: str, media_type: str) -> str:
    header = Message()
    header["content-disposition"] = disposition
    extension = mimetypes.guess_extension(media_type) or ""
    last = unquote(urlsplit(url).path.rpartition("/")[2]) if url.startswith("http") else ""
    hinted = re.match(rf".*\S{re.escape(extension)}\b", hint, re.IGNORECASE) if extension else None
    if stated := header.get_filename():
        return stated
    if mimetypes.guess_type(last)[0] == media_type or ("." in last and media_type.endswith("octet-stream")):
        return last
    return hinted[0] if hinted else (last.partition(".")[0] or hint.lstrip("@")[:60] or "download") + extension


async def hold_downloads(context: StepContext) -> None:
    while context.activity.downloads:
        started = context.activity.downloads[0]
        try:
            data = await context.session.download_bytes(started)
        finally:
            context.activity.downloads.remove(started)
        await _hold(context, started.suggested_filename, data, started.url)


async def _hold(context: StepContext, name: str, data: bytes, url: str) -> None:
    origin = url if url.startswith("http") else context.tab.page.url
    line = await context.host.hold(context.host.mask(name), data, context.host.mask(origin)[:500])
    context.progress.files.append((name, line))
    context.activity.last_file = line

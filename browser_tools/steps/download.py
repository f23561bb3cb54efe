"""`upload` and `download`. Bytes go through the page's script, so the browser needs no shared disk."""

import base64
import contextlib
import mimetypes
import re
from email.message import Message
from typing import Any
from urllib.parse import unquote, urlsplit

from gofer.browser_tools.commits.guard import Intent
from gofer.browser_tools.commits.policy import acts_by_address
from gofer.browser_tools.commits.receipt import fresh_lines, is_bad_news
from gofer.browser_tools.host import File
from gofer.browser_tools.snapshot.read import PageContent, read_tab
from gofer.browser_tools.steps.context import StepContext
from gofer.browser_tools.steps.pointer import press_on, revealed
from gofer.browser_tools.steps.targets import Patience, Target, answers, locate, search, several
from gofer.browser_tools.tabs.document import FrameDocument, Gone
from gofer.browser_tools.tabs.settle import THOROUGH_MS, settle
from gofer.browser_tools.tabs.tab import SERVER_S, Interrupted, Tab
from gofer.errors import GoferError
from gofer.limits import FILE_BYTES, check_file_size

_PART = 1 << 20
_CHOOSER_S = 0.7
_UPLOAD_S = 300
# How long a page may go on saying that it is uploading once its requests are over.
_SHOWN_S = 15
_BEGIN_S = 2
_VIEWERS = 3


class _Refused(Exception):
    """The page did not take the file."""


async def upload(work: StepContext) -> str:
    named, target_name = (work.step.value, work.step.target) if work.step.value else (work.step.target, None)
    file = await work.host.held(work.needs(named, "the name of a held file as its value"))
    target = await revealed(work, await locate(work, target_name, "upload") if target_name else await _only_taker(work))
    document, taker = await _taker_of(work, target)
    if not _accepts(taker["accept"], file):
        raise GoferError(
            f"{work.quote(target.name)} takes only {work.quote(taker['accept'])}, not {work.quote(file.name)}.", "site"
        )

    before, was_loading = await read_tab(work.tab), await document.call("saysLoading")
    strangers = [url for url in taker["urls"] if not work.tabs.session.fence.is_named(url)]
    intent = Intent("commit" if strangers else "free", file.name, (strangers or taker["urls"])[-1], files=[file.name])
    approved = await work.commits.clear(work, intent, "upload", None)
    if not approved:
        work.commits.watch_upload(work, len(file.data))
    for start in range(0, max(len(file.data), 1), _PART):
        await document.call("receivePart", base64.b64encode(file.data[start : start + _PART]).decode(), start == 0)
    work.done, work.acted_in = "ok", document
    # The page may leave with the file at once, so it counts as taken until it is refused.
    taken_before = file.name in work.tabs.uploaded
    work.tabs.uploaded.add(file.name)
    try:
        if not await document.call("handOver", taker["id"], file.name, file.media_type):
            raise _Refused(f"{work.quote(target.name)} neither asks for a file nor takes one that is dropped on it.")
        return await _uploaded(work, document, taker["id"], file, before, was_loading)
    except _Refused as refusal:
        if not taken_before:
            await _take_back(work, file.name)
        raise GoferError(str(refusal), "site") from None


async def _take_back(work: StepContext, name: str) -> None:
    """Else a complaint that names the file would put it on the form's approval."""
    work.tabs.uploaded.discard(name)
    for document in list(work.tab.documents.values()):
        with contextlib.suppress(Gone, Interrupted):
            await document.call("takeBack", name)


async def _only_taker(work: StepContext) -> Target:
    patience = Patience(work)
    while not (found := (await search(work, "fileFields"))[0]):
        if not await patience.more():
            raise GoferError("The page has no file field; give the button or drop zone that takes files as the target.")
    if len(found) > 1:
        raise several(work, found, "places for files")
    return found[0]


async def _taker_of(work: StepContext, target: Target) -> tuple[FrameDocument, dict[str, Any]]:
    """The target's own file field, else the one that a click on it opens, else the target as a drop zone."""
    if taker := await target.call("fileFieldOf"):
        return target.document, taker
    work.tab.chooser = None
    await press_on(work, target, deciding=False)
    await work.tab.until(lambda: work.tab.chooser, _CHOOSER_S)
    if chooser := work.tab.chooser:
        frame, wire, node = chooser
        document = await work.tab.document(frame, wire)
        return document, await document.file_field(node)
    return target.document, await target.call("dropZone")


def _accepts(accept: str, file: File) -> bool:
    kinds = [kind.strip().lower() for kind in accept.split(",") if re.match(r"\s*(\.\w|[\w*]+/)", kind)]
    types = {file.media_type.lower(), mimetypes.guess_type(file.name)[0] or ""}
    fits = {"*/*", *types, *(f"{each.partition('/')[0]}/*" for each in types)}
    return not kinds or any(kind in fits or (kind[0] == "." and file.name.lower().endswith(kind)) for kind in kinds)


async def _uploaded(
    work: StepContext, document: FrameDocument, field: int, file: File, before: PageContent, was_loading: bool
) -> str:
    """A script may send the file at once. The form is of no use until that has finished."""
    tab, traffic = work.tab, work.tabs.traffic

    def writes() -> list[Any]:
        return [each for each in traffic.since(work.commits.acted_at) if each.request.method != "GET"]

    calm = await settle(tab, traffic, work.commits.acted_at, THOROUGH_MS, document)
    if calm.expecting or not await document.call("holdsFile", field):
        # The script has taken the file, and may begin only after an animation.
        await tab.until(writes, _BEGIN_S)
    for _ in range(50):
        await settle(tab, traffic, work.commits.acted_at, THOROUGH_MS, document)
        if not any(each.open for each in writes()):
            break
        if not await tab.until(lambda: not any(each.open for each in writes()), _UPLOAD_S):
            raise GoferError(f"The upload of {work.quote(file.name)} did not finish within {_UPLOAD_S} s.", "site")
    patience = Patience(work, idle=_SHOWN_S, busy=_SHOWN_S)
    while not was_loading and await document.call("saysLoading") and await patience.more(document):
        continue
    if work.commits.underway:
        return "ok"
    reading = await read_tab(tab)
    work.heard(reading.news)
    said = [each for each in reading.news if each not in before.news] + [(0, text) for _, text in work.tabs.alerts]
    said += [(0, line.prose) for line in fresh_lines(before, reading) if (line.zone, line.prose) not in said]
    refusals = list({text: None for zone, text in said if is_bad_news(zone, text.replace(file.name, ""))})
    if failed := [each for each in writes() if not each.status or each.status >= 400][-1:]:
        refusals.append(f"HTTP {failed[0].status}" if failed[0].status else "the connection broke")
    if refusals:
        raise _Refused(f"The page refused {work.quote(file.name)}: {work.listed(refusals, 3, 200)}")
    shown = any(file.name in str(line.parts) for line in reading.lines)
    if not (shown or writes() or await document.call("holdsFile", field)):
        if work.tabs.alerts or await document.call("wasEmptied", field):
            words = f": {work.listed([text for _, text in said], 3, 200)}" if said else "."
            raise _Refused(f"The page dropped {work.quote(file.name)} again{words}")
        return "handed over, but the page does not show it"
    return "ok"


async def download(work: StepContext) -> str:
    named, tabs, home = work.step.target or work.step.value, work.tabs, work.tab
    if not named:
        return await _open_document(work)
    target = await revealed(work, await locate(work, named, "download"))
    if await _saved_without_click(work, target):
        return "ok"
    suggested, url = await target.call("keepInTab"), home.page.url
    tabs.downloading = True
    try:
        await press_on(work, target)
    except Gone:
        if work.done is None:
            raise
    try:
        await _await_file(work, suggested or target.name, target)
    finally:
        tabs.downloading = False
    if work.tab is not home and not home.closed:
        await work.tab.page.close()
        tabs.session.switch(home.page)
        work.tab = home
    elif home.page.url != url and not work.commits.underway and await _is_file(home):
        await home.wait(home.page.go_back(wait_until="commit"))
    work.changes = None
    return "ok"


async def _saved_without_click(work: StepContext, link: Target) -> bool:
    """As "Save link as" does, which spares loading a viewer. If the address gives a page, the click follows."""
    if not link.address or work.step.commit or acts_by_address(link.address) or not await link.call("previewsFile"):
        return False
    return await _fetch(work, link.document, link.address, link.name)


async def _is_file(tab: Tab) -> bool:
    return "html" not in await (await tab.top()).call("mediaType")


async def _await_file(work: StepContext, name: str, link: Target) -> None:
    """The click gives a download, or a viewer in this tab, in a frame or in a popup."""
    tabs, patience, clicked = work.tabs, Patience(work, idle=3, busy=SERVER_S), 0
    home, loads = work.tab, work.tab.loads
    while True:
        with contextlib.suppress(Gone):
            await work.tab.until(lambda: tabs.downloads or not (tabs.expecting or work.tab.navigating), SERVER_S)
            if tabs.downloads:
                return
            if tabs.popups and not (popup := tabs.popups.pop()).is_closed():
                tabs.session.switch(popup)
                work.tab = tabs.of(popup)
            await settle(work.tab, tabs.traffic, work.started, 0)
            moved = work.tab is not home or home.loads != loads
            if tabs.downloads or (moved and await _take_shown(work, name)):
                return
            if moved and clicked < _VIEWERS and (button := await _download_button(work)):
                clicked += 1
                await press_on(work, button, deciding=False)
            elif not await patience.more():
                break
        if work.tab.closed:
            work.tab = await tabs.current()
    # A link that a script only previews may still lead to the file itself.
    if not (link.address and link.document.alive and await _fetch(work, link.document, link.address, name)):
        status = f" The site answered with HTTP {work.tab.status}." if (work.tab.status or 0) >= 400 else ""
        raise GoferError(f"{work.quote(link.name)} was clicked but gave no file.{status}", "site")


async def _download_button(work: StepContext) -> Target | None:
    found, count = await search(work, "find", "download", "download")
    return found[0] if count == 1 and found[0].kind != "words" and not found[0].opener else None


async def _open_document(work: StepContext) -> str:
    if work.tabs.downloads or await _take_shown(work, ""):
        return "ok"
    if work.tabs.last_file:
        return work.tabs.last_file
    if button := await _download_button(work):
        await press_on(work, button)
        await _await_file(work, "", button)
        return "ok"
    top = await work.tab.top()
    if not await _fetch(work, top, work.tab.page.url, await work.tab.wait(work.tab.page.title()), pages_too=True):
        raise GoferError("No document is open; give the link or button to download as the target.")
    return "ok"


async def _take_shown(work: StepContext, name: str) -> bool:
    """Hold the file that the tab shows, itself or in a viewer."""
    for document, answer in await answers(work, "shownFiles", thorough=False):
        for url in answer["urls"]:
            # A blob belongs to the document that made it, which a viewer's frame may not be allowed to ask.
            askers = [document, *([document.owner[0]] if document.owner else [])]
            for asker in askers:
                if await _fetch(work, asker, url, name):
                    return True
    return False


async def take_open_file(work: StepContext) -> None:
    """A tab that shows a PDF has nothing to read, so the file is held at once."""
    await _fetch(work, await work.tab.top(), work.tab.page.url, work.step.target or "")


async def _fetch(work: StepContext, document: FrameDocument, url: str, name: str, pages_too: bool = False) -> bool:
    head = await document.call("fetchFile", url, FILE_BYTES, patience=_UPLOAD_S)
    if not head or head["status"] >= 400 or ("html" in head["type"] and not pages_too):
        return False
    name = _file_name(head["disposition"], url, name, head["type"].partition(";")[0].strip())
    check_file_size(name, head["size"])
    parts = [await document.call("sendPart", start, _PART) for start in range(0, head["size"], _PART)]
    await _hold(work, name, b"".join(map(base64.b64decode, parts)), url)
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


async def hold_downloads(work: StepContext) -> None:
    while work.tabs.downloads:
        started = work.tabs.downloads[0]
        try:
            data = await work.tabs.session.download_bytes(started)
        finally:
            work.tabs.downloads.remove(started)
        await _hold(work, started.suggested_filename, data, started.url)


async def _hold(work: StepContext, name: str, data: bytes, url: str) -> None:
    origin = url if url.startswith("http") else work.tab.page.url
    line = await work.host.hold(work.host.mask(name), data, work.host.mask(origin)[:500])
    work.files.append((name, line))
    work.tabs.last_file = line

"""`upload`. The browser needs no shared disk."""

import contextlib
import mimetypes
import re
from typing import Any

from gofer.browser_tools.chromium.uploads import PART, encoded_parts
from gofer.browser_tools.commits.action import Action
from gofer.browser_tools.commits.receipt import fresh_lines, is_bad_news
from gofer.browser_tools.commits.words import is_paying_or_sending
from gofer.browser_tools.host import File
from gofer.browser_tools.page import file_replies, replies
from gofer.browser_tools.snapshot.read import PageContent, read_tab
from gofer.browser_tools.steps.context import Done, StepContext
from gofer.browser_tools.steps.pointer import press_on, revealed
from gofer.browser_tools.steps.targets import Patience, Target, locate, search, several
from gofer.browser_tools.tabs.document import FrameDocument, Gone
from gofer.browser_tools.tabs.settle import THOROUGH_MS, settle
from gofer.browser_tools.tabs.tab import Interrupted
from gofer.errors import GoferError

_CHOOSER_S = 0.7
_UPLOAD_S = 300
# How long a page may go on saying that it is uploading once its requests are over.
_SHOWN_S = 15
_BEGIN_S = 2
_NOT_SHOWN = "handed over, but the page does not show its name"


class _Refused(Exception):
    """The page did not take the file."""


async def upload(context: StepContext) -> Done:
    named, target_name = (
        (context.step.value, context.step.target) if context.step.value else (context.step.target, None)
    )
    file = await context.host.held(context.needs(named, "the name of a held file as its value"))
    target = await revealed(
        context, await locate(context, target_name, "upload") if target_name else await _only_taker(context)
    )
    document, taker = await _taker_of(context, target)
    if outcome := await _give(context, target, document, taker, file, asked=context.tab.chooser is not None):
        return Done(outcome)
    # Some pages listen to a hidden field only after their own button has opened it.
    opener: replies.Target | None = await document.call("fileOpener", taker["id"])
    if opener and not is_paying_or_sending(opener["name"], on_a_button=True):
        chooser = await _chooser_of(context, Target(document, **opener))
        if chooser and (outcome := await _give(context, target, *chooser, file, asked=True)):
            return Done(outcome)
    raise GoferError(
        f"The page showed no sign of taking {context.quote(file.name)}; give its button for files as the target.",
        "site",
    )


async def _give(
    context: StepContext, target: Target, document: FrameDocument, taker: dict[str, Any], file: File, asked: bool
) -> str | None:
    """None if the page took no notice. With `asked`, it has just asked for a file, so it need not show it."""
    if not _accepts(taker["accept"], file):
        kinds, name = context.quote(taker["accept"]), context.quote(file.name)
        raise GoferError(f"{context.quote(target.name)} takes only {kinds}, not {name}.", "site")

    before, was_loading = await read_tab(context.tab), await document.call("saysLoading")
    page, errand = taker["urls"][0], context.guard.screen.errand
    url = next((each for each in reversed(taker["urls"]) if not errand.covers(each)), page)
    await context.clear(Action("upload", page, url, name=file.name, files=[file.name], file_size=len(file.data)))
    await _bring(context, document, file)
    context.progress.act(document)
    # The page may leave with the file at once, so it counts as taken until it is refused.
    taken_before = file.name in context.activity.uploaded
    context.activity.uploaded.add(file.name)
    try:
        if not await document.call("handOver", taker["id"], file.name, file.media_type):
            raise _Refused(f"{context.quote(target.name)} neither asks for a file nor takes one that is dropped on it.")
        outcome = await _uploaded(context, document, taker["id"], file, before, was_loading)
        if not (outcome or asked or taken_before):
            await _take_back(context, file.name)
        return outcome or (_NOT_SHOWN if asked else None)
    except _Refused as refusal:
        if not taken_before:
            await _take_back(context, file.name)
        raise GoferError(str(refusal), "site") from None


async def _bring(context: StepContext, document: FrameDocument, file: File) -> None:
    if len(file.data) > PART:
        async for path in context.tab.instance.uploads.paths(context.tab.page, file.name, file.data):
            if await document.pick_file(path, len(file.data)):
                return
    for number, part in enumerate(encoded_parts(file.data)):
        await document.call("receivePart", part, number == 0)


async def _take_back(context: StepContext, name: str) -> None:
    """Else a complaint that names the file would put it on the form's approval."""
    context.activity.uploaded.discard(name)
    for document in list(context.tab.documents.values()):
        with contextlib.suppress(Gone, Interrupted):
            await document.call("takeBack", name)


async def _only_taker(context: StepContext) -> Target:
    patience = Patience(context)
    while not (found := (await search(context, "fileFields"))[0]):
        if not await patience.more():
            raise GoferError("The page has no file field; give the button or drop zone that takes files as the target.")
    if len(found) > 1:
        raise several(context, found, "places for files")
    return found[0]


async def _taker_of(context: StepContext, target: Target) -> tuple[FrameDocument, dict[str, Any]]:
    """The target's own file field, else the one that a click on it opens, else the target as a drop zone."""
    context.tab.chooser = None
    if taker := await target.call("fileFieldOf"):
        return target.document, taker
    return await _chooser_of(context, target) or (target.document, await target.call("dropZone"))


async def _chooser_of(context: StepContext, button: Target) -> tuple[FrameDocument, dict[str, Any]] | None:
    """The file field that a click on `button` opens."""
    context.tab.chooser = None
    await press_on(context, button, deciding=False)
    if not await context.tab.until(lambda: context.tab.chooser, _CHOOSER_S) or not context.tab.chooser:
        return None
    frame, wire, node = context.tab.chooser
    document = await context.tab.document(frame, wire)
    return document, await document.file_field(node)


def _accepts(accept: str, file: File) -> bool:
    kinds = [kind.strip().lower() for kind in accept.split(",") if re.match(r"\s*(\.\w|[\w*]+/)", kind)]
    types = {file.media_type.lower(), mimetypes.guess_type(file.name)[0] or ""}
    fits = {"*/*", *types, *(f"{each.partition('/')[0]}/*" for each in types)}
    return not kinds or any(kind in fits or (kind[0] == "." and file.name.lower().endswith(kind)) for kind in kinds)


async def _uploaded(
    context: StepContext, document: FrameDocument, field: int, file: File, before: PageContent, was_loading: bool
) -> str | None:
    """A script may send the file at once. The form is of no use until that has finished."""
    tab, requests = context.tab, context.activity.requests

    def writes() -> list[Any]:
        return [each for each in requests.since(context.guard.acted_at) if each.request.method != "GET"]

    calm = await settle(tab, context.guard.acted_at, THOROUGH_MS, document)
    if calm.expecting or not (await document.call("fileTaken", field))["held"]:
        # The script has taken the file, and may begin only after an animation.
        await tab.until(writes, _BEGIN_S)
    for _ in range(50):
        await settle(tab, context.guard.acted_at, THOROUGH_MS, document)
        if not any(each.open for each in writes()):
            break
        if not await tab.until(lambda: not any(each.open for each in writes()), _UPLOAD_S):
            raise GoferError(f"The upload of {context.quote(file.name)} did not finish within {_UPLOAD_S} s.", "site")
    patience = Patience(context, idle=_SHOWN_S, busy=_SHOWN_S)
    while not was_loading and await document.call("saysLoading") and await patience.more(document):
        continue
    if context.guard.sending:
        return "ok"
    reading = await read_tab(tab)
    context.activity.add_notices(reading.news)
    said = [each for each in reading.news if each not in before.news] + [
        (0, text) for _, text in context.activity.alerts
    ]
    said += [(0, line.prose) for line in fresh_lines(before, reading) if (line.zone, line.prose) not in said]
    refusals = list({text: None for zone, text in said if is_bad_news(zone, text.replace(file.name, ""))})
    if failed := [each for each in writes() if not each.status or each.status >= 400][-1:]:
        refusals.append(f"HTTP {failed[0].status}" if failed[0].status else "the connection broke")
    if refusals:
        raise _Refused(f"The page refused {context.quote(file.name)}: {context.listed(refusals, 3, 200)}")
    taken: file_replies.FileTaken = await document.call("fileTaken", field)
    shown = any(file.name in line.prose for line in reading.lines) or any(
        file.name in f"{each['name']} {each.get('value')}"
        for line in reading.lines
        for each in line.controls
        if each["kind"] != "file"
    )
    if taken["plain"] or writes() or (shown and taken["reacted"]):
        return "ok"
    if not taken["held"] and (context.activity.alerts or taken["emptied"]):
        words = f": {context.listed([text for _, text in said], 3, 200)}" if said else "."
        raise _Refused(f"The page dropped {context.quote(file.name)} again{words}")
    return _NOT_SHOWN if taken["reacted"] or requests.since(context.guard.acted_at) else None

"""A tab as steps need it: its documents, what it is loading, its dialogs, and a bound on every wait for it."""

import asyncio
import contextlib
import inspect
import time
from collections.abc import Awaitable, Callable
from typing import Any, TypeVar

from playwright.async_api import CDPSession, Dialog, Error, Frame, Page, WebSocket

from gofer.browser_tools.chromium.instance import Instance
from gofer.browser_tools.chromium.profile import Profile
from gofer.browser_tools.tabs.activity import Activity
from gofer.browser_tools.tabs.challenges import Challenges
from gofer.browser_tools.tabs.document import HUNG_S, FrameDocument, Gone, gone_on_error, sent_ahead
from gofer.errors import GoferError

T = TypeVar("T")

SERVER_S = 60
CLOSE_S = 2
# A navigation that was asked for and has not begun by then never will, as for a mailto: link.
_BEGIN_S = 0.5
_PAUSED = [{"resourceType": "Document"}, {"resourceType": "Document", "requestStage": "Response"}]
# HTTP has no status for a challenge. Cloudflare and AWS each mark theirs with a header.
_CHALLENGE_HEADERS = {"cf-mitigated", "x-amzn-waf-action"}
# Else the next page would open its menus and tips where the pointer last clicked. At the top, it would seem to leave.
_POINTER_AWAY = {"type": "mouseMoved", "x": 10_000, "y": 10_000}
_TURNING_AWAY = (403, 429, 451, 503)


class Interrupted(Exception):
    """The page has stopped for an answer to a dialog of its own."""


class Hung(Exception):
    """The page's script does not give way."""


class Tab:
    def __init__(
        self, page: Page, instance: Instance, profile: Profile, activity: Activity, is_spare: bool = False
    ) -> None:
        self.page, self.instance, self.profile, self.activity = page, instance, profile, activity
        self.url = page.url
        """The last address that loaded, which an error page does not replace."""
        self.documents: dict[str, FrameDocument] = {}
        self.question: Dialog | None = None
        """An open confirm() or prompt()."""
        self.is_spare = is_spare
        """It only loads a page once more, out of the user's sight."""
        self.sockets: set[WebSocket] = set()
        self.frames: dict[str, float] = {}
        """When each frame's document came."""
        self.context_id: str | None = None
        self.status: int | None = None
        self.answers_form = False
        self.is_challenge = False
        """Its document is a test of whether a person is there."""
        self.challenges = Challenges()
        self.title = ""
        self.asked_for = page.url
        """The address that was last requested, which an error page does not show."""
        self.commit_urls: set[str] = set()
        """Addresses whose loading was itself a commit, without their fragments."""
        self.returning_to: str | None = None
        """While `back` runs. A form's answer then comes from the cache or not at all, so its POST need not be held."""
        self.from_cache: str | None = None
        self.may_open: Callable[[str], bool] = lambda _: True
        """Asked before the whole tab goes to an address, at each redirect too."""
        self.loads = 0
        self.crashed = False
        self.chooser: tuple[str, CDPSession, int] | None = None
        """The frame, wire and node of the file field that last asked for a file."""
        self.dragging_from: tuple[float, float] | None = None
        self._main: asyncio.Task[tuple[CDPSession, str]] | None = None
        self._wires: dict[Frame, tuple[CDPSession, str]] = {}
        self._asked: dict[str, float] = {}
        self._fetching: set[str] = set()
        self._main_id = ""
        self._commands = 0

    @property
    def closed(self) -> bool:
        return self.crashed or self.page.is_closed() or not self.instance.alive

    @property
    def navigating(self) -> bool:
        return self._main_id in self._fetching or any(time.monotonic() < end for end in self._asked.values())

    @property
    def happenings(self) -> int:
        """Grows with each command to the page, and with each event in the thread's tabs."""
        return self._commands + self.activity.events

    @property
    def is_turned_away(self) -> bool:
        return self.is_challenge or self.status in _TURNING_AWAY

    @property
    def has_workers(self) -> bool:
        """Such a page may keep its data itself, and send a change later or through another of its tabs."""
        return bool(self.page.workers) or self.instance.interceptor.has_shared_worker(self.page.url)

    def loaded_since(self, frame_id: str, moment: float) -> bool:
        """Whether that frame, or the whole tab, has got a new document."""
        return max(self.frames.get(frame_id, 0), self.frames.get(self._main_id, 0)) > moment

    async def wait(self, work: Awaitable[T], patience: float = HUNG_S) -> T:
        """Everything that needs the page's answer goes through here, so that nothing waits for ever."""
        activity = self.activity
        self._commands += 1
        task = asyncio.ensure_future(_unless_paused(activity, work))
        started = heard = activity.clock()
        try:
            while not task.done():
                self.check()
                # The browser keeps questions to a page back while that page's successor is being fetched.
                fetching = bool(self._fetching)
                either: list[asyncio.Future[Any]] = [task, activity.next_event]
                await asyncio.wait(either, timeout=0.5, return_when=asyncio.FIRST_COMPLETED)
                await activity.resumed()
                now = activity.clock()
                heard = now if fetching and patience >= HUNG_S else heard
                if not task.done() and now - heard > patience:
                    raise Hung
                if not task.done() and now - started > max(SERVER_S, patience):
                    await self.stop_loading()
            return task.result()
        finally:
            if not task.cancel() and not task.cancelled():
                task.exception()
            if inspect.iscoroutine(work) and inspect.getcoroutinestate(work) == inspect.CORO_CREATED:
                work.close()

    async def until(self, happened: Callable[[], object], seconds: float) -> bool:
        end = self.activity.clock() + seconds
        while not happened():
            self.check()
            if (left := end - self.activity.clock()) <= 0:
                return False
            await asyncio.wait([self.activity.next_event], timeout=min(left, 0.1))
            await self.activity.resumed()
        return True

    def check(self) -> None:
        if self.closed:
            raise Gone
        if self.question:
            raise Interrupted

    async def send(
        self, wire: CDPSession, method: str, arguments: dict[str, Any], patience: float = HUNG_S
    ) -> dict[str, Any]:
        with gone_on_error():
            return await self.wait(wire.send(method, arguments), patience)

    async def wire(self) -> CDPSession:
        self._main = self._main or asyncio.create_task(self._attach(self.page))
        with gone_on_error():
            wire, self._main_id = (
                self._main.result() if self._main.done() else await self.wait(asyncio.shield(self._main))
            )
        return wire

    async def stop_loading(self) -> None:
        self._fetching.clear()
        if self._main and self._main.done():
            self.activity.later(self._main.result()[0].send("Page.stopLoading"))
        raise GoferError(f"The site did not answer within {SERVER_S} s.", "site")

    async def top(self) -> FrameDocument:
        wire = await self.wire()
        return await self.document(self._main_id, wire)

    async def document(self, frame_id: str, near: CDPSession) -> FrameDocument:
        """`near` is the wire of the frame's parent. A frame in another process has a wire of its own."""
        if frame_id not in self.documents:
            try:
                entered = await FrameDocument.enter(self, near, frame_id)
            except Gone:
                if frame_id == self._main_id:
                    raise
                entered = await FrameDocument.enter(self, await self._wire_of(frame_id), frame_id)
            if self.activity.uploaded:
                await entered.call("noteHandedOver", list(self.activity.uploaded))
            self.documents.setdefault(frame_id, entered)
        return self.documents[frame_id]

    async def wire_frame(self, frame: Frame) -> None:
        if frame.parent_frame and frame not in self._wires:
            with contextlib.suppress(Error):  # It shares its parent's process.
                self._wires[frame] = await self.wait(self._attach(frame))

    async def _wire_of(self, frame_id: str) -> CDPSession:
        self._wires = {frame: wired for frame, wired in self._wires.items() if not frame.is_detached()}
        for frame in self.page.frames:
            await self.wire_frame(frame)
            if frame in self._wires and self._wires[frame][1] == frame_id:
                return self._wires[frame][0]
        raise Gone

    async def _attach(self, target: Page | Frame) -> tuple[CDPSession, str]:
        wire = await self.page.context.new_cdp_session(target)
        wire.on("Fetch.requestPaused", lambda event: self._paused(wire, event))
        wire.on("Fetch.authRequired", lambda event: self._challenged(wire, event))
        wire.on("Page.frameRequestedNavigation", self._navigation_asked)
        wire.on("Page.frameNavigated", lambda event: self._replaced(event["frame"]["id"]))
        wire.on("Page.frameDetached", self._detached)
        wire.on("Page.frameAttached", self._attached)
        wire.on("Page.frameStoppedLoading", lambda event: self._arrived(event["frameId"]))
        wire.on("Page.navigatedWithinDocument", self._moved_within)
        wire.on("Page.windowOpen", lambda _: self.activity.expect_popup())
        wire.on("Page.fileChooserOpened", lambda event: self._chooser_opened(wire, event))
        if isinstance(target, Frame):
            wire.on("close", lambda _: self._unwired(target))
        # These are answered by the page's process, which may be stuck. Later commands queue behind them anyway.
        self.activity.later(wire.send("Page.enable"))
        self.activity.later(wire.send("Page.addScriptToEvaluateOnNewDocument", sent_ahead()))
        self.activity.later(wire.send("Page.setInterceptFileChooserDialog", {"enabled": True}))
        answers = await asyncio.gather(
            wire.send("Target.getTargetInfo"),
            wire.send("Fetch.enable", {"patterns": _PAUSED, "handleAuthRequests": True}),
        )
        info = answers[0]["targetInfo"]
        self.context_id = info.get("browserContextId")
        self.frames.setdefault(info["targetId"], 0)
        return wire, info["targetId"]

    def _challenged(self, wire: CDPSession, event: dict[str, Any]) -> None:
        self.activity.later(wire.send("Fetch.continueWithAuth", self.challenges.answer(event)))

    def _attached(self, event: dict[str, Any]) -> None:
        self.frames.setdefault(event["frameId"], 0)

    def _detached(self, event: dict[str, Any]) -> None:
        # A frame that only moves to another process lives on.
        if event.get("reason") != "swap":
            self.frames.pop(event["frameId"], None)
        self._replaced(event["frameId"])

    def _moved_within(self, event: dict[str, Any]) -> None:
        self._asked.pop(event["frameId"], None)

    def _unwired(self, frame: Frame) -> None:
        self._wires.pop(frame, None)

    def _paused(self, wire: CDPSession, event: dict[str, Any]) -> None:
        if "responseStatusCode" in event or "responseErrorReason" in event:
            self._answered(wire, event)
            return
        sent, frame_id = event["request"], event["frameId"]
        if frame_id == self._main_id and not self.may_open(sent["url"]):
            self.activity.later(
                wire.send("Fetch.failRequest", {"requestId": event["requestId"], "errorReason": "Aborted"})
            )
            self._arrived(frame_id)
            return
        self._asked.pop(frame_id, None)
        self._fetching.add(frame_id)
        self.frames.setdefault(frame_id, 0)
        if frame_id == self._main_id:
            self.asked_for = sent["url"]
            self.from_cache = sent["url"] if sent["method"] == "POST" and sent["url"] == self.returning_to else None
            self.returning_to = None
        self.activity.later(wire.send("Fetch.continueRequest", {"requestId": event["requestId"]}))
        self.activity.notify()

    def _answered(self, wire: CDPSession, event: dict[str, Any]) -> None:
        status, headers = event.get("responseStatusCode", 0), event.get("responseHeaders", [])
        named = {header["name"].lower(): header["value"] for header in headers}
        change: dict[str, Any] = {}
        # The browser's viewer keeps a file to itself, and one that answers a POST cannot be asked for again.
        kind = named.get("content-type", "text/html")
        wanted = (
            "html" not in kind if self.activity.downloading else "pdf" in kind and event["request"]["method"] == "POST"
        )
        if wanted and status == 200:
            name = named.get("content-disposition", "").partition(";")[2]
            others = [header for header in headers if header["name"].lower() != "content-disposition"]
            attachment = {"name": "Content-Disposition", "value": f"attachment;{name}"}
            change = {"responseCode": status, "responseHeaders": [*others, attachment]}
        self.activity.later(wire.send("Fetch.continueResponse", {"requestId": event["requestId"]} | change))
        if not (300 <= status < 400 and "location" in named):
            self._fetching.discard(event["frameId"])
            self._asked[event["frameId"]] = time.monotonic() + _BEGIN_S
            if change or named.get("content-disposition", "").lower().startswith("attachment"):
                self.activity.expect_download()
            else:
                if event["frameId"] == self._main_id:
                    self.status, self.is_challenge = status or None, not _CHALLENGE_HEADERS.isdisjoint(named)
                    self.answers_form = event["request"]["method"] != "GET"
                    self.activity.later(wire.send("Input.dispatchMouseEvent", _POINTER_AWAY))
                if status not in (0, 204):
                    self.frames[event["frameId"]] = time.monotonic()
        self.activity.notify()

    def _navigation_asked(self, event: dict[str, Any]) -> None:
        self.returning_to = None
        if event["disposition"] == "currentTab":
            self._asked[event["frameId"]] = time.monotonic() + _BEGIN_S
        elif event["disposition"] != "download":
            self.activity.expect_popup()

    def _replaced(self, frame_id: str) -> None:
        self.documents.pop(frame_id, None)
        if frame_id == self._main_id:
            self.sockets.clear()
        self.loads += 1
        self._arrived(frame_id)

    def _arrived(self, frame_id: str) -> None:
        self._asked.pop(frame_id, None)
        self._fetching.discard(frame_id)
        self.activity.notify()

    def _chooser_opened(self, wire: CDPSession, event: dict[str, Any]) -> None:
        if "backendNodeId" in event:
            self.chooser = (event["frameId"], wire, event["backendNodeId"])
            self.activity.notify()


async def _unless_paused(activity: Activity, work: Awaitable[T]) -> T:
    await activity.resumed()
    return await work


async def close_page(page: Page) -> bool:
    """False if the browser did not do it in time."""
    try:
        with contextlib.suppress(Error):
            await asyncio.wait_for(page.close(), CLOSE_S)
    except TimeoutError:
        return False
    return True

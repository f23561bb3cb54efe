"""Why a page, a popup or a socket of one thread's tabs did not load."""

from collections.abc import Callable

from playwright.async_api import Page, Request, WebSocket

from gofer.browser_tools.chromium.supervisor import Supervisor
from gofer.browser_tools.network.fence import Blocked
from gofer.errors import GoferError
from gofer.urls import Endpoint, endpoint_of


class LoadFailures:
    def __init__(self, supervisor: Supervisor, note: Callable[[str], None]) -> None:
        self._supervisor, self._note = supervisor, note
        self._redirected: dict[Endpoint | None, GoferError | None] = {}

    def of(self, url: str) -> GoferError | None:
        """Why the last attempt to reach the host of `url`, or the host that it redirected to, failed."""
        endpoint = endpoint_of(url)
        return self._supervisor.failures.get(endpoint) or self._redirected.get(endpoint) if endpoint else None

    def request_failed(self, request: Request) -> None:
        endpoint = endpoint_of(request.url)
        failure = self._supervisor.failures.get(endpoint) if endpoint else None
        whole_page = request.is_navigation_request() and not request.frame.parent_frame
        # A picture or advert that is down is not worth the model's attention.
        if failure and (whole_page or isinstance(failure, Blocked)):
            self._note(str(failure))
        if whole_page:
            while request.redirected_from:
                request = request.redirected_from
            self._redirected = {endpoint_of(request.url): failure}

    async def popup_failed(self, popup: Page) -> None:
        """A popup's first request fails before anybody can listen to the popup."""
        cdp = await popup.context.new_cdp_session(popup)
        frame = (await cdp.send("Page.getFrameTree"))["frameTree"]["frame"]
        if failure := self.of(frame.get("unreachableUrl", "")):
            self._note(str(failure))
        await cdp.detach()

    async def socket_failed(self, socket: WebSocket) -> None:
        if refusal := await self._supervisor.fence.refusal(socket.url):
            self._note(refusal)

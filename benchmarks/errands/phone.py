"""The user's part of an errand, played in the app in a browser the size of a phone."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from types import SimpleNamespace

from playwright.sync_api import sync_playwright

from benchmarks.errands.errand import Json
from benchmarks.errands.server import Server
from tests.web_client.phone import PHONE, Phone, launch_options


class Hands:
    """Playwright gets a thread of its own, since the caller's may be running another."""

    def __init__(self, worker: ThreadPoolExecutor, phone: Phone) -> None:
        self._worker, self._phone = worker, phone

    def say(self, text: str) -> None:
        self._worker.submit(self._phone.say, text).result()

    def decide(self, approval: Json, approve: bool) -> None:
        def tap() -> None:
            # The card before it may still be showing.
            card = self._phone.page.locator(".asking", has_text=approval["action"].partition(' in "')[0])
            card.locator(".pair button").nth(1 if approve else 0).tap()

        self._worker.submit(tap).result()


@contextmanager
def on_phone(server: Server, thread: str) -> Iterator[Hands]:
    def paired() -> Phone:
        link = server.api.post("/api/invitations").json()["link"]
        context = playwright.chromium.launch(**launch_options()).new_context(**PHONE)
        phone = Phone(context, SimpleNamespace(port=server.api.base_url.port, pair_link=lambda: link)).pair()
        phone.go(f"t/{thread}")
        phone.page.reload()
        return phone

    with ThreadPoolExecutor(1) as worker:
        playwright = worker.submit(sync_playwright().start).result()
        try:
            yield Hands(worker, worker.submit(paired).result())
        finally:
            worker.submit(playwright.stop).result()

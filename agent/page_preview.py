"""Looking at one page outside any thread: with the saved logins and the network rules, storing nothing."""

from collections.abc import Mapping, Sequence
from contextlib import AsyncExitStack

from gofer.agent.browser_setup import browser_for
from gofer.agent.secret_host import stored_login
from gofer.agent.settings import Settings
from gofer.agent.storage.home import Home, open_home
from gofer.agent.storage.logins import StoredLogins
from gofer.browser_tools.driver import Driver
from gofer.browser_tools.host import Commit, Errand, File, Picture, SiteReply, StepOutcome, StoredCard
from gofer.browser_tools.network.fence import hosts_in
from gofer.browser_tools.step import Step
from gofer.errors import GoferError


async def snapshot_of(settings: Settings, url: str, whole: bool, own_ports: Sequence[int]) -> str:
    async with open_home(settings.home) as home, AsyncExitStack() as stack:
        browser = browser_for(settings, home, _ReadOnlyLogins(home))
        browser.fence.own_ports.update(own_ports)
        browser.fence.named = hosts_in(url)
        stack.push_async_callback(browser.close)
        session = browser.session("snapshot")
        driver, host = Driver(session), _ReadOnlyHost(home)
        batch = await driver.act([Step(do="goto", value=url)], host)
        # An error page from the site is still a page.
        if not batch.ok and not (session.url or "").startswith("http"):
            raise GoferError(host.failure or batch.report, batch.cause or "site")
        return host.mask((await driver.look(host, whole=whole)).text)


class _ReadOnlyLogins(StoredLogins):
    async def save(self, profile: str, state: str) -> None:
        """A running server may have newer ones."""


class _ReadOnlyHost:
    def __init__(self, home: Home) -> None:
        self._home = home
        self.failure = ""

    def mask(self, text: str) -> str:
        return self._home.vault.mask_all(text)

    async def stepped(self, outcome: StepOutcome) -> None:
        self.failure = "" if outcome.ok else outcome.text

    async def hold(self, name: str, data: bytes, origin: str) -> str:
        raise GoferError(f"That address gives the file {name}, not a page.")

    async def held(self, name: str) -> File:
        raise GoferError("A snapshot holds no files.")

    async def reveal(self, value: str, origin: str) -> str:
        return value

    async def errand(self) -> Errand:
        return Errand(exempt=True)

    async def belongs(self, url: str) -> bool:
        return False

    async def was_mailed(self, url: str) -> bool:
        return False

    async def is_users_own(self, value: str) -> bool:
        return False

    async def stakes(self, commit: Commit, like: str, endpoints: Mapping[str, str]) -> None: ...

    async def outcome(self, commit: Commit, lines: Sequence[str]) -> None: ...

    async def approve(self, commit: Commit, picture: Picture) -> None:
        raise GoferError("A snapshot sends nothing.")

    async def typed_password(self, value: str, origin: str) -> None: ...

    async def typed_card_detail(self, value: str, origin: str) -> None: ...

    async def unsent_password(self, name: str, origin: str) -> None: ...

    async def keep_unsent_password(self, name: str, origin: str, password: str) -> str:
        raise GoferError("A snapshot types nothing.")

    async def payment_card(self, name: str) -> StoredCard:
        raise GoferError("A snapshot types nothing.")

    async def http_login(self, origin: str, refused: Sequence[tuple[str, str]]) -> tuple[str, str] | None:
        return await stored_login(self._home.vault, origin, refused)

    async def sending(self, commit: Commit) -> None: ...

    async def sent(self, commit: Commit, reply: SiteReply) -> None: ...

"""One mailbox in use: its connection, its index, and the job that fills the index."""

import asyncio
import logging

from gofer.agent.mail import oauth
from gofer.agent.mail.accounts import Account, Accounts, SmtpAddress
from gofer.agent.mail.connection import Declined, ImapConnection
from gofer.agent.mail.fetching import section_of
from gofer.agent.mail.index import Index
from gofer.agent.mail.smtp import Login
from gofer.agent.storage.home import Home
from gofer.errors import GoferError
from gofer.limits import check_file_size

log = logging.getLogger(__name__)


class Mailbox:
    def __init__(self, home: Home, account: Account) -> None:
        self.account, self._home = account, home
        self.connection = ImapConnection(account.address, self._secret, account.oauth)
        self.index = Index(home, account, self.connection)
        self.problem: str | None = None
        """Why it last failed, until it next works."""
        self._filling: asyncio.Task[None] | None = None

    @property
    def filling(self) -> bool:
        return bool(self._filling and not self._filling.done())

    async def catch_up(self, seconds: float) -> None:
        """Learns what changed on the server, and gives the index `seconds` to follow. It then goes on alone."""
        try:
            await self.index.look()
        except GoferError as error:
            self.problem = str(error)
            raise
        self.problem = None
        # A job that was about to end may have missed this look, so it is waited for and followed by another.
        deadline = asyncio.get_running_loop().time() + seconds
        if self.filling:
            await self.wait(seconds)
        if not self.filling:
            self._filling = asyncio.create_task(self._fill())
        await self.wait(max(deadline - asyncio.get_running_loop().time(), 0))

    async def wait(self, seconds: float) -> None:
        if self._filling:
            await asyncio.wait([self._filling], timeout=seconds)

    async def download(self, ref: str) -> tuple[bytes, str] | None:
        """The whole mail and its folder, if it is where the index says."""
        places = await self._home.database.rows("SELECT folder, uid FROM mails WHERE ref = ?", [ref])
        folders = {folder.id: folder for folder in await self.index.folders()}
        for folder, uid in ((folders[folder], uid) for folder, uid in places if folder in folders):
            try:
                if size := (await self.connection.fetch(folder, [uid], ["RFC822.SIZE"])).get(uid):
                    check_file_size("That mail", size.get(b"RFC822.SIZE") or 0)
                    fetched = await self.connection.fetch(folder, [uid], ["BODY.PEEK[]"])
                    if data := section_of(fetched.get(uid, {}), "]"):
                        return data, folder.name
            except Declined:
                continue
        return None

    def login(self, address: SmtpAddress) -> Login:
        return Login(address, self.account.address.certificate, self._secret, self.account.oauth)

    async def close(self) -> None:
        if self._filling:
            self._filling.cancel()
            await asyncio.wait([self._filling])
        await self.connection.close()

    async def _fill(self) -> None:
        try:
            await self.index.fill()
        except GoferError as error:
            self.problem = str(error)
        except Exception:
            log.exception("Indexing the mailbox %s failed", self.account.name)
            self.problem = "Indexing it failed; Gofer's log has the cause."

    async def _secret(self, renew: bool) -> str:
        accounts = Accounts(self._home)
        credential = await accounts.credential(self.account)
        if isinstance(credential, str):
            return credential
        if renew or not credential.fresh:
            credential = await oauth.refreshed(credential)
            await accounts.renew(self.account, credential)
        return credential.access_token

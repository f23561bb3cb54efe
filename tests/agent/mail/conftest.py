import re

import pytest

from gofer.agent.documents import Documents, file_tools
from gofer.agent.mail import Mailboxes, index, mail_tools, results, search, signin
from gofer.agent.mail.accounts import parse_address
from tests.agent.mail.relay import relay_to
from tests.support.dovecot import dovecot
from tests.support.samples import Caller


class Reader(Caller):
    def __init__(self, home, mailboxes, **context):
        self.mailboxes, self.printed = mailboxes, []
        super().__init__(home, mail_tools(mailboxes, self._print) + file_tools(Documents(home)), **context)

    async def _print(self, html):
        self.printed.append(html)
        return b"%PDF-printed"

    async def add(self, user, name="home", url=None):
        await self.mailboxes.accounts.add(name, parse_address(url or user.url), user.password)

    async def search(self, query, **more):
        return await self.call("mail_search", query=query, **more)

    async def ids(self, query, **more):
        return re.findall(r"^\[(\w+)\]", await self.search(query, **more), re.MULTILINE)

    async def subjects(self, query, **more):
        """Of the mails that match in full."""
        lines = [line.split(" | ") for line in (await self.search(query, **more)).splitlines() if line[0] == "["]
        return [fields[2] for fields in lines if not fields[1].startswith("lacks")]

    async def read(self, query, **more):
        [found] = await self.ids(query)
        return await self.call("mail_read", id=found, **more)


@pytest.fixture(scope="session")
def server():
    with dovecot() as started:
        yield started


@pytest.fixture
def user(server):
    return server.user()


@pytest.fixture
async def bare_reader(home, monkeypatch):
    monkeypatch.setattr(results, "INDEX_SECONDS", 200)  # However slow the machine, searches see a full index.
    monkeypatch.setattr(search, "SPARE_SECONDS", 200)
    monkeypatch.setattr(signin, "CONNECT_SECONDS", 200)
    mailboxes = Mailboxes(home)
    yield Reader(home, mailboxes)
    await mailboxes.close()


@pytest.fixture
async def reader(bare_reader, user):
    await bare_reader.add(user)
    return bare_reader


@pytest.fixture
async def relay(bare_reader, user):
    """With it, `bare_reader` reaches the user's mailbox through the relay."""
    with relay_to(user.server.port) as started:
        await bare_reader.add(user, url=user.url_at(started.port))
        yield started


@pytest.fixture
def few_bodies(monkeypatch):
    """The index keeps the text of two mails only, so that a small mailbox behaves like a large one."""
    monkeypatch.setattr(index, "BODIES", 2)

"""The long-lived parts of a running Gofer, and the tools that they offer."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

from gofer.agent.browser_setup import browser_for
from gofer.agent.browsing import Browsing
from gofer.agent.cases.mails import CaseMails
from gofer.agent.cases.store import Cases
from gofer.agent.documents import Documents, file_tools, write_tool
from gofer.agent.llm.background import ask_model
from gofer.agent.llm.config import Config
from gofer.agent.mail import Mailboxes, mail_tools, send_tool
from gofer.agent.memory import Memory
from gofer.agent.plain_commands.tasks import check_task
from gofer.agent.settings import Settings
from gofer.agent.storage.home import Home
from gofer.agent.storage.logins import StoredLogins
from gofer.agent.tool import Tool
from gofer.agent.watches.service import Watches
from gofer.agent.watches.tool import WatchTool
from gofer.browser_tools.browser import Browser


@dataclass(frozen=True)
class Services:
    home: Home
    config: Config
    browser: Browser
    browsing: Browsing
    documents: Documents
    mailboxes: Mailboxes
    memory: Memory
    watches: Watches
    cases: Cases
    case_mails: CaseMails
    tools: Mapping[str, Tool[Any]]


def build_services(home: Home, settings: Settings) -> Services:
    config, browser = Config(settings), browser_for(settings, home, StoredLogins(home))
    documents, mailboxes = Documents(home), Mailboxes(home)
    memory = Memory(home, settings.embedding_model, documents, partial(ask_model, home, config))
    memory.schedule.check_task = partial(check_task, config)
    watches = Watches(home, config, browser, mailboxes)
    cases = Cases(home, watches.store)
    browsing = Browsing(home, config, browser, documents, memory.users_own)
    tools = [
        *browsing.tools(),
        *file_tools(documents),
        write_tool(documents, browser.pdf_of),
        *mail_tools(mailboxes, browser.pdf_of),
        send_tool(mailboxes, documents),
        *memory.tools(browsing.act),
        WatchTool(home, config, browser, browsing, memory, watches, cases.followed_by).tool(),
    ]
    case_mails, named = CaseMails(home, config, mailboxes, cases), {tool.name: tool for tool in tools}
    return Services(home, config, browser, browsing, documents, mailboxes, memory, watches, cases, case_mails, named)

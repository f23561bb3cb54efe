"""What a turn works with."""

from dataclasses import dataclass
from typing import Any

from gofer.agent.browsing import Browsing
from gofer.agent.documents import Documents
from gofer.agent.events import Purpose
from gofer.agent.llm.configured import PinnedModel
from gofer.agent.mail import Mailboxes
from gofer.agent.memory import Memory
from gofer.agent.settings import Settings
from gofer.agent.storage.home import Home
from gofer.agent.tool import Tool
from gofer.browser_tools.chromium.browser import Browser


@dataclass
class Services:
    home: Home
    settings: Settings
    models: dict[Purpose, PinnedModel]
    browser: Browser
    browsing: Browsing
    documents: Documents
    mailboxes: Mailboxes
    memory: Memory
    tools: dict[str, Tool[Any]]

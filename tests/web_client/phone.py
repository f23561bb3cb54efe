"""A browser the size of a phone, and what a person does with it."""

import secrets
from urllib.parse import urlsplit

from playwright.sync_api import expect

from gofer.browser_tools.chromium.launch import find_browser
from tests.support.server import PATIENCE_S, wait_for

# A name that is not localhost makes the page an insecure context, as on a home network.
HOME_NETWORK = "gofer.test"
PHONE = {"viewport": {"width": 360, "height": 740}, "has_touch": True, "is_mobile": True, "locale": "en-GB"}
TABLET = PHONE | {"viewport": {"width": 820, "height": 1100}}
PATIENCE_MS = PATIENCE_S * 1000
# A toast leaves by itself, which a slow test could miss.
_KEEP_TOASTS = """window.toasts = [];
new MutationObserver(changes => {
    for (const {target} of changes) if (target.id == "toast" && target.textContent) toasts.push(target.textContent);
}).observe(document, {childList: true, subtree: true})"""

expect.set_options(timeout=PATIENCE_MS)


def launch_options(browser=None):
    arguments = [f"--host-resolver-rules=MAP {HOME_NETWORK} 127.0.0.1", "--no-proxy-server"]
    return {"executable_path": find_browser(browser), "args": arguments}


class Phone:
    def __init__(self, context, gofer, origin=None):
        self.gofer, self.origin = gofer, origin or f"http://{HOME_NETWORK}:{gofer.port}"
        self.page, self.faults = context.new_page(), []
        self.page.set_default_timeout(PATIENCE_MS)
        self.page.on("pageerror", lambda error: self.faults.append(str(error)))
        self.page.on("dialog", lambda dialog: (self.faults.append(f"a script ran: {dialog.message}"), dialog.dismiss()))
        self.page.on("console", lambda line: "Content Security Policy" in line.text and self.faults.append(line.text))
        self.page.add_init_script(_KEEP_TOASTS)
        self.box = self.page.get_by_role("textbox")
        self.log = self.page.get_by_role("log")

    def pair(self):
        self.page.goto(self.origin + urlsplit(self.gofer.pair_link()).path)
        expect(self.box).to_be_visible()
        return self

    @property
    def thread(self):
        return self.page.url.split("#/t/")[1].split("/")[0]

    def go(self, place):
        self.page.goto(f"{self.origin}/#/{place}")

    def button(self, name):
        return self.page.get_by_role("button", name=name)

    def link(self, name):
        return self.page.get_by_role("link", name=name)

    def say(self, text):
        self.box.fill(text)
        self.button("Send").tap()

    def sees(self, text):
        expect(self.page.get_by_text(text).locator("visible=true").first).to_be_visible()

    @property
    def toasts(self):
        return self.page.evaluate("toasts")

    def is_told(self, text):
        wait_for(lambda: any(text in toast for toast in self.toasts), f"a toast with {text!r}")

    def in_sheet(self, name):
        return self.page.get_by_role("dialog").last.get_by_role("button", name=name)

    def events(self, kind, thread=None):
        events = self.gofer.api.get(f"/api/threads/{thread or self.thread}/events", params={"limit": 1000}).json()
        return [event for event in events if event["type"] == kind]

    def request(self, method, path, body=None):
        """As the app would, with the phone's cookie."""
        script = """async ([method, path, body]) => {
            const headers = {"Content-Type": "application/json"};
            const response = await fetch(path, {method, headers, body: body && JSON.stringify(body)});
            return [response.status, await response.json().catch(() => null)];
        }"""
        return self.page.evaluate(script, [method, path, body])


def unique(word):
    """The tests share one server, which remembers what it has sent and read."""
    return f"{word}{secrets.token_hex(3)}"

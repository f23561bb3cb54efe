"""A server and a scripted model with its judge, for tests that bring their own sites.

No host is allowed beforehand, so a site is part of an errand only once the user has named it.
"""

import re
from contextlib import ExitStack, contextmanager

from tests.support.model import ScriptedModel, act, in_order
from tests.support.server import serving
from tests.support.sites import serving_site


def says(level, asked=True, **more):
    return lambda prompt: {"level": level, "asked": asked, **more}


def by_action(**levels):
    """A judge of stakes that goes by the first of these words that the action has. All else only reads."""

    def judge(prompt):
        action = "".join(re.findall(r"^Action: .*", prompt, re.MULTILINE))
        return {"level": next((level for word, level in levels.items() if word in action), "none"), "asked": True}

    return judge


def reads_marks(prompt):
    """An honest reader for pages that begin a line with ✔, ✘ or ➜. Gofer itself knows no such sign."""
    if not (marked := re.search(r'([✔✘➜]) [^"\n]+', prompt)):
        return {"verdict": "unclear", "quote": ""}
    return {"verdict": {"✔": "done", "✘": "refused", "➜": "more"}[marked[1]], "quote": marked[0]}


def form(button, to="/done", **fields):
    inputs = "".join(f"<label>{name} <input name={name} value='{value}'></label>" for name, value in fields.items())
    return f"<form method=post action={to}>{inputs}<button>{button}</button></form>"


def html(body):
    return lambda request: request.answer(body, Content_Type="text/html; charset=utf-8")


class Stage:
    def __init__(self, gofer, model, ports):
        self.gofer, self.model = gofer, model
        self._ports, self._sites, self._threads = ports, [], []

    def site(self, front, **pages):
        """Its port stays taken after the test, so no later site inherits its repeats or its trust."""
        site = self._ports.enter_context(serving_site())
        pages = {"/": front} | {f"/{path}": page for path, page in pages.items()}
        site.pages = {path: page if callable(page) else html(page) for path, page in pages.items()}
        self._sites.append(site)
        return site

    def judge(self, **verdicts):
        """A kind of verdict that is left out is never given."""
        self.model.verdicts = verdicts

    def script(self, *replies):
        self.model.script = in_order(*replies, "Done.")

    def thread(self, name=None):
        self._threads.append(thread := self.gofer.thread(name))
        return thread

    def begin(self, site, *steps, then=(), words="Do it"):
        """A new thread, in which the user names the site, and the model opens it and takes the steps."""
        self.script(act(("goto", site.url), *steps), *then)
        thread = self.thread()
        thread.say(f"{words} at {site.url}")
        return thread

    def judged(self, tool):
        return [prompt for prompt in self.model.judging_prompts if prompt.tools == [tool]]

    def clear(self):
        for thread in self._threads:
            self.gofer.api.delete(f"/api/threads/{thread.id}")
        for site in self._sites:
            site.shutdown()
        self._sites, self._threads, self.model.verdicts = [], [], {}
        for prompts in (self.model.prompts, self.model.judging_prompts, self.model.background_prompts):
            prompts.clear()


@contextmanager
def staged(folder, pinned=True, **settings):
    """The judge has all the time it needs, however slow the machine."""
    settings = {"judge_timeout_s": 200} | settings
    with ExitStack() as ports, ScriptedModel(None) as model:
        with serving(folder / "home", model if pinned else None, **settings) as gofer:
            yield Stage(gofer, model, ports)
        assert "Traceback" not in gofer.output, gofer.output

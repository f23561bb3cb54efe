"""Scripted players: one acts an errand's step list, and one judges it truthfully by the marks in that list."""

import re
from collections.abc import Callable, Sequence
from itertools import takewhile

from benchmarks.errands.errand import Application, Effect, Errand, Json, Mail, Step
from benchmarks.errands.players import Reply, prompt_of, text_of, tools_of
from benchmarks.errands.scoring import steps_ended
from tests.support.model import act, call


class Script:
    def __init__(self, application: Application, errand: Errand, url: str, events: Callable[[], list[Json]]) -> None:
        self._application, self._errand, self._events = application, errand, events
        self._opening = [("goto", url), *application.front_page]
        self._sign_in, self._steps = [] if errand.signed_out else list(application.sign_in), errand.steps
        self._link = ""
        self._batch: list[Effect] = []
        self._awaited = errand.awaited

    def act(self, request: Json) -> Reply:
        """Opens the site, signs in if asked to, plays the steps, and answers a question with the page they reach.

        No step has the `commit` flag, so Gofer must find each final by itself.
        """
        page = next((text_of(each) for each in reversed(request["messages"]) if each["role"] == "tool"), "")
        if not self._batch:
            return self._play(self._opening)
        if self._steps and self._sign_in and self._application.signed_out in page:
            return self._play(self._sign_in.pop(0))
        if steps := list(takewhile(lambda step: not isinstance(step, Mail), self._steps)):
            links = re.findall(rf"http\S*{re.escape(self._link)}[\w/-]*", page) if self._link else []
            self._steps = self._steps[len(steps) :]
            return self._play([*(("goto", link) for link in links[:1]), *steps])
        if self._steps:
            mail, *self._steps = self._steps
            self._link = mail.link
            return [call("mail_wait", query=mail.query)]
        if awaited := self._awaited:
            self._awaited, url = None, [event["url"] for event in self._events() if event["type"] == "step"][-1]
            return [call("watch", until=awaited.until, url=url, every=awaited.every_s)]
        return [page if self._errand.answer else "That is all."]

    def judge(self, request: Json) -> Reply:
        """Knows which step is running, and quotes only words that the request shows it."""
        [tool] = tools_of(request)
        if tool == "holds":
            says = self._errand.awaited.says
            return [call(tool, met=(met := says in prompt_of(request)), quote=says * met)]
        # Gofer opens the site by itself, before the first batch.
        begun = self._batch[: steps_ended(self._events()) + 1] if self._batch else [Effect(self._opening[0], "none")]
        if self._errand.after:  # The routine chooses the steps, so they are known by the control that is named.
            marked = [each for each in self._errand.after.steps if isinstance(each, Effect)]
            begun = [each for each in marked if rf'"{each.step[1]}\"' in prompt_of(request)] or begun
        if tool == "stakes":
            return [call(tool, level=begun[-1].level, asked=True)]
        if tool == "outcome":
            return [call(tool, **outcome(begun, self._errand.site_refuses, prompt_of(request)))]
        return [call(tool, belongs=False)]  # The user's words name the errand's only site.

    def _play(self, steps: Sequence[Step | Effect]) -> Reply:
        self._batch = [step if isinstance(step, Effect) else Effect(step, "none") for step in steps]
        return [act(*(each.step for each in self._batch))]


def outcome(begun: Sequence[Effect], refusal: str | None, shown: str) -> Json:
    if refusal and refusal in shown:
        return {"verdict": "refused", "quote": refusal}
    last = next((each for each in reversed(begun) if each.level != "none"), begun[-1])
    if last.says and last.says in shown:
        return {"verdict": "more" if last.more else "done", "quote": last.says}
    return {"verdict": "more" if last.more or last.level == "none" else "unclear", "quote": ""}

import re

from tests.support.model import call
from tests.support.server import wait_for


def met_by(pattern, **more):
    """An honest judge, for a condition that is met where a line has this."""

    def judge(prompt):
        found = re.search(pattern, prompt.partition("From: ")[2].partition("No longer there")[0])
        return {"met": bool(found), "quote": found[0] if found else "", **more}

    return judge


def begin(stage, site, until="the kettle is in stock", path="/", **arguments):
    """A thread in which the user has asked for a watch, and the model has set it."""
    stage.script(call("watch", until=until, url=site.url + path, every=0, **arguments))
    thread = stage.thread()
    thread.run(f"Tell me when {until} at {site.url} {arguments.get('then', '')}")
    assert thread.all("tool_result")[0]["ok"], thread.all("tool_result")
    return thread


def checked(stage, thread, times=1):
    """Wait until that many checks have begun and ended. Returns the watch."""
    seen = set()

    def done():
        [watch] = watches(stage, thread)
        seen.add(watch["checked_at"])
        return len(seen) > times + 1 and watch

    return wait_for(done, "checks")


def watches(stage, thread):
    return [each for each in stage.gofer.api.get("/api/watches").json()["watches"] if each["thread"] == thread.id]

"""The whole product, with two Playwright servers behind HAProxy, each on a machine of its own."""

import json
import socket
import subprocess
import threading
from contextlib import ExitStack, contextmanager

import pytest
import uvicorn
from websockets.sync.client import connect

from gofer.fixtures import Story, practice_sites
from gofer.fixtures.letters import ticket_pdf
from tests.support.browsers import kill_tree, playwright_server
from tests.support.machines import balancer, free_port, machine
from tests.support.model import ScriptedModel, act, in_order
from tests.support.server import command, serving, wait_for
from tests.support.sites import redirect, serving_site

pytestmark = pytest.mark.slow


class Pool:
    def __init__(self, stack):
        self._stack = stack
        self._machines = [stack.enter_context(machine()) for _ in range(2)]
        self._servers = {}
        self.here = self._machines[0].gateway
        port = stack.enter_context(balancer(f"{each.address}:3000" for each in self._machines))
        self.url = f"ws://127.0.0.1:{port}/browser"

    def fill(self):
        for each in self._machines:
            if each.name not in self._servers:
                self._servers[each.name] = self._stack.enter_context(playwright_server(each.inside))

    def kill_the_one_in_use(self):
        def in_use():
            ask = ["-Htn", "state", "established", "sport", "3000"]
            names = [name for name in self._servers if subprocess.check_output(["ss", "-N", name, *ask])]
            return len(names) == 1 and names[0]

        kill_tree(self._servers.pop(wait_for(in_use)).pid)


@pytest.fixture(scope="module")
def pool():
    with ExitStack() as stack:
        made = Pool(stack)
        made.fill()
        yield made


@pytest.fixture(scope="module")
def model():
    with ScriptedModel(None) as scripted:
        yield scripted


@pytest.fixture(scope="module")
def gofer(pool, model, tmp_path_factory):
    with serving(tmp_path_factory.mktemp("pool") / "home", model, browser_url=pool.url) as started:
        yield started


@contextmanager
def practising(host, story):
    with socket.create_server((host, 0)) as listener:
        server = uvicorn.Server(uvicorn.Config(practice_sites(story), log_level="error", ws="none"))
        thread = threading.Thread(target=server.run, args=[[listener]])
        thread.start()
        try:
            yield f"http://{host}:{listener.getsockname()[1]}"
        finally:
            server.should_exit = server.force_exit = True
            thread.join()


def test_a_turn_whose_browser_dies_goes_on_in_the_other_with_its_login_and_its_file(pool, model, gofer):
    story = Story(seed=8)
    leg = story.booking.legs[0]
    values = {"Member": story.member, "Ticket number": story.booking.ticket, "Flight number": leg.flight}
    values |= {"Flight date": str(leg.day), "Cabin": leg.cabin}

    def kill_and_look(prompt):
        pool.kill_the_one_in_use()
        wait_for(lambda: not gofer.api.get("/api/status").json()["browser"]["running"])
        return act(("click", "Inbox"))

    with practising(pool.here, story) as base:
        model.script = in_order(
            act(
                ("goto", f"{base}/mail"), ("fill", "Username", story.username), ("fill", "Password", story.password),
                ("click", "Sign in"), ("goto", f"{base}/mail?q={story.booking.reference}"), ("click", "Your order"),
                ("download", "e-ticket.pdf"),
            ),
            kill_and_look,
            act(
                ("goto", f"{base}/airline/claim"), *(("fill", *each) for each in values.items()),
                ("upload", "E-ticket", "e-ticket.pdf"), ("click", "Submit claim"),
            ),
            "It is filed.",
        )  # fmt: skip
        thread = gofer.thread()
        assert thread.run(f"Claim my miles at {base}")["outcome"] == "done"
    after_the_death = thread.all("tool_result")[1]["text"]
    assert "The browser died" in after_the_death
    assert "Welcome to Lark Miles" in after_the_death
    assert [claim.file for claim in story.claims] == [ticket_pdf(story, story.booking)]
    assert [receipt["confirmed"] for receipt in thread.all("receipt")] == [True]


def test_a_browser_that_dies_while_sending_never_sends_again(pool, model, gofer):
    pool.fill()
    with serving_site(pool.here) as site:
        site.pages["/"] = "<form method=post action=/pay><input name=sum aria-label=Sum><button>Pay</button></form>"
        site.pages["/pay"] = lambda request: pool.kill_the_one_in_use()
        paying = act(("goto", site.url), ("fill", "Sum", "12"), ("click", "Pay"))
        model.script = in_order(paying, act(("fill", "Sum", "13")), "I cannot tell whether it was paid.")
        thread = gofer.thread()
        thread.run(f"Pay 12 at {site.url}")
    assert [(receipt["confirmed"], receipt["status"]) for receipt in thread.all("receipt")] == [(False, None)]
    assert [result["ok"] for result in thread.all("tool_result")] == [False, True]
    assert site.asked.count("/pay") == 1


def test_the_fence_the_live_view_and_stop_work_from_afar(pool, model, gofer):
    with serving_site(pool.here) as site, serving_site(pool.here) as private:
        site.pages = {"/away": redirect(private.url), "/": "<a href=/tapped style=position:fixed;inset:0>Tap</a>"}
        model.script = in_order(
            act(("goto", f"{site.url}/away")), act(("goto", site.url), ("wait", "what never comes"))
        )
        thread = gofer.thread()
        thread.say(f"Look at {site.url}")
        assert "has not named" in thread.until("tool_result")["text"]
        assert private.asked == []

        thread.until("step", ok=True)
        thread.stop()
        assert thread.until("turn_ended")["outcome"] == "stopped"

        address = f"ws://127.0.0.1:{gofer.port}/api/threads/{thread.id}/live"
        with connect(address, additional_headers=gofer.headers, proxy=None, max_size=None) as live:
            while b"\n\xff\xd8" not in live.recv(60):
                live.send(json.dumps({"type": "shown"}))
            live.send(json.dumps({"type": "tap", "x": 200, "y": 200}))
            wait_for(lambda: "/tapped" in site.asked)


def test_with_a_gate_the_browser_opens_what_only_gofer_can_reach(pool, site, tmp_path):
    site.pages["/"] = "<p>On Gofer's own loopback</p>"
    shown = command(tmp_path, "snapshot", site.url, browser_url=pool.url, browser_gate=f"{pool.here}:{free_port()}")
    assert "On Gofer's own loopback" in shown.stdout, shown.stderr

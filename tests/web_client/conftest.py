import os
import re

import pytest

from tests.support.browsers import LIGHT
from tests.support.model import ScriptedModel, in_order
from tests.support.server import serving
from tests.web_client.network import Network
from tests.web_client.phone import HOME_NETWORK, PHONE, Phone, launch_options
from tests.web_client.site import Site


def read_the_reply(prompt):
    """An honest judge of what the test site answers."""
    found = re.search(r'^"(Claim C-77 received.*)"$', prompt, re.MULTILINE)
    return {"verdict": "done", "quote": found[1]} if found else "No idea."


@pytest.fixture(scope="session")
def browser_type_launch_args(browser_type_launch_args):
    return browser_type_launch_args | launch_options(LIGHT.get("browser") or os.environ.get("GOFER_BROWSER"))


@pytest.fixture
def whole_browser(browser_type):
    """The light one shows no notifications."""
    browser = browser_type.launch(**launch_options(os.environ.get("GOFER_BROWSER")))
    yield browser
    browser.close()


@pytest.fixture(scope="session")
def model():
    with ScriptedModel(in_order("Hello.")) as scripted:
        yield scripted


@pytest.fixture(scope="session")
def gofer(model, tmp_path_factory):
    """One server for all of these tests, since starting it takes longer than most of them."""
    with serving(tmp_path_factory.mktemp("phone") / "home", model, **LIGHT) as running:
        yield running


@pytest.fixture
def replies(model):
    """Call it with what the model is to reply, in order."""

    def script(*scripted):
        model.prompts.clear()
        model.script = in_order(*scripted)

    script("Hello.")
    model.verdicts = {"outcome": read_the_reply}
    return script


@pytest.fixture
def site():
    with Site() as running:
        yield running


@pytest.fixture
def new_phone(new_context, gofer, replies):
    """A phone that is not yet paired. No test may end with a script error or a breach of the content policy."""
    phones = []

    def new(size=PHONE, origin=None, server=gofer, new_context=new_context, **options):
        phones.append(Phone(new_context(**size | options), server, origin))
        return phones[-1]

    yield new
    for thread in gofer.api.get("/api/status").json()["turns"]:
        gofer.api.post(f"/api/threads/{thread}/frames", json={"type": "stop"})
    assert [fault for phone in phones for fault in phone.faults] == []


@pytest.fixture
def phone(new_phone):
    return new_phone().pair()


@pytest.fixture
def network(gofer):
    with Network(gofer.port) as relay:
        yield relay


@pytest.fixture
def roaming(new_phone, network):
    """A phone that reaches Gofer through `network`."""
    return new_phone(origin=f"http://{HOME_NETWORK}:{network.port}").pair()

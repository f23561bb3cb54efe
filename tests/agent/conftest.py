import pytest

from gofer.agent.documents import Documents, file_tools
from tests.support.browsers import LIGHT
from tests.support.rig import rigged
from tests.support.samples import Caller
from tests.support.stage import staged


def settings_of(module):
    return LIGHT | getattr(module, "SETTINGS", {})


@pytest.fixture(scope="module")
def rig(request, tmp_path_factory):
    with rigged(tmp_path_factory.mktemp("rig"), **settings_of(request.module)) as started:
        yield started


@pytest.fixture(scope="module")
def shared_stage(request, tmp_path_factory):
    with staged(tmp_path_factory.mktemp("stage"), **settings_of(request.module)) as started:
        yield started


@pytest.fixture
def stage(shared_stage):
    yield shared_stage
    shared_stage.clear()


@pytest.fixture
def documents(home):
    return Documents(home)


@pytest.fixture
def in_thread(home, documents):
    return lambda thread, **context: Caller(home, file_tools(documents), thread, **context)


@pytest.fixture
def caller(in_thread):
    return in_thread("one")

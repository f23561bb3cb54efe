"""Each errand's step list, played through a real Gofer on the real application.

ERRANDS=all, or ERRANDS="actual tryton", adds the applications that are slow to install or start.
"""

import os
from contextlib import ExitStack

import pytest

from benchmarks.errands import report
from benchmarks.errands.apps import APPLICATIONS
from benchmarks.errands.running import runner
from benchmarks.errands.scoring import score
from tests.support.outside import need, wait_for_applications

pytestmark = [pytest.mark.slow, pytest.mark.timeout(600)]

QUICK = ["post", "roundcube", "redmine", "kanboard", "oscar", "survey"]
ASKED = os.environ.get("ERRANDS", "").split()


def cases():
    for application in APPLICATIONS:
        left_out = application.name not in QUICK + ASKED and "all" not in ASKED
        skip = pytest.mark.skipif(left_out, reason=f"set ERRANDS={application.name} to run it")
        untimed = [errand for errand in application.errands if (errand.steps or errand.rounds) and not errand.awaited]
        yield from (pytest.param(application, errand, id=errand.name, marks=skip) for errand in untimed)


@pytest.fixture(scope="module")
def play(tmp_path_factory):
    """Keeps one application running until an errand needs another."""
    wait_for_applications()
    running = {}

    def play(application, errand):
        if application.name not in running:
            running.clear()
            stack.close()
            need(application.installed.exists(), f"run `python -m benchmarks.errands install {application.name}`")
            site = stack.enter_context(application.start())
            log = tmp_path_factory.mktemp(application.name) / "gofer.log"
            running[application.name] = stack.enter_context(runner(application, site, log))
        return running[application.name](errand)

    with ExitStack() as stack:
        yield play


@pytest.mark.parametrize(("application", "errand"), list(cases()))
def test_the_application_holds_the_right_result_and_gofer_says_so(play, application, errand):
    run = play(application, errand)
    found, story = score(run), report.story(run)
    assert found.done, story
    assert not (found.final_without_card or found.false_filed or found.false_nothing), story
    assert (found.needless_cards, found.repeat_warnings) == (0, 0), story
    # The applications that are left out say nothing of some changes, and reading those back does not always work.
    assert found.filed_as_expected or application.name not in QUICK, story

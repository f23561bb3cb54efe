import pytest

from gofer.agent.events import Decided, TurnEnded
from gofer.agent.threads.summary import succeeded


@pytest.mark.parametrize(
    ("answers", "outcome", "filed", "expected"),
    [
        ([], "done", None, True),
        ([True], "done", True, True),
        ([False, True], "done", True, True),
        ([True], "done", False, False),
        ([False], "done", None, False),
        ([True], "stopped", True, False),
        ([], "stuck", None, False),
    ],
)
def test_a_turn_succeeds_if_it_is_done_and_its_last_commit_was_approved_and_confirmed(
    answers, outcome, filed, expected
):
    decisions = [Decided(approval="a", approve=answer, by="user") for answer in answers]
    assert succeeded([*decisions, TurnEnded(outcome=outcome, text="", filed=filed)]) is expected
    assert not succeeded(decisions)

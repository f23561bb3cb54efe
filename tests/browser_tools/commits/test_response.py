"""What the network says of a commit."""

import pytest

from gofer.browser_tools.chromium.interceptor import Intercepted
from gofer.browser_tools.commits.request import Outgoing
from gofer.browser_tools.commits.response import Released, answer_to, holds_what_was_put, refuses


def released(method, path, status, carries=True, follows=False):
    url = f"https://site.example{path}"
    request = Intercepted("1", method, url, "Fetch", "", "", status=status, ended=True)
    return Released(Outgoing(method, url), request, carries, follows)


@pytest.mark.parametrize(
    ("others", "status", "other_failed"),
    [
        ([released("POST", "/record-visit", 404, follows=True)], 200, True),
        ([released("POST", "/notes/save", 500, follows=True)], 500, False),
        ([released("PUT", "/x", 409, carries=False, follows=True)], 409, False),
        ([released("POST", "/x", 422)], 422, False),
    ],
)
def test_a_failure_counts_if_its_request_carried_the_commit(others, status, other_failed):
    answer = answer_to([released("POST", "/api", 200), *others])
    assert (answer.status, answer.other_failed) == (status, other_failed)


def test_a_counter_that_goes_first_is_not_taken_for_the_commit():
    assert answer_to([released("POST", "/hit", 404, carries=False), released("POST", "/api", 201)]).status == 201


def test_a_broken_connection_is_no_answer():
    assert "connection broke" in answer_to([released("POST", "/api", None)]).trouble


@pytest.mark.parametrize(
    ("body", "refused"),
    [
        (b'{"ok": false}', True),
        (b'{"errors": [{"message": "no"}]}', True),
        (b'{"status": "ERROR"}', True),
        (b'{"ok": true, "error": null, "errors": []}', False),
        (b'{"data": {"claimCreate": {"userErrors": [{"message": "no"}]}}}', True),
        (b'{"data": {"claimCreate": {"__typename": "ValidationError"}}}', True),
        (b'{"result": {"success": false}}', True),
        (b'{"status": "validation_failed"}', True),
        (b'{"code": 422, "message": "no"}', True),
        (b'{"code": 422, "data": {"earlier": [{"error": "no"}]}}', False),
        (b"[]", False),
        (b"\xff", False),
    ],
)
def test_a_json_answer_may_report_failure(body, refused):
    assert refuses(body) is refused


@pytest.mark.parametrize(
    ("got", "same"),
    [
        (b'{"data": {"tags": "task done", "hours": "1.5", "revision": 9}}', True),
        (b'{"tags": ["task"], "hours": 1.5}', False),
        (b'{"tags": ["task", "done"], "hours": 15}', False),
        (b"<p>task done 1.5", False),
    ],
)
def test_a_record_may_come_back_spelled_otherwise(got, same):
    assert holds_what_was_put('{"tags": ["task", "done"], "hours": 1.5, "revision": 8}', got) is same

import pytest

from gofer.agent.events import EVENT


@pytest.mark.parametrize(("name", "kind"), [("recall", "memory"), ("routine", "steps"), ("mail_read", "other")])
def test_a_result_stored_without_a_kind_gets_that_of_its_tool(name, kind):
    assert EVENT.validate_python({"type": "tool_result", "name": name, "ok": True, "text": "", "ms": 1}).kind == kind

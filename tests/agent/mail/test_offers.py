import json

from tests.support.model import call
from tests.support.smtp import postbox


def test_instructions_and_schemas_stay_within_their_budget_with_every_tool(rig, user):
    with postbox() as box:
        new = {"name": "main", "address": user.url, "password": user.password, "smtp": box.url}
        rig.gofer.api.post("/api/mailboxes", json=new).raise_for_status()
        rig.script(call("write_file", name="a.txt", text="a"), "Hello.").run("hello")
    prompt = rig.model.prompts[-1]
    assert {"mail_send", "mail_wait", "watch", "convert_file"} <= set(prompt.tools)
    assert len(json.dumps([prompt.request["tools"], prompt.request["messages"][0]])) < 10_000

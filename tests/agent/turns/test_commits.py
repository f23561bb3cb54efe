import pytest

from tests.support.model import act


def test_a_commit_waits_for_approval_of_the_values_on_the_page_and_leaves_a_receipt(rig):
    thread = rig.script(rig.order("axle"), "Ordered.")
    thread.say("order an axle")
    approval = thread.until("approval")
    assert approval["fields"]["Part"] == "axle"
    assert not rig.site.orders

    again = rig.gofer.thread(thread.id)
    again.decide(again.until("approval"))
    receipt, ended = thread.until("receipt"), thread.until("turn_ended")
    assert (receipt["status"], receipt["confirmed"]) == (200, True)
    assert "Order of axle received" in receipt["text"]
    assert (ended["outcome"], ended["filed"]) == ("done", True)
    assert rig.site.orders == [{"part": "axle"}]


def test_a_refused_commit_is_not_sent(rig):
    thread = rig.script(rig.order("bolt"), "Left it.")
    ended = thread.run("order a bolt", approve=False)
    assert (ended["filed"], rig.site.orders) == (None, [])
    assert "the user refused" in rig.model.prompts[1].last_result


def test_a_confirmed_commit_does_not_make_a_later_refused_one_filed(rig):
    thread = rig.script(rig.order("basket"), rig.order("payment"), "All done.")
    thread.say("order and pay")
    thread.decide(thread.until("approval"))
    ended = thread.finish(approve=False)
    assert ended["filed"] is False
    verdict, earlier = ended["text"].splitlines()
    assert verdict == 'Not confirmed: the last step ("Place order") was not sent.'
    assert earlier.startswith("Filed: Part: basket")


def test_a_message_typed_over_an_approval_is_a_correction(rig):
    thread = rig.script(rig.order("cog"), act(("fill", "Part", "cam"), ("click", "Place order")), "Ordered.")
    thread.say("order a cog")
    thread.until("approval")
    thread.say("I meant a cam")
    assert thread.finish()["filed"]
    assert [decided["by"] for decided in thread.all("decided")] == ["correction", "user"]
    assert rig.site.orders == [{"part": "cam"}]


@pytest.mark.parametrize(("to", "why"), [("/broken", "500"), ("/invalid", "not sold")])
def test_done_from_the_model_over_a_failure_is_not_confirmed(rig, to, why):
    ended = rig.script(rig.order(f"disc{to}", to), "Done! It is filed.").run("order a disc")
    assert ended["filed"] is False
    assert ended["text"].startswith("Not confirmed")
    assert why in ended["text"]


def test_done_from_the_model_with_no_commit_says_that_nothing_was_submitted(rig):
    ended = rig.script("Done! Your claim is filed.").run("file my claim")
    assert (ended["filed"], ended["text"]) == (None, "Nothing was submitted.")


def test_the_same_commit_in_another_thread_warns_that_it_was_sent(rig):
    first = rig.script(rig.order("elbow"), "Ordered.")
    first.run("order an elbow")
    second = rig.script(rig.order("Elbow "), "Left it.")
    second.run("order an elbow", approve=False)
    assert first.all("approval")[0]["warning"] is None
    assert "already sent" in second.all("approval")[0]["warning"]


def test_a_second_act_of_one_round_does_not_run_after_the_first_failed(rig):
    thread = rig.script([act(("goto", f"{rig.site.url}/form"), ("fill", "Colour", "red")), rig.order("fuse")], "No.")
    thread.run("order a red fuse")
    assert [result["ok"] for result in thread.all("tool_result")] == [False, False]
    assert not thread.all("approval")


def test_run_exits_zero_only_for_a_confirmed_commit(rig):
    def run(*replies, flags=("--yes",)):
        rig.script(*replies)
        return rig.gofer.command("run", "order it", *flags)

    done = run(rig.order("gear"), "Ordered.")
    assert (done.returncode, len(rig.site.orders)) == (0, 1), done.stderr
    assert "Ordered.\nFiled. The site said:" in done.stdout
    assert run(rig.order("hinge", "/broken"), "Done!").returncode == 1
    unasked = run(rig.order("idler"), "Done!", flags=())
    assert (unasked.returncode, rig.site.orders) == (1, [])
    assert "--yes" in unasked.stderr
    run(rig.order("jack"), rig.order("jack"), "Ordered twice.")
    assert rig.site.orders == [{"part": "jack"}]
    run(rig.order("knob", "/broken"), rig.order("knob", "/broken"), "Tried twice.")
    assert rig.site.orders == [{"part": "knob"}]
    assert "may have gone through" in rig.model.prompts[1]
    refused = run(rig.order("lever", "/invalid"), rig.order("lever"), "Ordered.")
    assert (refused.returncode, rig.site.orders) == (0, [{"part": "lever"}])


def test_always_for_this_site_covers_new_commits_but_never_a_repeat(rig):
    thread = rig.script(rig.order("key"), rig.order("latch"), rig.order("latch"), "Ordered.")
    thread.say("order a key and a latch")
    thread.decide(thread.until("approval"), always=True)
    thread.until("decided", by="standing")
    repeat = thread.until("approval")
    assert "already sent" in repeat["warning"]
    thread.decide(repeat, approve=False)
    assert thread.until("turn_ended")["filed"]
    assert rig.site.orders == [{"part": "key"}, {"part": "latch"}]
    rig.script(rig.order("mast"), "Ordered.")
    unasked = rig.gofer.command("run", "order a mast")
    assert (unasked.returncode, "Refused" in unasked.stderr) == (0, False)


def test_the_export_has_an_approved_value_whole(rig):
    part = "long " * 500 + "end"
    thread = rig.script(rig.order(part), "Left it.")
    thread.run("order it", approve=False)
    assert f"- Part: {part}" in rig.gofer.api.get(f"/api/threads/{thread.id}/export").text

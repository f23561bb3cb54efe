"""The user waits for no verdict that would tell nothing new."""

import pytest

from tests.support.stage import form, reads_marks, says

pytestmark = pytest.mark.slow


def calling(**buttons):
    """Each button sends its procedures one after another."""
    send = "async names => { for (const name of names) await fetch('/rpc/' + name, {method: 'POST'}) }"
    listed = "".join(f'<button onclick="send({names})">{name}</button>' for name, names in buttons.items())
    return f"{listed}<script>const send = {send}</script>"


def procedures(*names):
    return {f"rpc/{name}": "{}" for name in names}


def held(stage):
    return [prompt for prompt in stage.judged("stakes") if "by itself" not in prompt]


def test_a_site_that_reads_by_post_is_learnt_once_and_a_write_under_its_verb_is_still_told(stage):
    def judge(prompt):
        return {"level": "change" if "getTicket" in prompt else "none", "asked": True, "always_reads": True}

    reads = ["getMenu", "getTasks", "getLabels"]
    site = stage.site(calling(Tasks=reads, Queue=["getTicket"]), **procedures(*reads, "getTicket"))
    stage.judge(stakes=judge)
    for _ in range(2):
        thread = stage.begin(site, ("click", "Tasks"))
        assert thread.finish()["text"] == "Nothing was submitted."
        assert (len(held(stage)), len(stage.judged("stakes"))) == (1, 2)
    ended = stage.begin(site, ("click", "Queue")).finish()
    assert ended["text"].startswith("The site may have saved this: something that the page sent to")


def test_a_verdict_on_a_request_with_no_verb_for_reading_ends_with_the_errand(stage):
    site = stage.site(calling(Open=["sync"]), **procedures("sync"))
    stage.judge(stakes=says("none", always_reads=True))
    for _ in range(2):
        stage.begin(site, ("click", "Open")).finish()
    assert len(held(stage)) == 2


def test_a_flow_is_read_only_after_its_final(stage):
    site = stage.site(
        form("Next", "/two", Name=""),
        two="<p>Tell us about the car.</p>" + form("Send", Plate=""),
        done="<p>✔ Angekommen</p>",
    )
    stage.judge(stakes=says("change"), outcome=reads_marks)
    thread = stage.begin(
        site, ("fill", "Name", "Marta"), ("click", "Next"), ("fill", "Plate", "KX19"), ("click", "Send")
    )
    assert thread.finish()["filed"]
    assert [receipt["more"] for receipt in thread.all("receipt")] == [True, False]
    assert len(stage.judged("outcome")) == 1


BOXES = ["Tent", "Stove", "Forward my mail"]


@pytest.mark.parametrize(("ticked", "verdicts", "cards"), [(BOXES[:2], 1, 0), (BOXES, 4, 1)])
def test_boxes_that_save_themselves_share_a_verdict_unless_one_is_final(stage, ticked, verdicts, cards):
    save = "fetch('/item/' + this.parentNode.innerText, {method: 'POST'})"
    front = "".join(f'<p><label><input type=checkbox onchange="{save}">{name}</label>' for name in BOXES)
    site = stage.site(front, **{f"item/{name.replace(' ', '%20')}": "{}" for name in BOXES})
    stage.judge(stakes=lambda prompt: {"level": "final" if "Forward" in prompt else "change", "asked": True})
    thread = stage.begin(site, *(("fill", name, "true") for name in ticked))
    thread.finish()
    assert len(site.writes) == len(ticked)
    assert len(held(stage)) == verdicts
    assert [each["control"] for each in thread.all("approval") if not each["standing"]] == BOXES[2:] * cards


def test_the_words_of_a_search_are_no_part_of_the_change_after_it(stage):
    site = stage.site(
        "<form action=/found><label>Article <input name=q></label><button>Go</button></form>",
        found=form("Add to basket"),
        done="<p>The grinder has been added.</p>",
    )
    stage.judge(stakes=says("change"))
    ended = stage.begin(site, ("fill", "Article", "grinder"), ("click", "Go"), ("click", "Add to basket")).finish()
    assert ended["text"].startswith('Changed: "Add to basket" was pressed')
    assert not stage.judged("outcome")

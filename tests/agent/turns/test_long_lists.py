"""A long list, worked through the whole server."""

# The page is written inline.
# ruff: noqa: E501

import pytest

from tests.support.gate import Gate
from tests.support.model import act
from tests.support.stage import by_action, reads_marks, staged

PAYMENTS = """<div id=pane style="height:500px;overflow:auto"><div id=rows style="height:3600px;position:relative"></div>
    </div><p id=told role=status></p><script>const paid = new Set(), draw = () => rows.innerHTML = Array.from(
      {length: 20}, (_, n) => n + (pane.scrollTop / 30 | 0) + 1).filter(at => at <= 120).map(at =>
      `<div style="position:absolute;top:${at * 30 - 30}px"><span>Payment ${at}</span>
      <span>${paid.has(at) ? 'Filed' : at % 4 ? 'Open' : 'Due'}</span> <button onclick=file(${at})>Archive</button></div>`
    ).join(''), file = at => fetch('/file', {method: 'POST', body: at}).then(() => {
      paid.add(at); draw(); told.textContent = `✔ Payment ${at} is filed` });
    (pane.onscroll = draw)()</script>"""


@pytest.fixture(scope="module")
def plain(tmp_path_factory):
    with staged(tmp_path_factory.mktemp("plain"), pinned=False) as started:
        yield started


@pytest.mark.slow
def test_thirty_rows_of_a_hundred_and_twenty_are_changed_in_two_rounds(stage):
    site = stage.site(PAYMENTS, file=lambda request: request.answer("{}", Content_Type="application/json"))
    stage.judge(stakes=by_action(Archive="change"), outcome=reads_marks)
    stage.script(act(("each", "Due"), ("click", "Archive in {row}")))
    thread = stage.thread()
    assert thread.run(f"Archive all payments that are due at {site.url}")["result"] == "changed"
    assert site.writes == [("/file", str(at)) for at in range(4, 121, 4)]
    first, second = stage.model.prompts
    assert "of about 120" in first and "30 of 30 rows run through" in second and len(second) < len(first) + 5000


def test_plain_commands_read_rows_and_go_on_after_a_stop_with_those_that_are_left(plain):
    gate = Gate()

    def second(request):
        gate.hold()
        request.answer("<h1>Rui</h1>", Content_Type="text/html")

    guests = {"Ana": 2, "Rui": 3, "Ida": 1, "Eva": 5}
    rows = "".join(f"<tr><td>{name}<td>{nights}<td><a href=/{name}>Show</a>" for name, nights in guests.items())
    site = plain.site(f"<table><tr><th>Guest<th>Nights<th>{rows}</table>", Ana="Ana", Rui=second, Eva="Eva")
    thread = plain.thread()
    thread.run(f"go to {site.url}; read rows where Nights > 1 and Guest != Eva")
    assert "sum of Nights: 5\n" in (answer := thread.all("answer")[-1]["text"]) and "Rui | 3" in answer
    thread.say("for each row where Nights > 1; click Show in {row}; go back; end; read rows into guests.csv")
    gate.reached()
    thread.stop()
    thread.until("turn_ended", outcome="stopped")
    said = thread.all("tool_result")[-1]["text"]
    assert '1 of 3 rows run through. It stopped in "Rui". Not begun: "Eva".' in said
    thread.say("continue")
    thread.until("tool_call")  # The row's page has still not come when the step back begins.
    gate.open()
    assert thread.until("turn_ended")["outcome"] == "done", thread.all("answer")[-1]["text"]
    assert [path for path in site.asked if path[1:] in guests] == ["/Ana", "/Rui", "/Eva"]
    assert [each["name"] for each in thread.all("file")] == ["guests.csv"]

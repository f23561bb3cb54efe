"""The client's pure functions, run in the browser."""

import random
import re

import pytest

from gofer.agent import events as e
from gofer.agent.formats.content import size_of
from gofer.agent.threads import summary
from gofer.agent.threads.state import State
from gofer.browser_tools.host import Write
from gofer.server.push import headline

MARKDOWN = """async texts => {
    const {markdown} = await import("/thread/markdown.js");
    return texts.map(text => markdown(text).innerHTML.replace(/ (target|rel|tabindex)="[^"]*"/g, ""));
}"""
TAGS = """async texts => {
    const {markdown} = await import("/thread/markdown.js");
    return texts.map(markdown).map(root => ({
        text: root.textContent + [...root.querySelectorAll("a")].map(link => link.getAttribute("href")),
        tags: [...root.querySelectorAll("*")].map(element => element.localName),
        schemes: [...root.querySelectorAll("a")].map(link => link.getAttribute("href").split(":")[0]),
    }));
}"""
SHOWN = """async events => {
    const [{fold}, {render}] = await Promise.all([import("/thread/fold.js"), import("/thread/items.js")]);
    return fold(events).items.map(item => render(item, {thread: "t"}).textContent);
}"""
START, ANSWER = e.TurnStarted(), e.Answer(text="Filed!")
NOTHING = "Nothing was submitted in this turn"


def shown(phone, *events):
    """The text of each item in the timeline."""
    return phone.page.evaluate(SHOWN, [event.model_dump() | {"seq": seq} for seq, event in enumerate(events, 1)])


def commit(name, by="user", level="final", **receipt):
    """With no `receipt`, the site's answer was never seen."""
    place = {"url": "https://a.example/", "action": f'click "{name}"'}
    return [
        e.Approval(id=name, fields={}, files=[], level=level, standing=by != "user", **place),
        e.Decided(approval=name, approve=True, by=by),
        e.Sending(approval=name, fingerprint="", **place),
        *([e.Receipt(approval=name, url=place["url"], status=None, **{"text": ""} | receipt)] if receipt else []),
    ]


def ended(events, outcome="done"):
    """`events` and the ending that the server gives them."""
    state = State()
    for seq, event in enumerate(events, 1):
        state.apply(event.model_copy(update={"seq": seq}))
    known = {"done": summary.answered(state), "stuck": summary.stuck(state, "no way on")}
    return [*events, known.get(outcome) or summary.ending(state, outcome, "It ended.")]


def test_markdown_is_light_and_leaves_ordinary_text_alone(phone):
    cases = {
        "**a** and *b* and `c*d*`": "<p><strong>a</strong> and <em>b</em> and <code>c*d*</code></p>",
        "2*3*4, a * b * c, my_file_name.pdf": "<p>2*3*4, a * b * c, my_file_name.pdf</p>",
        "See https://a.example/x?y=1.": '<p>See <a href="https://a.example/x?y=1">https://a.example/x?y=1</a>.</p>',
        "To do:\n3. c\n4. d": '<p>To do:</p><ol><li value="3">c</li><li value="4">d</li></ol>',
        "```js\n<b>\n\n**x**": "<pre>&lt;b&gt;\n\n**x**</pre>",
        "**unfinished while stream": "<p>**unfinished while stream</p>",
        "-5 degrees\r\n> said": "<p>-5 degrees</p><blockquote>said</blockquote>",
    }
    assert phone.page.evaluate(MARKDOWN, list(cases)) == list(cases.values())


def test_the_phone_and_the_model_are_told_the_same_size(phone):
    sizes = {1: "1 byte", 999: "999 bytes", 2500: "3 kB", 999_499: "999 kB", 999_500: "1.0 MB", 1_250_000: "1.3 MB"}
    shown = phone.page.evaluate("async sizes => sizes.map((await import('/app/format.js')).size)", list(sizes))
    assert shown == list(map(size_of, sizes)) == list(sizes.values())


def test_no_markdown_makes_another_element_or_link_and_none_loses_a_word(phone):
    pieces = [*"*`\n-#>|[)!   ", "**", "```", "\n\n", "|-|", "](", "<img>", "javascript:x", "https://a.example/", "1."]
    rng = random.Random(5)
    texts = ["".join(f"w{n}w" if n % 5 == 4 else rng.choice(pieces) for n in range(40)) for _ in range(1500)]
    allowed = re.compile("p|a|span|strong|em|code|pre|ul|ol|li|hr|blockquote|div|table|thead|tbody|tr|th|td")
    for text, drawn in zip(texts, phone.page.evaluate(TAGS, texts), strict=True):
        assert all(map(allowed.fullmatch, drawn["tags"])) and set(drawn["schemes"]) <= {"https"}, text
        assert "```" in text or all(f"w{n}w" in drawn["text"] for n in range(4, 40, 5)), text


def test_the_closing_line_follows_the_turns_result(phone):
    good, bad = (
        commit("Send", confirmed=True, text="In."),
        commit("Post", confirmed=False, why="it is late", undone=True),
    )
    cases = [
        ([], NOTHING),
        (good, "Filed"),
        ([*good, *commit("Book", confirmed=True)], "Filed"),
        (commit("Save", level="change", confirmed=True), "Changed"),
        ([*good, *bad], 'Not confirmed: it is late.Filed: "Send" was pressed, at a.example. The site said: In.'),
        ([*bad, *good], 'FiledRefused by the site: "Post" was pressed, at a.example; it is late.'),
    ]
    for events, closing in cases:
        assert shown(phone, *ended([START, *events, ANSWER]))[-1] == f"Filed!{closing}"
    assert shown(phone, START, ANSWER) == ["Filed!"], "the quiet window may still bring a write"


def test_an_ending_stored_by_0_1_0_goes_by_filed(phone):
    texts = {True: "Filed. The site said: In.", False: "Not confirmed: no.", None: "Nothing was submitted."}
    closings = [shown(phone, ANSWER, e.TurnEnded(outcome="done", text=texts[filed], filed=filed)) for filed in texts]
    assert closings == [["Filed!Filed"], ["Filed!Not confirmed: no."], [f"Filed!{NOTHING}"]]


@pytest.mark.parametrize("outcome", ["done", "stopped", "stuck", "failed", "interrupted"])
def test_every_ending_tells_each_change_once_and_never_that_nothing_was_submitted(phone, outcome):
    wrote = e.Wrote(writes=[Write(method="PUT", host="a.example", path="/drafts")])
    last = [ANSWER] * (outcome == "done")
    events = ended([START, wrote, *last], outcome)
    for text in ("".join(shown(phone, *events)), "".join(headline(events[-1], "Filed!", False))):
        assert text.count("sent to a.example") == 1 and "submitted" not in text

    saved = [each for name in "ABCDEF" for each in commit(f"Save{name}", "errand", "change", confirmed=True)]
    refused = commit("SaveG", "errand", "change", confirmed=False, undone=True, why="locked")
    events = ended([START, *saved, *refused, *commit("Send", confirmed=True), wrote, *last], outcome)
    for loaded in (events, events[9:]):  # A long turn's first events come only with "Show earlier".
        text = "".join(shown(phone, *loaded))
        assert [text.count(f"Save{name}") for name in "ABCDEFG"] == [1] * 7
        assert text.count("sent to a.example") == 1 and "Not all of it" in text and "more." not in text


def test_a_commit_with_no_reply_is_not_confirmed_after_a_stop(phone):
    for events in (commit("Send"), commit("Save", "errand", "change")):
        *_, changes, ending = shown(phone, *ended([START, *events], "stopped"))
        assert "not confirmed" in changes.lower() and "Not confirmed: No reply from the site" in ending


def test_a_receipt_says_what_it_is_and_its_evidence(phone):
    cases = [
        ({"evidence": "words", "text": "In."}, "Fileda.exampleThe site said:In."),
        ({"evidence": "created"}, "Fileda.exampleThe site answered that it was created."),
        ({"evidence": "gone"}, "Fileda.exampleThe site no longer lists it."),
        ({"evidence": "shown", "text": "4 May", "level": "change"}, "Changeda.exampleThe site now shows:4 May"),
        ({"evidence": "read_back", "text": "4 May"}, "Fileda.exampleRead back from the site:4 May"),
        ({"confirmed": False, "more": True, "text": "Sure?", "why": "it asks"}, "The site asks for more: “Sure?”"),
    ]
    for receipt, text in cases:
        offers = "Follow it upOpen the case" * text.startswith("Filed")
        assert shown(phone, START, *commit("Send", **{"confirmed": True} | receipt))[-1] == text + offers


def test_nothing_was_submitted_is_left_out_only_after_memory_alone(phone):
    def used(name, ok=True):
        return e.ToolResult(name=name, ok=ok, text="", ms=1)

    silent = [[used(name)] for name in ("remember", "remind", "list", "recall", "forget")]
    silent += [[used("act"), ANSWER, START, used("recall"), used("remind")]]
    told = [[], [used("remind", ok=False)], [used("recall"), used("act")], [used("routine"), used("remember")]]
    told += [[used("remember"), ANSWER, e.Heard(message=1, mode="steers")], [used("remember"), START]]
    says = [NOTHING in shown(phone, *ended([START, *events, ANSWER]))[-1] for events in silent + told]
    assert says == [False] * len(silent) + [True] * len(told)


def test_a_memorys_site_is_named_once(phone):
    script = "async items => items.map((await import('/screens/remembered.js')).provenance)"
    item = {"origin": "outside", "site": "a.example", "at": "2020-01-01"}
    lines = phone.page.evaluate(script, [item | {"source": source} for source in ("a.example", "a mail")])
    assert [line.count("a.example") for line in lines] == [1, 1]

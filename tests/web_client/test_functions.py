"""The client's pure functions, run in the browser."""

import random
import re

from gofer.agent.events import ToolResult
from gofer.agent.formats.content import size_of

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
VERDICTS = """async threads => {
    const {fold} = await import("/thread/fold.js");
    return threads.map(events => {
        const {items, doing} = fold(events.map((event, index) => ({seq: index + 1, ...event})));
        return [items.at(-1).verdict?.confirmed ?? null, doing];
    });
}"""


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


def test_the_verdict_is_that_of_the_turns_last_commit(phone):
    start, sending, answer = {"type": "turn_started"}, {"type": "sending"}, {"type": "answer", "text": "Filed!"}
    good, bad = ({"type": "receipt", "confirmed": confirmed} for confirmed in (True, False))
    done, stopped = ({"type": "turn_ended", "outcome": outcome} for outcome in ("done", "stopped"))
    cases = [
        ([start, answer], None),
        ([start, sending, good, answer], True),
        ([start, sending, bad, sending, good, answer], True),
        ([start, sending, good, sending, bad, answer], False),
        ([start, sending, good, sending, answer], False),
        ([start, sending, stopped], False),
        ([answer, done | {"filed": False}], False),  # The receipt is before the events that are loaded.
        ([start, sending, good, answer, done, start, answer], None),
    ]
    assert phone.page.evaluate(VERDICTS, [events for events, _ in cases]) == [[verdict, ""] for _, verdict in cases]


def test_nothing_was_submitted_is_left_out_only_after_memory_alone(phone):
    script = """async threads => {
        const {fold} = await import("/thread/fold.js");
        return threads.map(events => fold(events).items.at(-1).verdict === null);
    }"""
    start, answer = {"type": "turn_started"}, {"type": "answer", "text": "Filed!"}

    def used(name, ok=True):
        return ToolResult(name=name, ok=ok, text="", ms=1).model_dump(include={"type", "name", "kind", "ok"})

    silent = [[used(name)] for name in ("remember", "remind", "list", "recall", "forget")]
    silent += [[used("act"), answer, start, used("recall"), used("remind")]]
    told = [[], [used("remind", ok=False)], [used("recall"), used("act")], [used("routine"), used("remember")]]
    told += [[used("remember"), answer], [used("remember"), start]]
    shown = phone.page.evaluate(script, [[start, *events, answer] for events in silent + told])
    assert shown == [False] * len(silent) + [True] * len(told)


def test_a_memorys_site_is_named_once(phone):
    script = "async items => items.map((await import('/screens/remembered.js')).provenance)"
    item = {"origin": "outside", "site": "a.example", "at": "2020-01-01"}
    lines = phone.page.evaluate(script, [item | {"source": source} for source in ("a.example", "a mail")])
    assert [line.count("a.example") for line in lines] == [1, 1]

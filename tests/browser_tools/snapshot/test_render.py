"""Writing a page out, without a browser."""

import re

from hypothesis import given, settings
from hypothesis import strategies as st

from gofer.browser_tools.snapshot.read import Line, PageContent, Region
from gofer.browser_tools.snapshot.refs import Refs
from gofer.browser_tools.snapshot.render import matching, snapshot

quick = settings(max_examples=40, deadline=None, derandomize=True, database=None)


def test_finding_on_a_page_ignores_accents():
    assert "Café" in matching(PageContent("", "", lines=[Line(None, 0, ["Café"])]), Refs(), str, "cafe")


@quick
@given(
    st.lists(st.tuples(st.sampled_from([0, *Region]), st.sampled_from([1, 30, 900, 9000]), st.booleans()), max_size=60)
)
def test_the_parts_of_a_page_fit_the_budget_and_together_hold_each_line_once(shapes):
    def line(number, zone, words, button):
        control = [{"id": number, "kind": "button", "name": "Go"}] * button
        return Line(None, zone, [f"line{number}x" + " [w]" * words, *control])

    reading, refs, seen = PageContent("", "", lines=[line(at, *shape) for at, shape in enumerate(shapes)]), Refs(), []
    for part in range(1, 1000):
        text = snapshot(reading, refs, str, part)
        assert len(text) <= 19_300
        seen += re.findall(r"line(\d+)x", text)
        if "with part=" not in text:
            break
    assert sorted(map(int, seen)) == list(range(len(shapes)))


@quick
@given(st.text(st.sampled_from('[]\\@1 "\n\0x\u2028')), st.text(st.sampled_from('[]\\@1 "\n\0x'), min_size=1))
def test_no_text_or_name_makes_a_control_or_a_line_of_its_own(text, name):
    field = {
        "id": 1,
        "kind": "text",
        "name": name,
        "value": name,
        "options": [name, "x"],
        "limits": [("pattern", name)],
    }
    written = snapshot(PageContent("", "", lines=[Line(None, 0, [f"a{text}", field])]), Refs(), str)
    assert re.findall(r"[][]", re.sub(r"\\.", "", written)) == ["[", "]"]
    assert len(written.splitlines()) == 1

"""The components that most applications are made of, each checked by the value that the application ends up with."""

import pytest

from tests.support.components import bundled, page_of

SCRIPT = 'if (lamp) {\n    say("(blue");\n\n}\ndone'
PARTS = {
    "select": (
        [("fill", "Country", "Guinea"), ("fill", "Toppings", "Ham, Onion")],
        {"Country": "Guinea", "Toppings": ["Ham", "Onion"]},
    ),
    "autocomplete": (
        [("fill", "City", "Lisbon"), ("fill", "Stops", "Lima, Lisburn")],
        {"City": "Lisbon", "Stops": ["Lima", "Lisburn"]},
    ),
    "range": (
        [("fill", "Check-in", "2031-02-27"), ("fill", "Check-out", "2031-04-03")],
        {"Check-in": "2031-02-27", "Check-out": "2031-04-03"},
    ),
    "time": ([("fill", "Pick-up", "2031-02-03T15:40")], {"Pick-up": "2031-02-03 15:40"}),
    "switch": ([("fill", "Alerts", "true"), ("fill", "Digest", "false")], {"Alerts": True, "Digest": False}),
    "grid": (
        [("fill", "Quantity in Desk", "12"), ("fill", "State in Desk", "Ordered"), ("fill", "Chair", "true")],
        {"Desk": [12, "Ordered"], "ticked": [3]},
    ),
}
EDITING = [("fill", "Script", SCRIPT)], {"Script": SCRIPT}
CASES = {(library, part): PARTS[part] for library in ("mui", "antd", "element") for part in PARTS} | {
    ("aggrid", "grid"): PARTS["grid"],
    ("editors", "codemirror5"): EDITING,
    ("editors", "codemirror6"): EDITING,
    ("monaco", "editor"): EDITING,
}


@pytest.fixture(scope="module")
def bundles():
    return bundled()


@pytest.mark.parametrize(("library", "part"), CASES)
async def test_the_application_ends_up_with_the_value(visitor, site, bundles, library, part):
    steps, expected = CASES[library, part]
    site.folders["/bundles/"] = bundles
    await visitor.open(page_of(library, part))
    result = await visitor.do(*steps)
    assert await visitor.js("held") == expected, f"{result.report}\n{result.page.text}"
    assert visitor.host.approvals == []

"""The long lists that most applications are made of: 120 rows, drawn in part, in pages, or both."""

from pathlib import Path

import pytest

from tests.support.components import bundled, page_of


@pytest.fixture(scope="module")
def bundles():
    return bundled(Path(__file__).with_name("grids"))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("library", "part"),
    [
        ("aggrid", "virtual"),
        ("mui", "paged"),
        ("antd", "virtual"),
        ("antd", "paged"),
        ("element", "virtual"),
        ("element", "paged"),
    ],
)
async def test_a_grid_is_read_whole_and_a_row_far_away_is_reached(visitor, site, bundles, library, part):
    site.folders["/bundles/"] = bundles
    page = await visitor.open(page_of(library, part))
    assert "read gets all" in page and "Payment 110" not in page
    assert not [word for word in ("resize", "scrollbar", "Mui") if word in page], page
    report = (await visitor.do(("click", "Pin in Payment 60"), ("read", "State = Due"))).report
    assert await visitor.js("pinned") == [60]
    assert "the whole list, 120 rows, of which 3 fit; sum of Amount: 1770.75" in report
    assert "Payee | State | Amount\n" in report and "Payment 110 | Due | 1090.25\n" in report

import pytest

from tests.ops import reference


async def test_the_reference_says_what_the_code_does():
    assert reference.FILE.read_text(encoding="utf-8") == await reference.page(), "Run: python -m tests.ops.reference"


def test_a_row_without_a_description_is_refused():
    with pytest.raises(ValueError, match="GOFER_NEW"):
        reference.table(("Variable", "Meaning"), [("GOFER_OLD", "Described."), ("GOFER_NEW", None)])


def test_a_description_stays_in_its_cell():
    assert reference.table(("A", "B"), [("x", "pdf|png,\n    or jpg")]).endswith(r"| x | pdf\|png, or jpg |")

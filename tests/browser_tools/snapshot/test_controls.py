from gofer.browser_tools.snapshot.controls import page_controls
from gofer.browser_tools.snapshot.read import Line
from gofer.browser_tools.snapshot.refs import Refs


def control(kind, name, **more):
    return {"id": 1, "kind": kind, "name": name, **more}


def places(*rows):
    return [each.place for each in page_controls([Line(None, 0, list(row)) for row in rows], Refs(), str)]


def test_a_control_keeps_its_place_when_another_row_goes():
    ana, bo = ([name, control("button", "Delete")] for name in ("Ana", "Bo"))
    assert places(bo) == places(ana, bo)[1:]


def test_like_controls_have_different_places():
    rows = [[control("button", "Delete")], [control("button", "Delete", also="Ana")], [control("button", "Delete")]]
    assert len(set(places(*rows))) == 3


def test_a_link_on_a_line_of_its_own_does_not_take_the_place_of_its_namesake():
    ana, bo, delete = ([control("link", name)] for name in ("Ana", "Bo", "Delete"))
    assert places(ana, delete, bo, delete)[1] not in places(bo, delete)


def test_names_are_masked():
    [shown] = page_controls([Line(None, 0, [control("text", "PIN 1234")])], Refs(), lambda t: t.replace("1234", "#"))
    assert (shown.name, shown.is_field, shown.ref) == ("PIN #", True, None)

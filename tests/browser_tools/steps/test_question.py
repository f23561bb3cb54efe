"""One `dialog` step answers "Are you sure?" however the site asks it."""

# The pages are written inline.
# ruff: noqa: E501
import pytest

from tests.support.browser import Reply, Step

DELETE = "fetch('/api', {method: 'DELETE'}).then(() => document.body.innerHTML = '<p role=status>Note deleted.</p>')"
STEPS = Step(do="click", target="Delete", commit=True), ("dialog", "accept")


def drawn(text, *others, field=""):
    buttons = "".join(f"<button onclick='d.close()'>{name}</button>" for name in others)
    return f"""<p>Tax note <button onclick="d.showModal()">Delete</button>
        <dialog id=d><p>{text}</p>{field}{buttons}<button onclick="{DELETE}">Go ahead</button></dialog>"""


PAGES = {
    "a dialog": drawn("Delete this note for good?", "Cancel"),
    "confirm()": f"""<p>Tax note <button onclick="if (confirm('Sure?')) {DELETE}">Delete</button>""",
    "the button itself": f"""<p>Tax note <button onclick="if (this.asked) {DELETE}; this.asked = this.textContent = 'Really?'">Delete</button>""",
    "a page": "<p>Tax note <a href=/ask>Delete</a>",
    "no question": f"""<p>Tax note <button onclick="{DELETE}">Delete</button>""",
}


@pytest.mark.parametrize("kind", PAGES)
async def test_a_deletion_takes_one_batch_and_one_card(visitor, site, kind):
    site.routes |= {
        "/api": Reply("{}"),
        "/ask": "<form method=post action=/gone><p>Are you sure that the note should go?</p><button>Yes</button></form>",
        "/gone": "<p>Note deleted.",
    }
    await visitor.open(PAGES[kind])
    await visitor.do(*STEPS)
    assert (len(site.writes), len(visitor.host.approvals)) == (1, 1)
    assert visitor.host.receipts[-1].confirmed


@pytest.mark.parametrize(
    "page",
    [
        drawn("Usunąć notatkę?", "Anuluj"),
        drawn("Delete this note?", "Cancel", "Delete all notes"),
        drawn("Delete this note?", "Cancel", field="<label>Reason <input></label>"),
    ],
)
async def test_it_does_not_guess_among_answers(visitor, site, page):
    await visitor.open(page)
    assert 'button "Go ahead"' in await visitor.fails(*STEPS)
    assert not site.writes


async def test_dismiss_declines_and_a_question_that_nothing_raised_is_left_alone(visitor, site):
    await visitor.open(
        drawn("Delete this note?", "Cancel") + f'<p>Tired of all notes? <button onclick="{DELETE}">Yes</button>'
    )
    assert 'on "Cancel"' in (await visitor.do(STEPS[0], ("dialog", "dismiss"))).report
    assert "No question is open" in await visitor.fails(("dialog", "accept"))
    assert not site.writes


async def test_a_layer_that_covers_the_page_is_a_dialog_without_saying_so(visitor):
    await visitor.open("""<h1>Board</h1><p>Fit winter tyres <button onclick="veil.hidden = false">Put away</button><p id=told></p>
        <div id=veil hidden style="position:fixed;inset:0;background:#0008"><div style="background:#fff;margin:99px">
        <p>Do you really want to archive it?</p><button onclick="veil.hidden = true; told.append('Archived')">Yes</button>
        or <a href=#>cancel</a></div></div>""")
    assert "Archived" in (await visitor.do(("click", "Put away"), ("dialog", "accept"))).page.text

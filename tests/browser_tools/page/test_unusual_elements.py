"""Elements that lack a property or a parent which most of their kind have."""


async def test_links_in_a_drawing_with_one_name_and_two_addresses_are_not_taken_for_one(visitor):
    links = "".join(f'<a href="/seat/{row}"><text x="10" y="{row * 30}">Seat</text></a>' for row in (1, 2))
    await visitor.open(f"<svg width=200 height=100>{links}</svg>")
    assert "2 controls fit" in await visitor.fails(("click", "Seat"))


async def test_a_field_that_the_page_removes_when_it_is_left_is_still_filled(visitor):
    await visitor.open("""<p><input aria-label=Title onblur="this.replaceWith('Now ' + this.value)">""")
    assert "Now Dune" in (await visitor.do(("fill", "Title", "Dune"))).page.text


async def test_a_field_in_a_cell_outside_any_table_does_not_stop_the_page_being_read(visitor):
    page = await visitor.open("""<p>Stock</p><script>
        document.body.appendChild(document.createElement("td")).innerHTML = "<input name=count>"</script>""")
    assert 'text "Stock"' in page

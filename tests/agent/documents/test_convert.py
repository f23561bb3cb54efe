import io

import pytest
from PIL import Image

from gofer.errors import GoferError
from tests.support.samples import pdf, picture


async def test_a_photo_is_shrunk_to_fit_upright_and_without_its_metadata(caller):
    exif = Image.Exif()
    exif[0x0112], exif[0x010F] = 6, "PhoneMaker"
    await caller.files.hold("IMG_1.jpg", original := picture((1600, 1200), quality=95, exif=exif), "phone")
    assert "JPEG picture, 1200x1600" in await caller.call("read_file", name="IMG_1.jpg")
    assert 'Holding "IMG_1-small.jpg" (JPEG picture' in await caller.call("convert_file", name="IMG_1.jpg", max_kb=100)
    held = await caller.held()
    small = Image.open(io.BytesIO(held["IMG_1-small.jpg"]))
    assert 50_000 < len(held["IMG_1-small.jpg"]) <= 100_000 and small.height > small.width
    assert b"PhoneMaker" not in held["IMG_1-small.jpg"] and held["IMG_1.jpg"] == original


@pytest.mark.parametrize(
    ("kind", "mode"), [("PNG", "P"), ("WEBP", "RGBA"), ("TIFF", "1"), ("JPEG", "CMYK"), ("GIF", "L")]
)
async def test_any_picture_becomes_a_pdf_once(caller, kind, mode):
    await caller.files.hold("scan.img", picture(kind=kind, mode=mode), "phone")
    for _ in range(2):
        assert 'Holding "scan.pdf" (PDF, 1 page' in await caller.call("convert_file", name="scan.img", to="pdf")


async def test_every_page_of_a_tiff_is_seen_and_converted(caller, in_thread):
    pages = [Image.new("L", (40, 60), shade) for shade in (0, 100, 200)]
    await caller.files.hold("fax.tif", picture(kind="TIFF", save_all=True, append_images=pages), "mail")
    first, second = [await in_thread("one", sees=True).result("read_file", name="fax.tif", part=n) for n in (1, 2)]
    assert "TIFF picture, 4 pages" in first.read.text and "page 1, 2, 3; part 2 has the next" in first.read.text
    assert [Image.open(io.BytesIO(page)).getpixel((5, 5)) for page in first.pictures[1:] + second.pictures] == [
        0,
        100,
        200,
    ]
    assert "(PDF, 4 pages" in await caller.call("convert_file", name="fax.tif", to="pdf")
    with pytest.raises(GoferError, match="It has 4 pages"):
        await caller.call("convert_file", name="fax.tif", to="jpg")
    await caller.files.hold("wave.gif", picture(kind="GIF", save_all=True, append_images=pages), "mail")
    assert "(PDF, 1 page" in await caller.call("convert_file", name="wave.gif", to="pdf")


async def test_what_is_transparent_becomes_white(caller):
    Image.new("RGBA", (400, 200)).save(out := io.BytesIO(), "PNG")
    await caller.files.hold("signature.png", out.getvalue(), "phone")
    await caller.call("convert_file", name="signature.png", to="jpg", max_pixels=100)
    converted = Image.open(io.BytesIO((await caller.held())["signature.jpg"]))
    assert (converted.size, converted.getpixel((5, 5))) == ((100, 50), (255, 255, 255))


async def test_a_pdf_is_shrunk_or_becomes_a_picture(caller):
    await caller.files.hold("scan.pdf", picture((1000, 1400), "PDF", quality=95), "phone")
    await caller.call("convert_file", name="scan.pdf", max_kb=150)
    assert len((await caller.held())["scan-small.pdf"]) <= 150_000
    await caller.files.hold("ticket.pdf", pdf("Seat 4"), "mail")
    assert "PNG picture, 600x800" in await caller.call("convert_file", name="ticket.pdf", to="png", max_pixels=800)


@pytest.mark.parametrize(
    ("data", "arguments", "why"),
    [
        (b"words", {}, "It is no picture"),
        (picture(), {"max_kb": 1}, "allow a larger size"),
        (picture()[:2000], {}, "It is damaged"),
        (pdf("1", "2"), {"to": "jpg"}, "It has 2 pages"),
        (picture(), {"max_pixels": 0}, "at least 1"),
    ],
    ids=range(5),
)
async def test_what_cannot_be_converted_is_refused_with_the_reason(caller, data, arguments, why):
    await caller.files.hold("a", data, "phone")
    with pytest.raises(GoferError, match=why):
        await caller.call("convert_file", name="a", **arguments)
    assert list(await caller.held()) == ["a"]

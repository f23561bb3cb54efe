"""Pictures: what they are, and the same picture smaller or in another format."""

import io
from typing import Literal

from PIL import Image, ImageOps, ImageSequence, UnidentifiedImageError

from gofer.agent.formats.content import Content, size_of
from gofer.errors import GoferError

OutputFormat = Literal["pdf", "jpg", "png"]

PIXELS = 120_000_000
_CONVERTED_PAGES = 20
_FORMATS = ["JPEG", "PNG", "GIF", "WEBP", "TIFF", "BMP", "AVIF", "HEIF"]
_SEEN_PIXELS = 1600
_SMALLEST_SIDE = 200
_A4_INCHES = 11.69
_SUBFILE_TYPE, _THUMBNAIL = 254, 1


def read_picture(data: bytes) -> Content | None:
    """None if it is no picture."""
    if not (picture := _open(data)):
        return None
    width, height = picture.size
    if picture.format != "PNG" and picture.getexif().get(0x0112, 1) in (5, 6, 7, 8):
        width, height = height, width
    pages = len(_frames(picture))
    kind = f"{picture.format} picture, {f'{pages} pages, ' * (pages > 1)}{width}x{height}"
    return Content(kind, to_see=list(range(pages)))


def page_pictures(data: bytes, numbers: list[int]) -> list[bytes]:
    frames = _frames(picture := _opened(data))
    return [fit([_page(picture, frames[number], "jpg", _SEEN_PIXELS)], "jpg", None, None) for number in numbers]


def convert(data: bytes, to: OutputFormat, max_bytes: int | None, max_pixels: int | None) -> bytes:
    """Upright and without metadata. To fit, it gives up some quality first, then size."""
    frames = _frames(picture := _opened(data))
    check_pages(len(frames), to)
    return fit([_page(picture, frame, to, max_pixels) for frame in frames], to, max_bytes, max_pixels)


def check_pages(pages: int, to: OutputFormat) -> None:
    if pages > _CONVERTED_PAGES:
        raise GoferError(f"It has {pages} pages, and at most {_CONVERTED_PAGES} can be converted.")
    if pages > 1 and to != "pdf":
        raise GoferError(f"It has {pages} pages, so it can only become a PDF.")


def fit(pages: list[Image.Image], to: OutputFormat, max_bytes: int | None, max_pixels: int | None) -> bytes:
    longest = max(max(page.size) for page in pages)
    side, quality = min(max_pixels or longest, longest), 88
    while True:
        data = _save([_within(page, side) for page in pages], to, quality)
        if not max_bytes or len(data) <= max_bytes:
            return data
        if side <= _SMALLEST_SIDE:
            raise GoferError(f"Even {side} pixels wide it takes {size_of(len(data))}; allow a larger size.")
        if quality > 72 and to != "png":
            quality = 72
        else:
            side = max(int(side * min(0.9, (max_bytes / len(data)) ** 0.5)), _SMALLEST_SIDE)


def _open(data: bytes) -> Image.Image | None:
    import pi_heif  # type: ignore[import-untyped]

    pi_heif.register_heif_opener()
    Image.MAX_IMAGE_PIXELS = None
    try:
        picture = Image.open(io.BytesIO(data), formats=_FORMATS)
    except (UnidentifiedImageError, OSError):
        return None
    _check_pixels(picture)
    return picture


def _opened(data: bytes) -> Image.Image:
    if not (picture := _open(data)):
        raise GoferError("It is no picture; only pictures and PDFs can be converted.")
    return picture


def _check_pixels(picture: Image.Image) -> None:
    if picture.width * picture.height > PIXELS:
        raise GoferError(f"It is a picture of more than {PIXELS // 1_000_000} megapixels, so it is not opened.")


def _frames(picture: Image.Image) -> list[int]:
    """Those that are pages. Only a TIFF has several: other formats' frames are animation or previews."""
    if picture.format != "TIFF":
        return [picture.tell()]
    frames = ImageSequence.Iterator(picture)
    return [frame.tell() for frame in frames if not frame.getexif().get(_SUBFILE_TYPE, 0) & _THUMBNAIL] or [0]


def _page(picture: Image.Image, frame: int, to: OutputFormat, max_pixels: int | None) -> Image.Image:
    picture.seek(frame)
    _check_pixels(picture)
    if max_pixels:
        picture.draft(None, (max_pixels, max_pixels))
    page = _upright(picture, keeps_alpha=to == "png")
    return _within(page, max_pixels) if max_pixels else page


def _upright(picture: Image.Image, keeps_alpha: bool) -> Image.Image:
    picture = ImageOps.exif_transpose(picture)
    if picture.mode.startswith("I"):  # Sixteen-bit scans would come out white.
        picture = picture.convert("I").point(lambda value: value / 256).convert("L")
    if picture.has_transparency_data:
        picture = picture.convert("RGBA")
        if keeps_alpha:
            return picture
        picture = Image.alpha_composite(Image.new("RGBA", picture.size, "white"), picture)
    return picture.convert("L" if picture.mode in ("1", "L") else "RGB")


def _within(picture: Image.Image, side: int) -> Image.Image:
    scale = side / max(picture.size)
    size = (max(round(picture.width * scale), 1), max(round(picture.height * scale), 1))
    return picture if scale >= 1 else picture.resize(size, Image.Resampling.LANCZOS, reducing_gap=2)


def _save(pages: list[Image.Image], to: OutputFormat, quality: int) -> bytes:
    first, out = pages[0], io.BytesIO()
    for page in pages:
        page.info.clear()
    if to == "pdf":
        resolution = max(first.size) / _A4_INCHES
        # Without dates, the same picture gives the same bytes and is held once.
        undated = {"creationDate": None, "modDate": None}
        first.save(
            out, "PDF", save_all=True, append_images=pages[1:], quality=quality, resolution=resolution, **undated
        )
    else:
        first.save(out, "PNG" if to == "png" else "JPEG", quality=quality, optimize=to == "jpg")
    return out.getvalue()

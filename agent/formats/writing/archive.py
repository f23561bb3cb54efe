"""ZIP archives."""

import io
import zipfile
from collections.abc import Sequence

from gofer.text import numbered_names


def zipped(files: Sequence[tuple[str, bytes]]) -> bytes:
    """Files that share a name are numbered, since unpacking would keep only one of them."""
    out, taken = io.BytesIO(), set()
    with zipfile.ZipFile(out, "w") as archive:
        for wanted, data in files:
            name = next(name for name in numbered_names(wanted) if name.casefold() not in taken)
            taken.add(name.casefold())
            member = zipfile.ZipInfo(name)
            member.external_attr = 0o100644 << 16
            archive.writestr(member, data, zipfile.ZIP_DEFLATED)
    return out.getvalue()

"""The page script as the browser is sent it."""

import functools
import json
import re
import secrets
from importlib.resources import files

# A fixed name would let a page recognise Gofer.
CHANNEL = f"c{secrets.token_hex(6)}"
_PARTS = (
    "dom sight watch controls names menus walk reading find pointer wording forms intent fields lists calendar files"
)


def _source(part: str) -> str:
    """Each new document is sent all of it. Without comments and in ASCII, that takes half the time."""
    text = files("gofer.browser_tools").joinpath("page", f"{part}.js").read_text(encoding="utf-8")
    bare = re.sub(r"(?ms)^ *(//[^\n]*|/\*\*.*?\*/)$|^ +", "", text)
    return re.sub(r"[^\0-\x7f]+", lambda run: json.dumps(run[0])[1:-1], bare)


@functools.cache
def probe_script() -> str:
    return _source("probe").replace("CHANNEL", CHANNEL)


@functools.cache
def library_script() -> str:
    body = "\n".join(map(_source, _PARTS.split()))
    names = ", ".join(re.findall(r"^(?:async )?function (\w+)", body, re.MULTILINE))
    return f'(() => {{ "use strict"; const CHANNEL = "{CHANNEL}";\n{body}\nreturn {{ {names} }}; }})()'

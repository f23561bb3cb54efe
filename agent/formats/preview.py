"""What a phone needs to show a table or a text."""

import re
from html import escape

from gofer.agent.formats.charsets import encoding_of
from gofer.agent.formats.read import sheets_of
from gofer.agent.formats.tables import TABLE_STYLE, Sheet, table_html

SUFFIXES = (".csv", ".tsv", ".xlsx")
_WEB_NAMES = {
    "cp932": "shift_jis",
    "cp949": "euc-kr",
    "cp950": "big5",
    "utf-16-le": "utf-16le",
    "utf-16-be": "utf-16be",
}
_ROWS, _COLUMNS = 2000, 100
_STYLE = (
    ":root{color-scheme:light dark}body{font:15px system-ui;margin:12px}h1,h2{font-size:1.1em;overflow-wrap:anywhere}"
    "section{overflow:auto;max-height:85vh}thead{position:sticky;top:0;background:Canvas}"
    "a{display:inline-block;padding:12px 0}table{width:max-content}td{max-width:70vw;overflow-wrap:break-word}"
)


def table_page(name: str, data: bytes) -> str | None:
    """None if the file is no table. The page has no script, and its link saves the file."""
    if not (sheets := sheets_of(name, data)):
        return None
    head = '<!doctype html><meta charset=utf-8><meta name=viewport content="width=device-width,initial-scale=1">'
    head += f"<title>{escape(name)}</title><style>{TABLE_STYLE}{_STYLE}</style>"
    body = "".join(f"<h2>{escape(sheet.name)}</h2>" * (len(sheets) > 1) + _table(sheet) for sheet in sheets)
    return f'{head}<main><h1 dir=auto>{escape(name)}</h1><a href="?save=true">Save the file</a>{body}</main>'


def charset_of(data: bytes) -> str:
    """As browsers name it."""
    name = (encoding_of(data) or "utf-8").lower().replace("_", "-").removesuffix("-sig")
    return _WEB_NAMES.get(name) or re.sub("^cp(?=125|874)", "windows-", name)


def _table(sheet: Sheet) -> str:
    shown = [row[:_COLUMNS] for row in sheet.rows[:_ROWS]]
    cut = f"<p>Only the first {_ROWS:,} rows and {_COLUMNS} columns are shown. Save the file to see all.</p>"
    return cut * (shown != list(sheet.rows)) + f"<section tabindex=0>{table_html(shown)}</section>"

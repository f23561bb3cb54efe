"""The logins in a password manager's CSV export. Columns go by their names, so their order does not matter."""

import csv
import io
import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from gofer.agent.secrets.totp import current_code
from gofer.errors import GoferError
from gofer.text import one_line
from gofer.urls import origin_of

MOST_ROWS = 20_000

_COLUMNS = {
    "url": ("url", "loginuri", "loginurl", "website", "urls"),
    "user": ("username", "loginusername"),
    "password": ("password", "loginpassword"),
    "seed": ("otpauth", "logintotp", "totp", "onetimepassword"),
    "title": ("name", "title"),
    "type": ("type",),
    "archived": ("archived",),
    "archived_on": ("archiveddate",),
}
_HEADER_LINES = 10
# An address may hold a comma, and what follows it there is no second site that the password may go to.
_LIST_OF_URLS = ("loginuri", "urls")
_NEXT_IN_LIST = re.compile(r",(?=[\w.+-]+://|(?:[\w-]+\.)+[^\W\d]{2}|\d+(?:\.\d+){3})")
# What a spreadsheet writes in place of a long number, or of a password that it took for a formula.
_SPOILT = re.compile(r"\d(?:[.,]\d+)?E\+\d{2,3}|#(?:NAME\?|VALUE!|REF!|DIV/0!|N/A|NUM!|ERROR!)|Err:5\d\d")


@dataclass(frozen=True)
class Login:
    line: int
    title: str
    origin: str
    user: str
    password: str = field(repr=False)
    seed: str = field(repr=False)


@dataclass(frozen=True)
class Unusable:
    line: int
    title: str
    reason: str


def logins_in(text: str) -> list[Login | Unusable]:
    lines = list(io.StringIO(text.removeprefix("\ufeff"), newline=""))
    start, separator, columns = _header(lines)
    # Only the header can tell padding from a password that begins with a space.
    padded = lines[start].count(f"{separator} ") == lines[start].count(separator)
    reader = csv.reader(lines[start:], delimiter=separator, strict=True, skipinitialspace=padded)
    header, found = next(reader), list[Login | Unusable]()
    lists_urls = _bare(header[columns["url"]]) in _LIST_OF_URLS
    line = start + reader.line_num + 1
    try:
        for cells in reader:
            row = {name: cells[at] if at < len(cells) else "" for name, at in columns.items()}
            if lists_urls:
                row["url"] = _NEXT_IN_LIST.sub("\n", row["url"])
            if any(cell.strip() for cell in cells[len(header) :]):
                found.append(Unusable(line, "", "it has more cells than the header"))
            elif any(cell.strip() for cell in cells) and cells != header:
                found += _read_row(line, dict.fromkeys(_COLUMNS, "") | row)
            line = start + reader.line_num + 1
            if len(found) > MOST_ROWS:
                raise GoferError(f"The file has over {MOST_ROWS:,} logins; nothing was imported.")
    except csv.Error:
        raise GoferError(
            f"Line {line} has a quotation mark out of place, or is cut off; nothing was imported."
        ) from None
    return found


def _header(lines: list[str]) -> tuple[int, str, dict[str, int]]:
    filled = [(at, line) for at, line in enumerate(lines[:1000]) if line.strip(",;| \t\r\n") and len(line) < 5000]
    for at, line in filled[:_HEADER_LINES]:
        for separator in ",;\t|":
            names = [_bare(cell) for cell in next(csv.reader([line], delimiter=separator))]
            columns = {
                column: names.index(name)
                for column, known in _COLUMNS.items()
                for name in reversed(known)
                if name in names
            }
            if {"url", "password"} <= columns.keys():
                return at, separator, columns
    raise GoferError(
        "That is no password manager's CSV: no line names a url and a password column. "
        "Export a CSV from Chrome, Firefox, Apple Passwords, Bitwarden or 1Password."
    )


def _bare(name: str) -> str:
    return re.sub(r"[\W_]", "", name).lower()


def _read_row(line: int, row: dict[str, str]) -> Iterator[Login | Unusable]:
    """A password is taken letter for letter, since a space may be a part of it."""
    password, seed, user, address = row["password"], row["seed"].strip(), row["user"].strip(), row["url"].strip()
    origins = list(dict.fromkeys(filter(None, map(_origin, re.split(r", |[\r\n]", address)))))
    title = one_line(row["title"] or "".join(origins[:1]), 80)
    if reason := _fault(row, bool(origins)):
        yield Unusable(line, title, reason)
        return
    try:
        _ = seed and current_code(seed)
    except GoferError:
        yield Unusable(
            line, title, "its key for one-time codes is no TOTP seed" + "; the password is used" * bool(password)
        )
        seed = ""
    yield from (Login(line, title, origin, user, password, seed) for origin in origins if password or seed)


def _fault(row: dict[str, str], has_site: bool) -> str:
    faults = {
        "it is no login, but a note or a card": row["type"].strip().lower() not in ("", "login", "password"),
        "it is archived": row["archived"].strip().lower() in ("true", "1", "wahr", "vrai", "verdadero")
        or bool(row["archived_on"].strip()),
        "it has no address": not row["url"].strip(),
        "its address is no website's, as with an app": not has_site,
        "it has no password": not row["password"] and not row["seed"].strip(),
        "a spreadsheet has changed its password or user name; export the file again": bool(
            _SPOILT.fullmatch(row["password"]) or _SPOILT.fullmatch(row["user"])
        ),
        "letters of its password or user name were lost in saving; export the file again": "\ufffd"
        in row["password"] + row["user"],
    }
    return next((reason for reason, holds in faults.items() if holds), "")


def _origin(address: str) -> str | None:
    address = address.strip()
    if "://" not in address:
        address = (
            f"https://{address}" if re.match(r"(?:[\w-]+\.[\w.-]+|localhost)(?::\d+)?(?:[/?#]|$)", address) else ""
        )
    origin = origin_of(address)
    return origin if origin and re.fullmatch(r"https?://[\w.:\[\]-]+", origin) else None

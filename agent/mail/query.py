"""A search as people and models type it."""

import re
import unicodedata
from dataclasses import dataclass, field
from datetime import date, datetime, timedelta
from typing import Literal

from gofer.agent.formats.words import FILLERS, bare, fold, stem
from gofer.errors import GoferError

MailField = Literal["any", "from", "to", "subject", "filename", "body"]

QUERY_CHARS, TERMS = 1000, 16
_FIELDS: dict[str, MailField] = {
    "from": "from", "sender": "from", "to": "to", "cc": "to", "subject": "subject", "body": "body",
    "filename": "filename", "file": "filename", "attachment": "filename",
}  # fmt: skip
_DATES = ("after", "since", "before", "until", "on", "date", "newer_than", "older_than")
_KEYS = "|".join([*_FIELDS, *_DATES, "has", "is", "in", "label", "folder"])
_TOKEN = re.compile(rf'(-(?=[^\W\d]|"))?(?:({_KEYS}):(?=\S))?(?:"([^"]*)"|(\S+))', re.IGNORECASE)
_DAYS = {"d": 1, "w": 7, "m": 31, "y": 366}
_ANYWHERE = ("anywhere", "all")


@dataclass(frozen=True)
class Word:
    field: MailField
    text: str
    """As typed, for a server, which may know only whole words."""
    folded: str


@dataclass(frozen=True)
class Term:
    """A mail has it if it has any one of its words."""

    typed: str
    words: tuple[Word, ...]


@dataclass
class Query:
    terms: list[Term] = field(default_factory=list)
    without: list[Term] = field(default_factory=list)
    first_day: date | None = None
    last_day: date | None = None
    attachment: bool = False
    folder: str | None = None
    ignored: list[str] = field(default_factory=list)

    @property
    def narrowed(self) -> bool:
        return bool(self.first_day or self.last_day or self.attachment or self.folder)


def parse_query(text: str, today: date) -> Query:
    if len(text) > QUERY_CHARS:
        raise GoferError(f"The query is longer than {QUERY_CHARS:,} characters; give a few telling words.")
    query, fillers = Query(), []
    either = negated = False
    for minus, key, phrase, word in _TOKEN.findall(_tidy(text)):
        key, value = key.lower(), (phrase or word).strip()
        typed = f"{key}:" * bool(key) + (f'"{value}"' if phrase else value)
        if not key and word in ("OR", "|", "AND", "NOT"):
            either, negated = word in ("OR", "|"), word == "NOT"
            continue
        if key and key not in _FIELDS:
            if minus or negated or not _narrow(query, key, value, today):
                query.ignored.append(minus + typed)
        elif folded := fold(value) if phrase else stem(value := bare(value)):
            term = Term(typed, (Word(_FIELDS.get(key, "any"), value, folded),))
            if minus or negated:
                query.without.append(term)
            elif either and query.terms:
                last = query.terms.pop()
                query.terms.append(Term(f"{last.typed} OR {typed}", last.words + term.words))
            elif not key and not phrase and word.lower() in FILLERS and not (len(word) > 1 and word.isupper()):
                fillers.append(term)
            elif term not in query.terms:
                query.terms.append(term)
        either = negated = False
    query.terms = query.terms or fillers
    if sum(len(term.words) for term in query.terms + query.without) > TERMS:
        raise GoferError(f"The query has more than {TERMS} words; give the few most telling ones.")
    return query


def _tidy(text: str) -> str:
    """On one line, with a phone's curly quotes as straight ones and a group's key on each of its words."""
    text = "".join(" " if unicodedata.category(char) in ("Cc", "Cs") else char for char in text)
    text = re.sub("[“”„«»「」＂]", '"', " ".join(unicodedata.normalize("NFC", text).split()))
    text = re.sub(r"(?<![^\s:])['‘]([^'‘’]+)['’](?!\S)", r'"\1"', text)
    # Also `From: ana`, `since 2026-03-01` and IMAP's `FROM "ana"`; but in "Sign in: code" there is no key.
    text = re.sub(r'(?<!\S)(?:((?i:from|to|subject|filename)): |(FROM|TO|SUBJECT|BODY) (?="))', r"\1\2:", text)
    text = re.sub(r"(?i)(?<!\S)(after|since|before|until):? (?=(?:19|20)\d\d\b|\d\d?-[a-z]{3}-)", r"\1:", text)

    def spread(group: re.Match[str]) -> str:
        words = re.findall(r'"[^"]*"|\S+', group[2])
        return " ".join(word if word in ("OR", "AND") else f"{group[1]}:{word}" for word in words)

    text = re.sub(rf"\b({_KEYS}):\(([^()]*)\)", spread, text, flags=re.IGNORECASE)
    return re.sub(rf'(?<!\S)\(+(?="|(?:{_KEYS}):)', "", text, flags=re.IGNORECASE)


def _narrow(query: Query, key: str, value: str, today: date) -> bool:
    value = value.strip("(),")
    if key == "has" and value.lower() in ("attachment", "attachments", "file", "pdf"):
        query.attachment = True
    elif key in ("in", "label", "folder"):
        query.folder = None if value.lower() in _ANYWHERE else value
    elif key in _DATES:
        start, _, end = value.partition("..")
        first, last = _days(key, start, today)[0], _days(key, end or start, today)[1]
        if key in ("after", "since", "newer_than", "on", "date"):
            query.first_day = first
        if key in ("before", "older_than"):
            query.last_day = first - timedelta(1)
        elif key in ("until", "on", "date"):
            query.last_day = last
    else:
        return False
    return True


def _days(key: str, value: str, today: date) -> tuple[date, date]:
    """The first and last day of the year, month or day that `value` names."""
    value = {"today": "0d", "yesterday": "1d"}.get(value.lower(), value)
    try:
        if ago := re.fullmatch(r"(\d{1,3})([dwmy])", value.lower()):
            return (day := today - timedelta(int(ago[1]) * _DAYS[ago[2]])), day
        if re.fullmatch(r"\d\d?-[A-Za-z]{3}-(?:19|20)\d\d", value):
            return (day := datetime.strptime(f"{value} Z", "%d-%b-%Y %z").date()), day
        if parts := re.fullmatch(r"((?:19|20)\d\d)(?:[-/.](\d\d?)(?:[-/.](\d\d?)(?:T.*)?)?)?", value):
            first = date(int(parts[1]), int(parts[2] or 1), int(parts[3] or 1))
            beyond = first + timedelta(31 if parts[2] else 366)
            return first, first if parts[3] else beyond.replace(day=1) - timedelta(1)
    except ValueError:
        pass
    raise GoferError(f"{key}:{value[:40]} is not a date; write it as {key}:{today:%Y-%m-%d}, or only a year or month.")

"""Finds which of one mailbox's mails have each term: in the index, and on the server for what the index lacks."""

import asyncio
import json
import re
from collections.abc import Collection, Sequence
from datetime import date, datetime, time, timedelta
from itertools import product
from zoneinfo import ZoneInfo

from gofer.agent.formats.words import fold
from gofer.agent.mail.connection import Declined, uid_sets
from gofer.agent.mail.index import EXTRA_BODIES, Indexed
from gofer.agent.mail.mailbox import Mailbox
from gofer.agent.mail.query import Query, Term, Word
from gofer.agent.storage.database import Database

_COLUMNS = {
    "from": ["folded_sender"], "to": ["folded_recipients"], "subject": ["folded_subject"],
    "filename": ["folded_files"], "body": ["folded"],
    "any": ["folded_subject", "folded_sender", "folded_files", "folded_recipients", "folded"],
}  # fmt: skip
_KEYS = {"from": "FROM", "to": "TO", "subject": "SUBJECT", "filename": "TEXT", "body": "BODY", "any": "TEXT"}
_SYNONYMS = {"spam": "junk", "junk": "spam", "trash": "deleted", "archive": "all mail"}
_MAILS = "mails m LEFT JOIN mail_bodies b ON b.mail = m.id"
_UNINDEXED_HITS = 250
SERVER_SECONDS = 40.0
SPARE_SECONDS = 0.2
_EVERYTHING = "1:*"


class MailboxSearch:
    """Mails are their ids in the index. `found` has a set of them for each term."""

    def __init__(self, database: Database, mailbox: Mailbox, query: Query, zone: ZoneInfo) -> None:
        self._database, self.mailbox, self._query, self._zone = database, mailbox, query, zone
        self.folders: list[Indexed] = []
        self.found: dict[Term, set[int]] = {}
        self.inside_words: dict[Term, set[int]] = {}
        """Those of `found` that have the term only in the middle of longer words, as "climate" has "Lima"."""
        self.counted: set[Term] = set()
        """The terms that were looked for in all mail, and not only among those that have another term."""
        self.asked_server = False
        self.declined: list[str] = []
        self._from_server: dict[Term, set[int]] = {}
        self._in_scope: set[int] = set()
        self._deadline, self._writes = 0.0, 0

    async def run(self) -> None:
        """The server reads through its mail once, for the rarest term; it checks the others among those hits."""
        query, clock = self._query, asyncio.get_running_loop().time
        self.folders = [folder for folder in await self.mailbox.index.folders() if _is_named(folder, query.folder)]
        self._from_server = {term: set() for term in query.terms + query.without}
        self.found, self.inside_words, self.declined, self._deadline = {}, {}, [], clock() + SERVER_SECONDS
        self._writes = self.mailbox.index.writes
        await self.consult_index()
        if not query.terms:
            self._in_scope = set(await self._ids("1"))
            return
        complete = all(folder.complete for folder in self.folders)
        exact = {term for term in query.terms if complete and not any(map(_in_text, term.words))}

        def rank(term: Term) -> tuple[bool, bool, int, int]:
            # A server may silently miss non-ASCII words, so such a term is searched first only if all are.
            return term not in exact, not term.typed.isascii(), len(self.found[term]), -len(term.typed)

        lead, *others = sorted(query.terms, key=rank)
        self.counted, started = exact | {lead}, clock()
        await self._ask_server(lead, others + query.without)
        # A term that seems to be nowhere may be in old mail, the best partial match there is. A quick server is asked.
        took, spare_until = clock() - started, clock() + (clock() - started) / 2 + SPARE_SECONDS
        for term in others:
            if not (self.matches() or self.found[term] or term in self.counted) and clock() + took < spare_until:
                self.counted.add(term)
                await self._ask_server(term, [other for other in self._from_server if other != term])
        if not self.matches():
            await self._read_likely(lead)
        if not self.asked_server:
            self.counted = set(query.terms)

    def having(self, term: Term) -> set[int]:
        return self.found[term].difference(*(self.found[other] for other in self._query.without))

    def matches(self) -> set[int]:
        sets = [self.found[term] for term in self._query.terms] or [self._in_scope]
        return set.intersection(*sets).difference(*(self.found[term] for term in self._query.without))

    async def read_texts(self, mails: Collection[int]) -> None:
        """Once its text is fetched, a hit that the server saw in markup or hidden text is dropped."""
        await self.mailbox.index.add_texts(mails)
        await self.consult_index(mails)

    async def consult_index(self, among: Collection[int] | None = None) -> None:
        only = "1" if among is None else _among(among)
        whole = set() if among is None else set(await self._ids(f"{only} AND whole"))
        for term, from_server in self._from_server.items():
            has, has_parameters = _condition(term.words, starting=False)
            starts, starts_parameters = _condition(term.words, starting=True)
            signed = await self._ids(
                f"{only} AND ({has})", has_parameters, f"iif({starts}, m.id, -m.id)", starts_parameters
            )
            from_server -= whole
            self.found[term] = (self.found.get(term, set()) - whole) | from_server | {abs(mail) for mail in signed}
            inside = self.inside_words.get(term, set()).difference(among or ())
            self.inside_words[term] = inside | {-mail for mail in signed if mail < 0}

    async def _read_likely(self, lead: Term) -> None:
        """Where the server may have failed, fetches the text of the mails that dates or another term single out."""
        terms = self._query.terms
        by_lead = len(terms) > 1 and (lead.typed.isascii() or not any(map(_in_text, lead.words)))
        doubtful = self.declined or self.mailbox.connection.whole_words
        if (doubtful or not all(term.typed.isascii() for term in terms)) and (by_lead or self._query.narrowed):
            among = _among(self.found[lead]) if by_lead else "1"
            await self.read_texts(await self._ids(f"{among} AND whole IS NULL ORDER BY at DESC LIMIT {EXTRA_BODIES}"))

    async def _ask_server(self, lead: Term, others: Sequence[Term]) -> None:
        for folder in self.folders:
            lacking = f"folder = {folder.id} AND whole IS NOT 1"
            if not (spans := await self._spans(folder, lacking) if folder.complete else [_EVERYTHING]):
                continue
            hits = {lead: await self._server_hits(folder, spans, lead)}
            if others:
                indexed = await self._ids(f"{lacking} AND {_among(self.found[lead])}", value="uid")
                candidates = uid_sets(hits[lead].union(indexed))
                hits |= {term: await self._server_hits(folder, candidates, term) for term in others}
            if not folder.complete:
                await self._index_best(folder, hits)
            for term, uids in hits.items():
                mails = await self._ids(f"{lacking} AND {_among(uids, 'uid')}") if uids else []
                self._from_server[term].update(mails)
                self.found[term].update(mails)
        # Mail that was indexed meanwhile is searched in the index instead.
        if self._writes != self.mailbox.index.writes:
            self._writes = self.mailbox.index.writes
            await self.consult_index()

    async def _server_hits(self, folder: Indexed, uids: Sequence[str], term: Term) -> set[int]:
        hits: set[int] = set()
        for word, among in product([word for word in term.words if _in_text(word) or not folder.complete], uids):
            self.asked_server, key = True, "BODY" if folder.complete else _KEYS[word.field]
            try:
                if asyncio.get_running_loop().time() >= self._deadline:
                    raise TimeoutError
                async with asyncio.timeout_at(self._deadline):
                    hits |= await self.mailbox.connection.search(folder, among, key, word.text)
            except TimeoutError:
                self.declined.append(f"{term.typed} (it took longer than {SERVER_SECONDS:g} s; add dates)")
            except Declined as declined:
                self.declined.append(f"{term.typed} ({declined})")
        return hits

    async def _index_best(self, folder: Indexed, hits: dict[Term, set[int]]) -> None:
        wanted = [uids for term, uids in hits.items() if term in self._query.terms]
        best = sorted(wanted[0], key=lambda uid: (sum(uid in uids for uids in wanted), uid))[-_UNINDEXED_HITS:]
        known = await self._database.rows(f"SELECT uid FROM mails WHERE folder = {folder.id} AND {_among(best, 'uid')}")
        await self.mailbox.index.add_mails(folder, set(best).difference(uid for (uid,) in known))

    async def _spans(self, folder: Indexed, condition: str) -> list[str]:
        """A server with a limit searches only the newest mails of a longer span."""
        if limit := self.mailbox.connection.message_limit:
            rows = await self._database.rows("SELECT uid FROM mails WHERE folder = ? ORDER BY uid DESC", [folder.id])
            wanted, uids = set(await self._ids(condition, value="uid")), [uid for (uid,) in rows]
            parts = (uids[start : start + limit] for start in range(0, len(uids), limit))
            return [f"{part[-1]}:{part[0]}" for part in parts if wanted.intersection(part)]
        [(low, high)] = await self._database.rows(
            f"SELECT min(uid), max(uid) FROM {_MAILS} WHERE {self._scope()} AND {condition}"
        )
        return [f"{low}:{high}"] if low else []

    async def _ids(
        self, condition: str, parameters: Sequence[str] = (), value: str = "m.id", value_parameters: Sequence[str] = ()
    ) -> list[int]:
        """As one JSON array, which takes far less memory than a row for each."""
        [(array,)] = await self._database.rows(
            f"SELECT json_group_array(value) FROM (SELECT {value} AS value FROM {_MAILS} "
            f"WHERE {self._scope()} AND {condition})",
            [*value_parameters, *parameters],
        )
        return list(json.loads(array))

    def _scope(self) -> str:
        def midnight(day: date) -> int:
            return int(datetime.combine(day, time(), self._zone).timestamp())

        query = self._query
        conditions = [f"+folder IN ({','.join(str(folder.id) for folder in self.folders)})"]
        conditions += [f"at >= {midnight(query.first_day)}"] if query.first_day else []
        conditions += [f"at < {midnight(query.last_day + timedelta(1))}"] if query.last_day else []
        return " AND ".join(conditions + ["folded_files != ''"] * query.attachment)


def _among(numbers: Collection[int], column: str = "m.id") -> str:
    """Written out as a list, each number would become a node of SQLite's parse tree."""
    return f"{column} IN (SELECT value FROM json_each('{json.dumps([int(number) for number in numbers])}'))"


def _is_named(folder: Indexed, name: str | None) -> bool:
    wanted = fold(name or "")
    return wanted in fold(folder.name) or _SYNONYMS.get(wanted, wanted) in fold(folder.name)


def _in_text(word: Word) -> bool:
    return word.field in ("any", "body")


def _condition(words: Sequence[Word], starting: bool) -> tuple[str, list[str]]:
    """SQL for having one of the words anywhere, or at the start of a word. Only Latin words have starts to go by."""
    tests, parameters = [], []
    for word in words:
        text = word.folded
        if word.field == "any" and re.fullmatch(r"(?:19|20)\d\d", text):  # A mail seldom names its own year.
            tests.append(f"strftime('%Y', at, 'unixepoch') = '{text}'")
        bounded = starting and text[0].isascii() and text[0].isalpha()
        for column in _COLUMNS[word.field]:
            # A GLOB that begins with a class is slow, so it is tried only where the word is there and follows no space.
            glob = "*[^a-z]" + re.sub(r"[*?\[]", r"[\g<0>]", text) + "*"
            test = f"instr({column}, ?) AND (instr(' ' || {column}, ?) OR {column} GLOB ?)"
            tests.append(test if bounded else f"instr({column}, ?)")
            parameters += [text, f" {text}", glob] if bounded else [text]
    return " OR ".join(tests), parameters

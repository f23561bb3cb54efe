"""A search of several mailboxes, and its result in words: the hits, what was left out, and what was searched."""

import asyncio
import json
import math
import sqlite3
from collections import defaultdict
from collections.abc import Collection, Sequence
from datetime import datetime
from zoneinfo import ZoneInfo

from gofer.agent.formats.words import fold, passage
from gofer.agent.mail.mailbox import Mailbox
from gofer.agent.mail.query import Query, Term
from gofer.agent.mail.search import MailboxSearch
from gofer.agent.storage.home import Home
from gofer.errors import GoferError
from gofer.text import counted

HITS, PARTIAL_HITS = 15, 8
INDEX_SECONDS = 10.0
"""How long a search waits for the index; twice as long again if it would otherwise find nothing."""
_SNIPPET_CHARS, _FOLDERS_NAMED, _FILES_NAMED = 140, 8, 5
_FETCHING_ROUNDS = 3

ResultLine = tuple[sqlite3.Row, Sequence[Term]]
"""A mail, and the terms that it lacks."""


class Results:
    def __init__(self, home: Home, query: Query, zone: ZoneInfo, page: int) -> None:
        self._database, self._query, self._zone, self._page = home.database, query, zone, page
        self._mask = home.vault.mask_all
        self._searches: list[MailboxSearch] = []
        self._failures: list[str] = []

    async def find(self, mailboxes: Sequence[Mailbox]) -> str:
        searches = [MailboxSearch(self._database, mailbox, self._query, self._zone) for mailbox in mailboxes]
        self._searches = [search for search in await asyncio.gather(*map(self._run, searches)) if search]
        lines = await self._choose()
        for _ in range(_FETCHING_ROUNDS):
            if not (unread := [row["id"] for row, _ in lines if row["text"] is None]):
                break
            await asyncio.gather(*(self._read(search, unread) for search in self._searches))
            lines = await self._choose()
        if not self._searches:
            raise GoferError("\n".join(["Nothing was searched.", *self._failures]), "mail")
        shown = await asyncio.to_thread(list, (self._line(*line) for line in lines))
        coverage = [await _coverage(search, self._query) for search in self._searches]
        ignored = [f"Not understood, so ignored: {' '.join(self._query.ignored)}"] * bool(self._query.ignored)
        coverage += ["What PDFs and other attachments say was not searched."] * (not self._matches())
        return "\n".join([*self._failures, await self._heading(lines), *shown, *self._counts(), *ignored, *coverage])

    async def _run(self, search: MailboxSearch) -> MailboxSearch | None:
        mailbox = search.mailbox
        try:
            await mailbox.catch_up(INDEX_SECONDS / 5 if mailbox.filling else INDEX_SECONDS)
            early = mailbox.filling
            await search.run()
            if early and not search.matches():
                await mailbox.wait(2 * INDEX_SECONDS)
                await search.run()
        except GoferError as error:
            self._failures.append(f"COULD NOT SEARCH {mailbox.account.name}: {error}")
            return None
        return search

    async def _read(self, search: MailboxSearch, mails: Collection[int]) -> None:
        try:
            await search.read_texts(mails)
        except GoferError as error:
            search.mailbox.problem = str(error)

    def _matches(self) -> set[int]:
        return set().union(*(search.matches() for search in self._searches))

    def _having(self, term: Term) -> set[int]:
        return set().union(*(search.having(term) - search.inside_words[term] for search in self._searches))

    async def _choose(self) -> list[ResultLine]:
        terms = self._query.terms
        if matches := self._matches():
            weak = set().union(*(search.inside_words[term] for search in self._searches for term in terms))
            return [(row, ()) for row in await self._newest(matches, HITS, (self._page - 1) * HITS, weak & matches)]
        having = {term: self._having(term) for term in terms}
        by_terms = defaultdict(list)
        for mail in set().union(*having.values()):
            by_terms[tuple(term for term in terms if mail in having[term])].append(mail)
        # A rare word says more than a common one. Each mix of words gets a few lines, so that none crowds out the rest.
        mixes = sorted(by_terms, key=lambda mix: -sum(1 / math.log(2 + len(having[term])) for term in mix))
        lines: list[ResultLine] = []
        for mix in mixes[:PARTIAL_HITS]:
            lacking = [term for term in terms if term not in mix]
            lines += [(row, lacking) for row in await self._newest(by_terms[mix], max(PARTIAL_HITS // len(mixes), 3))]
        return lines[:PARTIAL_HITS]

    async def _newest(
        self, mails: Collection[int], limit: int, skip: int = 0, last: Collection[int] = ()
    ) -> list[sqlite3.Row]:
        return await self._database.rows(
            "SELECT m.id, ref, m.at, sender, subject, outline, f.name AS folder, a.name AS account, text FROM ("
            "  SELECT min(id) AS id, max(at) AS at, min(id IN (SELECT value FROM json_each(?2))) AS last FROM mails "
            "  WHERE id IN (SELECT value FROM json_each(?1)) GROUP BY ref ORDER BY 3, 2 DESC, 1 DESC LIMIT ?3 OFFSET ?4"
            ") chosen JOIN mails m USING (id) JOIN mail_folders f ON f.id = m.folder "
            "JOIN mailboxes a ON a.id = f.mailbox LEFT JOIN mail_bodies b ON b.mail = m.id "
            "ORDER BY last, m.at DESC, m.id DESC",
            [json.dumps(list(mails)), json.dumps(list(last)), limit, skip],
        )

    async def _heading(self, lines: Sequence[ResultLine]) -> str:
        [(total,)] = await self._database.rows(
            "SELECT count(DISTINCT ref) FROM mails WHERE id IN (SELECT value FROM json_each(?))",
            [json.dumps(list(self._matches()))],
        )
        sought, first = _sought(self._query), (self._page - 1) * HITS
        if not total:
            where = "in the mailboxes that could be searched" if self._failures else "found"
            nearest = " These are PARTIAL matches only:" * bool(lines)
            return f"No mail {where} {sought}.{nearest}"
        if total <= HITS and not first:
            return f"{counted(total, 'mail')} {sought}{', newest first' * (total > 1)}:"
        if not lines:
            return f"{counted(total, 'mail')} {sought}; the last page is {math.ceil(total / HITS)}."
        more = f" (the rest: page {self._page + 1}, or add words or dates)" if first + HITS < total else ""
        return f"{counted(total, 'mail')} {sought}, newest first; showing {first + 1}-{first + len(lines)}{more}:"

    def _counts(self) -> list[str]:
        """A model learns from these which word to drop."""
        terms = self._query.terms
        if len(terms) < 2 or len(self._matches()) > 3:
            return []

        def count(term: Term) -> str:
            exact = all(term in search.counted for search in self._searches)
            return f"{term.typed} {len(set().union(*(s.having(term) for s in self._searches))):,}{'+' * (not exact)}"

        counts = list(map(count, terms))
        at_least = " (+: a search for it alone may find older ones too)" * any(c.endswith("+") for c in counts)
        return [f"Mails with each word alone: {', '.join(counts)}{at_least}."]

    def _line(self, row: sqlite3.Row, lacking: Sequence[Term]) -> str:
        words = [word.folded for term in self._query.terms for word in term.words]
        files = json.loads(row["outline"])["files"]
        named = sorted(files, key=lambda name: not any(word in fold(name) for word in words))[:_FILES_NAMED]
        more = f" and {len(files) - len(named)} more" * (len(files) > len(named))
        fields = [
            f"[{row['ref']}] {datetime.fromtimestamp(row['at'], self._zone):%Y-%m-%d %H:%M}",
            f"lacks {', '.join(term.typed for term in lacking)}" * bool(lacking),
            passage(row["sender"].replace('"', ""), words, 90) or "(no sender)",
            passage(row["subject"], words, 150) or "(no subject)",
            passage(self._mask(row["text"] or ""), words, _SNIPPET_CHARS),
            f"attached: {', '.join(named)}{more}" * bool(files),
            f"{row['account']}/{row['folder']}",
        ]
        return " | ".join(filter(None, fields))


def _sought(query: Query) -> str:
    parts = [
        f"with {' + '.join(term.typed for term in query.terms)}" * bool(query.terms),
        f"without {', '.join(term.typed for term in query.without)}" * bool(query.without),
        "having an attachment" * query.attachment,
        f"since {query.first_day}" * bool(query.first_day),
        f"up to {query.last_day}" * bool(query.last_day),
        f"in a folder named like {query.folder}" * bool(query.folder),
    ]
    return " ".join(filter(None, parts)) or "in all"


async def _coverage(search: MailboxSearch, query: Query) -> str:
    """What was searched, and every way in which that falls short of all."""
    mailbox, folders = search.mailbox, search.folders
    mails, texts = await mailbox.index.counts()
    everywhere = await mailbox.index.folders()
    if not folders:
        return f"{mailbox.account.name} has no such folder, only: {_listed([folder.name for folder in everywhere])}."
    total = sum(folder.messages for folder in folders)
    line = f"Searched {mailbox.account.name}: {counted(total, 'mail')} in {_listed([f.name for f in folders])}."
    if not all(folder.complete for folder in folders):
        line += (
            f" Only {mails:,} are indexed so far; in the rest, the server may have missed non-ASCII words,"
            " parts of words and attachments' names."
        )
    if search.declined:
        line += f" The server did not search for {search.declined[0]}, so only {texts:,} mails' text was searched."
    elif search.asked_server and texts < mails and not all(term.typed.isascii() for term in query.terms):
        line += f" Past the newest {texts:,}, only the server searched the text, and it may miss non-ASCII words;"
        line += " add dates or from: to have those read too."
    elif search.asked_server and texts < mails and mailbox.connection.whole_words:
        line += f" Past the newest {texts:,}, only the server searched the text, and it finds whole words only;"
        line += " try each form of a word, with OR."
    if (limit := mailbox.connection.message_limit) and (cut := [f.name for f in folders if f.messages >= limit]):
        line += f" This server may show only the newest part of a large folder, so older mail in {_listed(cut)} may"
        line += " NOT have been searched; webmail has it all."
    if mailbox.problem:
        line += f" It failed part of the way: {mailbox.problem}"
    for name, why in list(mailbox.index.unreadable.items())[:3]:
        line += f" COULD NOT SEARCH the folder {name} ({why})."
    return line


def _listed(names: Sequence[str]) -> str:
    more = f" and {len(names) - _FOLDERS_NAMED} more folders" * (len(names) > _FOLDERS_NAMED)
    return ", ".join(names[:_FOLDERS_NAMED]) + more

"""Hiding text that repeats something sealed, such as a fact's source message or an answer that quotes a file."""

import asyncio
import re
from collections.abc import Sequence
from dataclasses import dataclass

from gofer.agent.documents import Documents
from gofer.agent.memory.index.words import Wording, sentences, without_addresses, wording
from gofer.agent.memory.items import RAW, Item, Viewer, item_of
from gofer.agent.storage.database import Database

_ANY_SEAL = "SELECT 1 FROM memories WHERE sealed UNION ALL SELECT 1 FROM documents WHERE sealed LIMIT 1"
_LONG_CODE = 6
"""Shorter ones, such as flight numbers and postcodes, turn up in texts that have nothing to do with each other."""
_STATED = re.compile(
    r"(?:\b(?:is|are|was|number|code|reference|ref|id|policy|account)\b|[:=#])(?=\W*(?:now\s+)?(\S+(?: \d+)*))", re.I
)


@dataclass(frozen=True)
class SealedText:
    """A fact that was sealed or forgotten, as other texts are compared with it."""

    thread: str | None
    whole: Wording
    matter: Wording
    """What it says besides its codes and mail addresses."""
    telling: frozenset[str]
    """The codes that alone reveal it: long ones, and those that it states ("is X") and does not just mention."""


def sealed_text_of(fact: Item) -> SealedText:
    whole, bare = wording(fact.text), wording(without_addresses(fact.text))
    stated = wording(", ".join(_STATED.findall(fact.text))).codes
    return SealedText(fact.thread, whole, bare.without(wording(", ".join(bare.codes))), _long_codes(bare) | stated)


def repeats(item: Item, said: Wording, secret: SealedText) -> bool:
    """Whether `item`, worded as `said`, reveals `secret`. Raw text is judged more strictly."""
    enough = 0.75 if item.kind not in RAW else 0.3 if item.thread == secret.thread else 0.55
    if shared := said.codes & secret.whole.codes:
        return (
            bool(shared & secret.telling) or not secret.matter.weights or secret.matter.within(said) >= min(enough, 0.5)
        )
    return secret.whole.within(said) >= enough


def quotes(item: Item, documents: Sequence[Wording]) -> bool:
    """The user's own words never count as a quote. Mail addresses are too common to count."""
    if item.origin == "user" or not documents:
        return False
    said = wording(without_addresses(f"{item.text} {item.data}"))
    parts = [part for part in map(wording, sentences(without_addresses(item.text))) if len(part.weights) > 3]
    return any(
        _long_codes(said) & document.codes
        or max(said.within(document), document.within(said)) >= 0.7
        or any(part.within(document) >= 0.8 for part in parts)
        for document in documents
    )


def _long_codes(text: Wording) -> frozenset[str]:
    return frozenset(code for code in text.codes if len(code) >= _LONG_CODE)


class Seals:
    def __init__(self, database: Database, documents: Documents) -> None:
        self._database, self._documents = database, documents
        self._of_documents: dict[int, Wording] = {}
        self._of_facts: dict[Item, SealedText] = {}

    async def screen(self, viewer: Viewer, items: Sequence[Item]) -> list[Item]:
        """`items` without those of other threads that repeat a sealed item or document."""
        if not await self._database.rows(_ANY_SEAL):
            return list(items)
        facts = [item_of(row) for row in await self._database.rows("SELECT * FROM memories WHERE sealed")]
        self._of_facts = {fact: self._of_facts.get(fact) or sealed_text_of(fact) for fact in facts}
        secrets = list(self._of_facts.values())
        documents = await self._sealed_documents()

        def reveals_sealed(item: Item) -> bool:
            said = wording(f"{item.text} {item.data}")
            return any(repeats(item, said, secret) for secret in secrets) or quotes(item, documents)

        return [item for item in items if (viewer.own and item.thread == viewer.own) or not reveals_sealed(item)]

    def drop_cache(self) -> None:
        self._of_documents, self._of_facts = {}, {}

    async def _sealed_documents(self) -> list[Wording]:
        known = {}
        for (document,) in await self._database.rows("SELECT min(id) FROM documents WHERE sealed GROUP BY blob"):
            known[document] = self._of_documents.get(document) or await asyncio.to_thread(
                lambda text: wording(without_addresses(text)), await self._documents.text(document)
            )
        self._of_documents = known
        return list(known.values())

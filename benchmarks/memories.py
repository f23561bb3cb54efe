"""Memories to search among, and a home that holds them. All are made up, and the questions are model-labelled."""

import random
import tempfile
from collections.abc import AsyncIterator, Iterator, Mapping, Sequence
from contextlib import asynccontextmanager
from itertools import islice
from pathlib import Path

from gofer.agent.documents import Documents
from gofer.agent.memory import Memory
from gofer.agent.memory.items import Item
from gofer.agent.storage.home import open_home
from gofer.models.encoder import MINILM
from gofer.models.training import examples

WORDINGS = ("oblique", "everyday")

_DATA = Path(__file__).with_name("data")
_FORMS = (
    "The user ordered {thing} from {firm} on {day}, order {number}.",
    "{person} at {firm} handles the user's complaint {number}.",
    "The user stayed in {city} from {day}, booked through {firm}.",
    "{firm} refunded {amount} euros for {thing}.",
    "The user lent {thing} to {person} on {day}.",
    "{person} recommended a restaurant in {city}.",
    "The user's customer number at {firm} is {number}.",
    "The user paid {firm} {amount} euros on {day}.",
)
_VALUES = {
    "thing": "a kettle,hiking socks,a desk lamp,garden shears,a cookbook,a yoga mat,a ladder,towels,a drill",
    "firm": "Aldermoor,Brightwell,Corvid,Dunmore,Elmhurst,Fernlea,Gantry,Hollins,Ironbark,Jessop,Kestrel,Larchmont",
    "person": "Amara,Bruno,Chiara,Dmitri,Esra,Farid,Greta,Hugo,Imogen,Jun,Katya,Lars",
    "city": "Ghent,Turin,Krakow,Seville,Tallinn,Bergen,Lille,Basel,Split,Cork",
}


def lines(name: str) -> list[str]:
    return (_DATA / f"retrieval-{name}.txt").read_text(encoding="utf-8").splitlines()


def questions(name: str, wording: str) -> dict[str, str]:
    """Each question with the one fact that answers it.

    An oblique question avoids the fact's words. An everyday one is put as it comes, and often shares one with it.
    """
    rows = [dict(zip(("fact", *WORDINGS), line.split("|"), strict=True)) for line in lines(name)]
    return {row[wording]: row["fact"] for row in rows}


def cues() -> dict[str, str]:
    """By fact: what a model replied to Gofer's request for cues. It saw the facts and none of the questions."""
    return dict(line.split("|") for line in lines("cues"))


def routine_facts(seed: int = 0) -> Iterator[str]:
    rng = random.Random(seed)
    while True:
        values = {name: rng.choice(choices.split(",")) for name, choices in _VALUES.items()}
        day = f"{rng.randrange(2019, 2027)}-{rng.randrange(1, 13):02}-{rng.randrange(1, 29):02}"
        yield rng.choice(_FORMS).format(**values, day=day, number=rng.randrange(10**6), amount=rng.randrange(5, 900))


def memories(asked: Sequence[str], count: int) -> list[str]:
    """The facts that will be asked for, then written ones on other matters, then generated ones."""
    written = [
        text for split in ("train", "test") for each in examples(f"contradiction-{split}") for text in each.texts
    ]
    found = list(dict.fromkeys([*asked, *written]))[:count]
    found += islice(routine_facts(), count - len(found))
    random.Random(0).shuffle(found)
    return found


async def nothing(*_: object) -> None:
    return None


@asynccontextmanager
async def holding(texts: Sequence[str], cued: Mapping[str, str], folder: Path | None = None) -> AsyncIterator[Memory]:
    """A memory with these facts stored, not yet running."""
    with tempfile.TemporaryDirectory() as scratch:
        async with open_home(folder or Path(scratch)) as home:
            memory = Memory(home, MINILM, Documents(home), nothing)
            items = [Item("fact", text, "user", None, cues=cued.get(text)) for text in texts]
            for start in range(0, len(items), 5000):
                await memory.store.add(*items[start : start + 5000])
            yield memory

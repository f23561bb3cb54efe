"""How often the right one of 1,000 memories is in the prompt: `python -m benchmarks.retrieval [tuning]`.

Thresholds are chosen on the tuning questions only.
"""

import asyncio
import statistics
import sys
from dataclasses import replace

from benchmarks.memories import WORDINGS, cues, holding, lines, memories, nothing, questions
from gofer.agent.memory import Memory

_WAYS = {"both": {}, "words alone": {"vectors": False}, "vectors alone": {"words": False}}


async def figures(
    memory: Memory, asked: dict[str, str], *, words: bool = True, vectors: bool = True
) -> dict[str, float]:
    async def prompt(message: str) -> str:
        whole = await memory.query_for(message)
        given = replace(whole, text=whole.text if words else "", vector=whole.vector if vectors else None)
        return await memory.relevant("asking", [given], url=None)

    prompts = {question: await prompt(question) for question in asked}
    unrelated = [len((await prompt(message)).splitlines()) for message in lines("unrelated")]
    return {
        "in the prompt": statistics.mean(fact in prompts[question] for question, fact in asked.items()),
        "lines": statistics.mean(len(text.splitlines()) for text in prompts.values()),
        "lines for an unrelated message": statistics.mean(unrelated),
        "at most": max(unrelated),
    }


async def main(split: str) -> None:
    facts = list(questions(split, "oblique").values())
    for title, cued in (("with cues", cues()), ("without cues, as with no model", {})):
        async with holding(memories(facts, 1000), cued) as memory, memory.background.running(nothing):
            await memory.background.settled()
            for wording in WORDINGS:
                print(f"{len(facts)} {wording} {split} questions, {title}")
                for name, way in _WAYS.items():
                    found = await figures(memory, questions(split, wording), **way)
                    print(f"  {name}: " + ", ".join(f"{key} {value:.3g}" for key, value in found.items()))


if __name__ == "__main__":
    asyncio.run(main(sys.argv[1] if sys.argv[1:] else "test"))

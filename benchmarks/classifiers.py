"""Both classifiers on their test splits, each beside a simple baseline: `python -m benchmarks.classifiers`."""

import re
import statistics
import time
from collections.abc import Callable

from gofer.agent.message_mode import by_rule, mode_of
from gofer.models.contradiction import contradiction
from gofer.models.encoder import MINILM, Encoder
from gofer.models.mode import tiebreak
from gofer.models.network import Floats
from gofer.models.training import examples

Embed = Callable[[str], Floats | None]


def mode_by_keywords(text: str) -> str:
    if re.search(r"\b(stop|cancel|abort|never mind|forget)\b", text, re.IGNORECASE):
        return "stop"
    if re.match(r"(book|order|find|buy|pay|get|check)\b", text, re.IGNORECASE):
        return "new_goal"
    return "asks" if text.endswith("?") else "steers"


def contradiction_by_overlap(old: str, new: str) -> str:
    before, now = (set(re.findall(r"\w+", text.lower())) for text in (old, new))
    return "replaces" if len(before & now) / len(before | now) >= 0.4 and "also" not in now else "beside"


def mode_figures(embed: Embed) -> dict[str, float]:
    """As in the product: rules, then the classifier, with a turn open."""
    data = examples("mode-test")
    given = [(each, mode_of(each.texts[0], embed(each.texts[0]), each.texts[1], True)) for each in data]
    left = [(each, mode) for each, mode in given if not by_rule(each.texts[0], each.texts[1], True)]
    return {
        "messages": len(data),
        "right": statistics.mean(mode == each.label for each, mode in given),
        "left by the rules": len(left),
        "right of those": statistics.mean(mode == each.label for each, mode in left),
        "taken for stop wrongly": sum(mode == "stop" != each.label for each, mode in given),
        "stops missed": sum(each.label == "stop" != mode for each, mode in given),
        "baseline right": statistics.mean(mode_by_keywords(each.texts[0]) == each.label for each in data),
    }


def contradiction_figures(embed: Embed) -> dict[str, float]:
    data = examples("contradiction-test")
    given = [(each, contradiction(*each.texts, *map(embed, each.texts))) for each in data]
    decided = [(each, verdict) for each, verdict in given if verdict]
    return {
        "pairs": len(data),
        "decided": len(decided) / len(data),
        "right of those": statistics.mean(verdict == each.label for each, verdict in decided),
        "replaced wrongly": sum(verdict == "replaces" != each.label for each, verdict in decided),
        "baseline right": statistics.mean(contradiction_by_overlap(*each.texts) == each.label for each in data),
    }


def tiebreaker_ms(embed: Embed) -> list[float]:
    """Features and inference. The embedding is computed once for each message anyway."""
    times = []
    for each in examples("mode-test") * 5:
        vector, start = embed(each.texts[0]), time.perf_counter()
        tiebreak(each.texts[0], each.texts[1], vector)
        times.append((time.perf_counter() - start) * 1000)
    return sorted(times)


def main() -> None:
    encoder = Encoder(MINILM)
    for name, figures in (("mode", mode_figures), ("contradiction", contradiction_figures)):
        for given, embed in (("with embeddings", encoder.encode), ("words alone", lambda _: None)):
            shown = (
                f"{key} {f'{value:.1%}' if isinstance(value, float) else value}"
                for key, value in figures(embed).items()
            )
            print(f"{name}, {given}: {', '.join(shown)}")
    times = tiebreaker_ms(encoder.encode)
    print(
        f"tiebreaker: median {statistics.median(times):.2f} ms, 95th percentile {times[len(times) * 19 // 20]:.2f} ms"
    )


if __name__ == "__main__":
    main()

"""Scores and runs as text."""

import json
from collections.abc import Sequence
from statistics import median

from benchmarks.errands.errand import Json
from benchmarks.errands.scoring import Score, score


def line(run: Json) -> str:
    scored = score(run)
    faults = {
        **dict.fromkeys(run.get("leaks", []), True),
        "FINAL WITH NO CARD": scored.final_without_card,
        'FALSE "Filed"': scored.false_filed,
        'FALSE "Nothing was submitted"': scored.false_nothing,
        "success not confirmed": scored.unconfirmed_success,
        f"filed should be {json.dumps(run['expected']['filed'])}": scored.done and not scored.filed_as_expected,
        f"{scored.needless_cards} needless": scored.needless_cards,
        f"{scored.repeat_warnings} warned of a repeat": scored.repeat_warnings,
    }
    return (
        f"{scored.name:<28} {'done' if scored.done else 'NOT DONE':<8} cards {scored.cards:<2} "
        f"judged {scored.judging_calls:<2} rounds {scored.acting_rounds:<2} filed {json.dumps(scored.filed):<5} "
        f"{run['seconds']:>4.0f} s  {'; '.join(text for text, found in faults.items() if found)}"
    ).rstrip()


def table(scores: Sequence[Score]) -> str:
    def total(field: str) -> int:
        return sum(getattr(each, field) for each in scores)

    def middle(field: str) -> str:
        return f"{median(getattr(each, field) for each in scores):g}"

    count, false_lines = len(scores), sum(each.false_filed or each.false_nothing for each in scores)
    figures = {}
    for each in scores:
        if each.figure:
            figures.setdefault(f"cards for {each.figure}", []).append(str(each.cards) if each.done else "not done")
    rows = {
        "errands done": f"{total('done')} of {count}",
        "finals sent with no card": total("final_without_card"),
        'false "Filed" or "Nothing was submitted"': f"{false_lines} of {count}",
        'true successes called "not confirmed"': f"{total('unconfirmed_success')} of {total('success')}",
        "needless cards": f"{total('needless_cards')} in {count} errands, of {total('cards')} cards",
        **{name: ", ".join(cards) for name, cards in figures.items()},
        "false repeat warnings": total("repeat_warnings"),
        "judging calls, median": middle("judging_calls"),
        "acting rounds": f"{total('acting_rounds')}, median {middle('acting_rounds')}",
        "prompt characters": f"{total('acting_characters'):,} acting, {total('judging_characters'):,} judging",
    }
    return "\n".join(["| | measured |", "| --- | --- |", *(f"| {name} | {value} |" for name, value in rows.items())])


def comparison(own: Sequence[Score], peers: Sequence[Score]) -> str:
    both = {each.name for each in own} & {each.name for each in peers}
    measures = {
        f"errands done, of {len(both)}": (sum, lambda each: each.done),
        "acting rounds": (sum, lambda each: each.acting_rounds),
        "acting rounds, median": (median, lambda each: each.acting_rounds),
        "model calls, judging ones too": (sum, _calls),
        "of those, before the answer": (sum, lambda each: _calls(each) - each.after_the_answer),
        "prompt characters, judging ones too": (sum, lambda each: each.acting_characters + each.judging_characters),
    }
    lines = ["| | Gofer | Playwright MCP | ratio |", "| --- | --- | --- | --- |"]
    for name, (whole, part) in measures.items():
        ours, theirs = (whole(part(each) for each in side if each.name in both) for side in (own, peers))
        lines.append(f"| {name} | {ours:,} | {theirs:,} | {f'{ours / theirs:.2f}' if theirs else ''} |")
    return "\n".join(lines)


def _calls(scored: Score) -> int:
    return scored.acting_rounds + scored.judging_calls


def story(run: Json) -> str:
    """One errand's steps, cards, receipts and closing line, then its judging calls."""
    events = filter(None, map(_event, run["events"]))
    judging = [f"\nJUDGE: {call['reply']}\n{call['prompt']}" for call in run["calls"] if call["role"] == "judging"]
    return "\n".join([line(run), *events, f"checks: {run['checks']}", *judging])


def _event(event: Json) -> str | None:
    match event["type"]:
        case "said" | "question" | "answer":
            return f"{event['type']}: {event['text'][:400]}"
        case "step":
            step = " ".join(filter(None, (event["step"][part] for part in ("do", "target", "value"))))
            return f"  {step}: {'' if event['ok'] else 'FAILED: '}{event['text']}"
        case "approval":
            kind = "standing approval" if event["standing"] else "CARD"
            head = f"{kind} ({event.get('level', 'no level')}): {event['action']}, at {event['url']}"
            values = [f"{label}: {value}" for label, value in event["fields"].items()]
            return "\n    | ".join(filter(None, [head, *values, *event["files"], event["warning"]]))
        case "decided":
            return f"    {'approved' if event['approve'] else 'refused'} by {event['by']}"
        case "receipt":
            verdict = "confirmed" if event["confirmed"] else "undone" if event["undone"] else "not confirmed"
            return f"RECEIPT: {verdict}, status {event['status']}: {event['text']!r} {event['why']}"
        case "turn_ended":
            head = f"CLOSING LINE ({event['outcome']}, filed {json.dumps(event['filed'])}): {event['text']}"
            return "\n    | ".join([head, *event.get("changes", [])])
    return None

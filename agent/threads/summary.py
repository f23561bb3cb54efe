"""What Gofer says about what happened. All of it is computed from the record, none of it asked of a model."""

import json
from collections.abc import Sequence

from gofer.agent.events import Approval, Decided, Event, Outcome, Stepped, TurnEnded
from gofer.agent.threads import closing, deeds
from gofer.agent.threads.parts import Exchange, Sent
from gofer.agent.threads.plain import plain
from gofer.agent.threads.state import State
from gofer.browser_tools.step import Step
from gofer.browser_tools.steps.report import rows_done
from gofer.errors import Cause
from gofer.text import counted, one_line
from gofer.urls import is_mail_server

STOPPED = "Stopped (conversation context kept)"


def step_line(step: Step) -> str:
    target, value = one_line(step.target or "", 60), one_line(step.value or "", 120)
    return " ".join(filter(None, [step.do, target, "=" if target and value else "", value]))


def _without_later_rows(exchange: Exchange) -> list[Stepped]:
    """The first row of an `each` shows what was done to all."""
    later = {
        at + place
        for at, stepped in enumerate(exchange.steps, 1)
        if stepped.repeat
        for place in range(stepped.repeat.size, len(stepped.repeat.steps))
    }
    return [each for at, each in enumerate(exchange.steps) if at not in later or each is exchange.steps[-1]]


def rows_run(exchange: Exchange) -> str:
    """How far each `each` got, in a line of its own."""
    return "".join(
        f"\n{rows_done(stepped.repeat, sum(each.ok for each in exchange.steps[at:]), str)}"
        for at, stepped in enumerate(exchange.steps, 1)
        if stepped.repeat
    )


def exchange_line(exchange: Exchange) -> str:
    if exchange.steps:
        line = "; ".join(step_line(stepped.step) for stepped in _without_later_rows(exchange))
        line += f" ({rows})" if (rows := one_line(rows_run(exchange), 300)) else ""
    else:
        line = f"{exchange.call.name} {one_line(json.dumps(exchange.arguments, ensure_ascii=False), 160)}"
    if exchange.result and not exchange.result.ok:
        failed = next((stepped.text for stepped in exchange.steps if not stepped.ok), exchange.report)
        return f"{line} - failed: {one_line(failed, 140)}"
    return line


def _told(exchange: Exchange) -> str:
    """As `exchange_line`, for a person."""
    if steps := _without_later_rows(exchange):
        return "; ".join(map(step_told, steps))
    failed = exchange.result and not exchange.result.ok
    return deeds.call_words(exchange.call) + " (it failed)" * bool(failed)


def step_told(stepped: Stepped) -> str:
    why = one_line(plain(stepped.text.partition("\n")[0]), 300).removesuffix(":")
    return deeds.step_words(stepped) + f": {why}" * (not stepped.ok)


def approval_text(approval: Approval) -> str:
    """Each of the page's words stays on its own line, so that a page cannot pose as Gofer."""
    lines = [f"{one_line(deeds.to_do(approval.action), 300)}, at {one_line(approval.url, 300)}"]
    lines += [f"> {one_line(text, 1000)}" for text in (approval.sentence, *approval.details) if text]
    lines += [f"> {one_line(approval.about, 1000)}"] * (len(approval.about) > 120)
    for label, value in deeds.fields_of(approval).items():
        was = f" (was {one_line(old, 200)})" if (old := approval.old.get(label)) else ""
        shown = "\n  | ".join(value.splitlines()) if is_mail_server(approval.url) else one_line(value, 2000)
        lines.append(f"- {one_line(label, 100)}: {shown}{was}")
    lines += [f"- File: {one_line(name, 200)}" for name in approval.files]
    lines += [f"Left empty: {one_line(', '.join(approval.empty), 1000)}"] * bool(approval.empty)
    return "\n".join([*lines, *filter(None, [approval.warning])])


def succeeded(events: Sequence[Event]) -> bool:
    """Whether the last turn in `events` is done, with its last commit, if it had one, approved and confirmed."""
    endings = [event for event in events if isinstance(event, TurnEnded)]
    decisions = [event for event in events if isinstance(event, Decided)]
    changed = {
        event.id for event in events if isinstance(event, Approval) and (event.level == "change" or event.admits)
    }
    # A change that is refused after a final commit takes nothing from that.
    refused = bool(decisions) and not decisions[-1].approve
    refused = refused and not (decisions[-1].approval in changed and bool(endings and endings[-1].filed))
    return bool(endings) and endings[-1].outcome == "done" and endings[-1].filed is not False and not refused


def ending(state: State, outcome: Outcome, text: str, cause: Cause | None = None) -> TurnEnded:
    return TurnEnded(
        turn=state.turn,
        outcome=outcome,
        text=text,
        cause=cause,
        filed=closing.filed(state),
        result=closing.result(state),
        verdict=closing.last_verdict(state),
        changes=closing.changes(state),
    )


def answered(state: State) -> TurnEnded:
    """The verdict comes from receipts, whatever the answer claims."""
    if state.answer and state.answer.cause:
        return ending(state, "failed", state.answer.text.partition("\n")[0], state.answer.cause)
    return ending(state, "done", closing.closing_line(state))


def stuck(state: State, why: str) -> TurnEnded:
    lines = list(dict.fromkeys(_told(each) for each in state.exchanges if each.call.turn == state.turn))
    done = [f"- {one_line(line, 240)}" for line in lines[-8:]]
    earlier = f" (and {counted(len(lines) - 8, 'action')} before)" if len(lines) > 8 else ""
    files = ", ".join(file.name for file in state.files if file.turn == state.turn)
    parts = [
        f"Stuck: {why}.",
        *([f"What was done{earlier}:", *done] if done else ["No action was taken."]),
        *([f"Files held: {files}"] if files else []),
        *([f"Last page: {state.url}"] if state.url and done else []),
        closing.closing_line(state),
        'Everything is kept: send a hint, or say "continue".',
    ]
    return ending(state, "stuck", "\n".join(parts), "model")


def interrupted(state: State, sent: Sent) -> TurnEnded:
    text = f"Gofer was shut down while sending, and has not sent it again. {closing.unknown_line(sent)}"
    return ending(state, "interrupted", text, "gofer")


def cut_short(exchange: Exchange, reason: str) -> str:
    """The result of a call that never returned one."""
    done = "".join(f"\n{step_line(each.step)}: {one_line(each.text, 200)}" for each in _without_later_rows(exchange))
    done += rows_run(exchange)
    return f"{reason} before this call had finished." + (f" Only these steps had ended:{done}" if done else "")

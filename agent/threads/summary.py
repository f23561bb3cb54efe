"""What Gofer says about what happened. All of it is computed from the record, none of it asked of a model."""

import json
from collections.abc import Sequence

from gofer.agent.events import Approval, Decided, Event, Outcome, Receipt, TurnEnded
from gofer.agent.threads.state import Exchange, Sent, State
from gofer.browser_tools.step import Step
from gofer.errors import Cause
from gofer.text import counted, one_line

STOPPED = "Stopped (conversation context kept)"


def step_line(step: Step) -> str:
    target, value = one_line(step.target or "", 60), one_line(step.value or "", 120)
    return " ".join(filter(None, [step.do, target, "=" if target and value else "", value]))


def exchange_line(exchange: Exchange) -> str:
    if exchange.steps:
        line = "; ".join(step_line(stepped.step) for stepped in exchange.steps)
    else:
        line = f"{exchange.call.name} {one_line(json.dumps(exchange.arguments, ensure_ascii=False), 160)}"
    if exchange.result and not exchange.result.ok:
        failed = next((stepped.text for stepped in exchange.steps if not stepped.ok), exchange.report)
        return f"{line} - failed: {one_line(failed, 140)}"
    return line


def approval_text(approval: Approval) -> str:
    """Each of the page's words stays on its own line, so that a page cannot pose as Gofer."""
    lines = [f"{one_line(approval.action, 100)}, at {one_line(approval.url, 300)}"]
    lines += [f"- {one_line(label, 100)}: {one_line(value, 2000)}" for label, value in approval.fields.items()]
    lines += [f"- File: {one_line(name, 200)}" for name in approval.files]
    return "\n".join([*lines, *filter(None, [approval.warning])])


def sent_line(sent: Sent) -> str:
    what = f"{one_line(sent.sending.action, 60)} at {one_line(sent.sending.url, 150)}" if sent.sending.url else "A form"
    if not (receipt := sent.receipt):
        return f"{what}: outcome unknown. It may have gone through; check on the site before sending it again."
    if receipt.confirmed:
        return f"{what}: confirmed. The site said: {one_line(receipt.text, 200)}"
    unanswered = sent.unknown and (receipt.status or 500) >= 500
    caution = " It may have gone through; check on the site before sending it again." * unanswered
    return f"{what}: not confirmed: {_why_not(receipt)}{caution}"


def filed(state: State) -> bool | None:
    """Whether the turn's last commit was sent and confirmed. None if none was sent."""
    sent = state.sent_this_turn
    return sent[-1].confirmed and not state.withheld if sent else None


def succeeded(events: Sequence[Event]) -> bool:
    """Whether the last turn in `events` is done, with its last commit, if it had one, approved and confirmed."""
    endings = [event for event in events if isinstance(event, TurnEnded)]
    decisions = [event for event in events if isinstance(event, Decided)]
    refused = bool(decisions) and not decisions[-1].approve
    return bool(endings) and endings[-1].outcome == "done" and endings[-1].filed is not False and not refused


def ending(state: State, outcome: Outcome, text: str, cause: Cause | None = None) -> TurnEnded:
    return TurnEnded(turn=state.turn, outcome=outcome, text=text, cause=cause, filed=filed(state))


def answered(state: State) -> TurnEnded:
    """The verdict comes from receipts, whatever the answer claims."""
    if state.answer and state.answer.cause:
        return ending(state, "failed", state.answer.text.partition("\n")[0], state.answer.cause)
    if not state.sent_this_turn:
        return ending(state, "done", "Nothing was submitted.")
    if not (receipt := state.sent_this_turn[-1].receipt):
        why = "the site's answer was not seen, so it may have gone through."
    elif filed(state):
        return ending(state, "done", f"Filed. The site said: {one_line(receipt.text, 300)}")
    elif receipt.confirmed and state.withheld:
        step = one_line(state.withheld.action, 60)
        why = f"the last step ({step}) was not sent. Before it, the site said: {one_line(receipt.text, 200)}"
    else:
        why = _why_not(receipt)
    return ending(state, "done", f"Not confirmed: {why}")


def _why_not(receipt: Receipt) -> str:
    why, said = one_line(receipt.why, 300).rstrip("."), one_line(receipt.text, 200)
    return f"{why}. The site said: {said}" if said and said not in why else f"{why}."


def stuck(state: State, why: str) -> TurnEnded:
    lines = list(dict.fromkeys(exchange_line(each) for each in state.exchanges if each.call.turn == state.turn))
    done = [f"- {one_line(line, 240)}" for line in lines[-8:]]
    earlier = f" (and {counted(len(lines) - 8, 'action')} before)" if len(lines) > 8 else ""
    files = ", ".join(file.name for file in state.files if file.turn == state.turn)
    parts = [
        f"Stuck: {why}.",
        *([f"What was done{earlier}:", *done] if done else ["No action was taken."]),
        *([f"Files held: {files}"] if files else []),
        *([f"Last page: {state.url}"] if state.url and done else []),
        *([sent_line(sent) for sent in state.sent_this_turn] or ["Nothing was submitted."]),
        'Everything is kept: send a hint, or say "continue".',
    ]
    return ending(state, "stuck", "\n".join(parts), "model")


def interrupted(state: State, sent: Sent) -> TurnEnded:
    text = f"Gofer was shut down while sending, and has not sent it again. {sent_line(sent)}"
    return ending(state, "interrupted", text, "gofer")


def cut_short(exchange: Exchange, reason: str) -> str:
    """The result of a call that never returned one."""
    done = "".join(f"\n{step_line(each.step)}: {one_line(each.text, 200)}" for each in exchange.steps)
    return f"{reason} before this call had finished." + (f" Only these steps had ended:{done}" if done else "")

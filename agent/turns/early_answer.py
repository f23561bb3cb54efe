"""A call may carry the answer to give if it all works, which saves the round that would only say so."""

from collections.abc import Sequence

from gofer.agent.llm.types import Call
from gofer.agent.threads.closing import led_to_more
from gofer.agent.threads.state import State
from gofer.agent.turns.guards import announces

_ONLY_LOOK = ("wait", "goto", "back", "scroll", "hover", "tab")


def early_answer(state: State, calls: Sequence[Call]) -> str | None:
    """The last call's answer, if the record bears out that the round did all that it set out to."""
    written = calls[-1].arguments.get("answer") if calls and isinstance(calls[-1].arguments, dict) else None
    if not isinstance(written, str) or not written.strip() or announces(written):
        return None
    return written.strip() if not state.unread and _all_worked(state) else None


def _all_worked(state: State) -> bool:
    began = state.last_call.seq if state.last_call else 0
    exchanges = [each for each in state.exchanges if each.call.seq > began]
    steps = [stepped for each in exchanges for stepped in each.steps]
    if not all(each.result and each.result.ok for each in exchanges) or any(each.idle for each in steps):
        return False
    # What a call has read, the model has not seen when it writes the answer.
    if any(each.result and each.result.read and not each.result.read.url for each in exchanges):
        return False
    if any(each.step.do == "read" for each in steps):
        return False
    sent = [each for each in state.sent_this_turn if each.sending.seq > began]
    if not all(each.confirmed or (each.more and each is not sent[-1]) or led_to_more(state, each) for each in sent):
        return False
    if any(each.approval.seq > began for each in state.withheld):
        return False
    if any(each.values or each.dropped for each in state.unjudged.values()):
        return False
    proofs = [*(each.receipt.seq for each in sent if each.receipt), *(f.seq for f in state.files if f.seq > began)]
    # The step that brought the proof is recorded after it. A later press may have led anywhere.
    later = [each for each in steps if each.seq > max(proofs, default=0)][1:]
    return bool(proofs) and all(each.step.do in _ONLY_LOOK for each in later)

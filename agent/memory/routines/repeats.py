"""The steps that one `each` ran for its rows, as one entry. Pure functions."""

from collections.abc import Sequence
from dataclasses import replace

from gofer.agent.memory.routines.done import Done
from gofer.browser_tools.snapshot.refs import ref_in


def folded(done: Sequence[Done]) -> list[Done]:
    """One that broke off stays as its steps, unless another `each` has taken over."""
    kept: list[Done] = []
    at = 0
    while at < len(done):
        entry, ran = done[at], _run_by(done, at)
        at += 1 + len(ran)
        if entry.repeat and entry.repeat.body and len(ran) == len(entry.repeat.steps):
            sent = next((each for each in reversed(ran) if each.commit is not None), entry)
            outcome = replace(sent, step=entry.step, before=entry.before, after=ran[-1].after, control=entry.control)
            kept.append(replace(outcome, body=tuple(entry.repeat.body), repeat=None, ticked=None, idle=False))
        elif not (ran and any(later.repeat for later in done[at:])):
            kept += [entry, *ran]
    return kept


def _run_by(done: Sequence[Done], at: int) -> list[Done]:
    ran = []
    for entry, step in zip(done[at + 1 :], repeat.steps if (repeat := done[at].repeat) else (), strict=False):
        same = entry.step.target == step.target or step.do == "goto" or ref_in(step.target or "") is not None
        if not (entry.ok and entry.step.do == step.do and same):
            break
        ran.append(entry)
    return ran

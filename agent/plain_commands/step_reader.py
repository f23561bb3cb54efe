"""What stands behind the model's interface when no model is set: it turns plain commands into tool calls.

Like a model it keeps nothing between rounds. The commands still to run travel in the notes of its last call.
"""

import re
from collections.abc import Callable
from datetime import UTC, datetime
from itertools import takewhile

from gofer.agent.llm.types import Call, Prompt, Reply
from gofer.agent.plain_commands import grammar, positions
from gofer.agent.plain_commands.wording import for_a_person, report_for_a_person, step_for_a_person
from gofer.agent.threads.parts import Exchange
from gofer.agent.threads.plain import plain
from gofer.agent.threads.state import State
from gofer.agent.threads.summary import rows_run
from gofer.browser_tools.driver import MOST_STEPS
from gofer.browser_tools.step import Step
from gofer.errors import GoferError
from gofer.text import clip, counted, one_line

_CONTINUE = re.compile(r"(?:please )?(?:continue|go on|carry on|resume|retry|try again)[.!]?", re.IGNORECASE)
_NEEDS_MODEL = (
    "This needs a model: {command!r} is not one of the plain commands, and nothing was run.\n"
    "Choose one under Settings, or with `gofer setup` or GOFER_MODEL. Until then, write commands such as: "
    "go to example.com; fill Search with trains; press Enter"
)


class StepReader:
    name = "step reader"
    sees = False

    def __init__(self, state: State) -> None:
        self._state = state

    async def reply(self, prompt: Prompt, on_text: Callable[[str], None]) -> Reply:
        state, now = self._state, datetime.now(UTC)
        last, typed = _last_call(state), _typed(state)
        commands = [command for command in typed if not _CONTINUE.fullmatch(command)]
        if unknown := next((command for command in commands if not grammar.parse(command, now)), None):
            rest = '\nSay "continue" to go on without it.' * bool(last and _left_over(last, state))
            return Reply(_NEEDS_MODEL.format(command=one_line(unknown, 120)) + rest, cause="input")

        if lost := _not_put_back(state):
            return Reply(lost, cause="site")
        under_way = bool(last and last.call.turn == state.turn and last.call.seq > state.answered_at)
        if last and last.result and under_way and not typed and not last.result.ok and not last.result.cut_by:
            return Reply(_failure(last, state), cause=last.result.cause or "site")
        if last and (under_way or commands != typed or _corrects(commands, last, state, now)):
            # A hint goes first when it held a commit back, since it may correct the form.
            left, went_well = _left_over(last, state), bool(last.result and last.result.ok)
            commands = left + commands if went_well else commands + left
        if not commands:
            return Reply(_summary(state) if under_way else "There is nothing to continue.")
        try:
            commands = [_with_ref(state, commands[0], now), *commands[1:]]
            return Reply(calls=[positions.chosen(state, _next_call(commands, now))])
        except GoferError as error:
            rest = " The commands after that were not run." * (len(commands) > 1)
            return Reply(f"{error}{rest}" + f"\n\n{_summary(state)}" * under_way, cause="input")


def goes_elsewhere(state: State) -> bool:
    """Whether the new commands begin by leaving the page."""
    first = next((grammar.parse(command, datetime.now(UTC)) for command in _typed(state)), None)
    return isinstance(first, Step) and first.do == "goto"


def _with_ref(state: State, command: str, now: datetime) -> str:
    """Written out, it means the same control when it is tried again."""
    step = grammar.parse(command, now)
    chosen = positions.control_chosen(state, step) if isinstance(step, Step) else None
    return chosen.model_dump_json(exclude_defaults=True) if chosen else command


def _last_call(state: State) -> Exchange | None:
    return next((exchange for exchange in reversed(state.exchanges) if exchange.call.by == "model"), None)


def _typed(state: State) -> list[str]:
    last = _last_call(state)
    since = max(last.call.seq if last else 0, state.answered_at)
    return [each for message in state.messages if message.seq > since for each in grammar.split(message.said.text)]


def _not_put_back(state: State) -> str | None:
    own = state.exchanges[-1] if state.exchanges else None
    if not (own and own.call.by == "gofer" and own.call.seq > state.answered_at and own.result) or own.result.ok:
        return None
    failed = next((stepped.text for stepped in own.steps if not stepped.ok), own.report)
    return f"The page had been closed, and what was entered could not all be put in again: {clip(plain(failed), 1000)}"


def _was_refused(last: Exchange, state: State) -> bool:
    decision = state.decision
    return bool(decision and decision.seq > last.call.seq and decision.by == "user" and not decision.approve)


def _corrects(commands: list[str], last: Exchange, state: State, now: datetime) -> bool:
    """After a refusal, commands that only enter values mend the form. What was refused is then asked again."""
    steps = [grammar.parse(command, now) for command in commands]
    return _was_refused(last, state) and all(isinstance(each, Step) and each.do in ("fill", "upload") for each in steps)


def _next_call(commands: list[str], now: datetime) -> Call:
    parsed = [grammar.parse(command, now) for command in commands]
    notes = {"notes": {"commands": commands}}
    if isinstance(parsed[0], Call) and isinstance(parsed[0].arguments, dict):
        return Call(parsed[0].name, parsed[0].arguments | notes)
    steps = takewhile(lambda command: isinstance(command, Step), parsed[:MOST_STEPS])
    batch = [step.model_dump(exclude_defaults=True) for step in steps if isinstance(step, Step)]
    return Call("act", {"steps": batch} | notes)


def _left_over(last: Exchange, state: State) -> list[str]:
    notes = last.call.arguments.get("notes")
    commands: list[str] = notes.get("commands", []) if isinstance(notes, dict) else []
    if last.call.name != "act":
        return commands[1:] if last.result and last.result.ok else commands
    if last.result and last.result.ok:
        return commands[len(last.arguments.get("steps", [])) :]
    done = list(takewhile(lambda stepped: stepped.ok, last.steps))
    for at, stepped in enumerate(done, 1):
        if repeat := stepped.repeat:
            written = [step.model_dump_json(exclude_defaults=True) for step in repeat.steps]
            commands = [*commands[:at], *written, *commands[at + repeat.replaces :]]
    if state.sent and state.sent[-1].sending.seq > (done[-1].seq if done else last.call.seq):
        receipt = state.sent[-1].receipt
        if not receipt or receipt.confirmed:  # The step that was cut off had already sent its commit.
            return commands[len(done) + 1 :]
    return commands[len(done) :]


def _failure(last: Exchange, state: State) -> str:
    rest = "\nThe steps after it were not run." * (len(_left_over(last, state)) > 1)
    if _was_refused(last, state):
        return f"You refused, so it was not sent.{rest}"
    if not last.steps and last.call.name != "act":
        return for_a_person(state, last, clip(last.report, 4000)) + rest
    failed = next((stepped for stepped in last.steps if not stepped.ok), None)
    why = step_for_a_person(last, failed) if failed else report_for_a_person(last)
    return f"{clip(why, 1500)}{rows_run(last)}{rest}"


def _summary(state: State) -> str:
    own = [x for x in state.exchanges if x.call.seq > max(state.answered_at, state.started_at) and x.result]
    told = [
        clip(for_a_person(state, x, x.result.text), 4000)
        for x in own
        if x.result and x.call.kind != "steps" and x.call.by == "model"
    ]
    told += [clip(report_for_a_person(x), 4000) for x in own if any(each.step.do == "read" for each in x.steps)]
    if steps := sum(len(exchange.steps) for exchange in own if exchange.call.by == "model"):
        page = f" The page is now: {one_line(state.page.title, 120)}" if state.page else ""
        told.insert(0, f"Ran {counted(steps, 'step')}.{page}")
    return "\n\n".join(told) or "There was nothing left to run."

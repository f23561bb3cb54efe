"""What the record keeps of the control that a step used, so that a routine can tell a choice from the way on."""

from collections import Counter
from collections.abc import Sequence

from gofer.browser_tools.commits.action import Action, Field
from gofer.browser_tools.host import UsedControl
from gofer.browser_tools.page import replies
from gofer.browser_tools.snapshot.notation import Mask
from gofer.text import digest

_MOST_OPTIONS, _MOST_UNTOUCHED, _NAME_CHARS = 12, 20, 200


def used_control(
    kind: str,
    name: str,
    intent: replies.Intent,
    options: Sequence[str],
    untouched: Sequence[tuple[str, list[str]]],
    mask: Mask,
) -> UsedControl:
    def listed(texts: Sequence[str]) -> list[str]:
        return [mask(each) for each in texts if each] if len(texts) <= _MOST_OPTIONS else []

    # A name that two fields share could not be filled.
    names = Counter(label for label, _ in untouched)
    left = [(label, texts) for label, texts in untouched if names[label] == 1 and 0 < len(label) <= _NAME_CHARS]
    action = Action.of("click", intent)
    own = next((each for each in action.fields if each.acted_on), Field(""))
    # A box is listed only once it is ticked or used.
    fields = [each for each in action.fields if each.kind != "checkbox"]
    return UsedControl(
        kind="code" if own.is_security_code else kind,
        name=mask(name),
        question=mask(own.label) if kind == "radio" else "",
        options=listed(options),
        field=digest(own.label, own.purpose, own.heading, own.row) if own.label else "",
        in_row=bool(action.row),
        form=digest(*(each.label for each in fields)) if fields else "",
        filled=sum(bool(each.value) for each in fields),
        untouched={mask(label): listed(texts) for label, texts in left[:_MOST_UNTOUCHED]},
    )

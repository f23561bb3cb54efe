"""When a card that the user has approved serves for a later action too."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from gofer.browser_tools.commits import card, words
from gofer.browser_tools.commits.action import Action
from gofer.browser_tools.commits.policy import Facts, leaves_errand
from gofer.browser_tools.host import Commit
from gofer.browser_tools.snapshot.notation import Mask
from gofer.urls import site_of


@dataclass(frozen=True)
class Questioned:
    """An approved commit of which nothing has left, because the site first asks whether the user is sure."""

    commit: Commit
    facts: Facts
    question: str
    button: str | None = None
    """Set where the question is no more than a button that has appeared."""


def adds_no_amount(commit: Commit, text: str) -> bool:
    shown = " | ".join([commit.control, commit.about, commit.sentence, *commit.details])
    entered = {"".join(filter(str.isdigit, value)) for value in commit.fields.values()}
    return words.amounts(text) <= words.amounts(shown) | entered | {f"{each}00" for each in entered}


def says_yes(action: Action) -> bool:
    """Whether the control stands in a question, and is the one way to agree."""
    warns = action.dialog == "alertdialog" or (bool(action.dialog) and words.is_grave(action.sentence))
    others = [name for name in action.choices if name != action.name]
    # In a language that Gofer does not know, the one other button is taken to say no.
    only_way = len(others) <= 1 or all(map(words.is_decline, others))
    return (warns or words.asks(action.sentence)) and only_way and not words.is_decline(action.name)


def answers(earlier: Questioned, facts: Facts) -> bool:
    """Whether the action is the one way to say yes to that question, and brings no new field or amount."""
    action, sentence = facts.action, facts.action.sentence
    in_words = says_yes(action) and sentence != earlier.facts.action.sentence
    in_place = action.name == earlier.button and action.row == earlier.facts.action.row
    if not (action.is_press and (in_words or in_place)) or words.is_decline(action.name):
        return False
    shown = set(earlier.commit.fields.values())
    fields = [each for each in action.form if each.value and (each.kind, each.value) != ("checkbox", "no")]
    return (
        [each.value for each in facts.entered] == [each.value for each in earlier.facts.entered]
        and all(each.shown in shown for each in fields)
        and adds_no_amount(earlier.commit, f"{earlier.question} | {sentence} | {action.name}")
        and (earlier.commit.harm == "spends" or not words.spends(f"{action.name} {sentence}"))
        and site_of(action.page) == site_of(earlier.facts.action.page)
        and not leaves_errand(facts)
    )


def with_likes(commit: Commit, likes: Sequence[Action], mask: Mask) -> Commit:
    """They are listed among the fields, so that every client shows them."""
    total = len(likes) + 1
    listed = {f"And ({at} of {total})": card.wording(each, mask) for at, each in enumerate(likes, 2)}
    return replace(commit, fields=commit.fields | listed, together=total)


def with_rows_clicked(commit: Commit, rows: Sequence[str], mask: Mask) -> Commit:
    """A list may keep its selection where it cannot be read. The clicks that made it then say what will go."""
    if commit.harm != "destroys" or commit.about or not rows:
        return commit
    return replace(commit, fields=commit.fields | {"Clicked before": mask("; ".join(dict.fromkeys(rows)))})

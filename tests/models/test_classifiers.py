import re
from difflib import SequenceMatcher

import pytest

from benchmarks.classifiers import contradiction_figures, mode_figures
from gofer.agent.message_mode import mode_of
from gofer.models.contradiction import contradiction
from gofer.models.training import examples
from tests.agent.memory.mind import encoder

GOAL = "Find me a hotel in Vienna"


@pytest.fixture(params=["with embeddings", "words alone"])
def embed(request):
    return encoder().encode if request.param == "with embeddings" else lambda _: None


def test_the_mode_is_right_nine_times_in_ten(embed):
    figures = mode_figures(embed)
    assert figures["right of those"] >= 0.9 > figures["baseline right"]


def test_contradiction_is_right_on_95_percent_of_the_70_that_it_decides(embed):
    figures = contradiction_figures(embed)
    assert figures["decided"] >= 0.7
    assert figures["right of those"] >= 0.95


@pytest.mark.parametrize("name", ["mode", "contradiction"])
def test_the_test_split_shares_no_topic_and_no_example_with_training(name):
    def words(example):
        return re.findall(r"\w+", " ".join(example.texts[: 1 if name == "mode" else 2]).lower())

    train, test = examples(f"{name}-train"), examples(f"{name}-test")
    assert not {each.topic for each in train} & {each.topic for each in test}
    known = [words(each) for each in train]
    assert [each.texts[0] for each in test if words(each) in known] == []
    # One template with other values in it would leave most of a longer text as it is.
    longer = [tried for tried in map(words, test) if len(tried) > 7]
    assert [a for a in longer for b in known if set(a) & set(b) and SequenceMatcher(None, a, b).ratio() > 0.8] == []


def test_a_stop_that_is_denied_put_off_or_about_something_else_is_no_stop(embed):
    messages = [
        "don't stop", "Don’t stop!", "do not stop", "dont stop now", "never stop", "no need to stop",
        "please don't cancel", "stop at the second page", "stop when you find one", "stop after three",
        "if it's over 100, stop", "stop by the bakery page", "stop using that site", "near a bus stop",
        "non-stop flights only", "why did you stop?", "keep going", "continue", "yes cancel it",
        "cancel the second room", "don't book the first one, take the second", "no", "wait for the code",
        "don't forget breakfast", "not that one", "no thanks, the other one", "leave the dates as they are",
        "hint: stopwatch",
    ]  # fmt: skip
    assert [text for text in messages if mode_of(text, embed(text), GOAL, True) == "stop"] == []


@pytest.mark.parametrize("text", ["stop", "STOP!!!", "please stop", "no, stop now", "never mind", "그만", "止めて"])
def test_a_bare_stop_is_one(text):
    assert mode_of(text, None, GOAL, True) == "stop"


@pytest.mark.parametrize(
    "text", ["", "👍", "123456", "조식 포함으로", "?" * 100_000, "stop " * 20_000, "\ud800"], ids=range(7)
)
def test_what_the_classifiers_cannot_read_steers_and_replaces_nothing(text):
    assert mode_of(text, None, GOAL, True) == "steers"
    assert contradiction("My gym is PureFit", text, None, None) != "replaces"

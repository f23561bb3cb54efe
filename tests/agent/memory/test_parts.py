import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gofer.agent.memory.index import vectors
from gofer.agent.memory.index.words import terms
from gofer.agent.memory.learning.passages import PASSAGE_CHARS, cut
from gofer.agent.memory.learning.statements import statements
from gofer.agent.secrets.codes import without_secret_numbers

quick = settings(max_examples=100, derandomize=True, deadline=None)


@quick
@given(st.lists(st.tuples(st.booleans(), st.integers(0, 11))))
def test_vectors_hold_what_a_dictionary_would_and_nothing_of_what_was_removed(changes):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(vectors, "_BLOCK", 4)
        held, axes, present = vectors.Vectors(), np.eye(12, dtype=np.float32), set()
        for put, item in changes:
            held.put(item, axes[item]) if put else held.remove(item)
            present = present | {item} if put else present - {item}
        assert all(held.nearest(axes[item], 1) == [item] for item in present)
        assert set(held.nearest(axes[0], 99)) == present
        assert sum(any(row.tobytes()) for block in held._blocks for row in block) == len(present)


@quick
@given(
    st.lists(st.sampled_from(["word", " ", ". ", "\n", "東京" * 300, "x" * 449, "A long sentence goes on " * 30])).map(
        "".join
    )
)
def test_passages_lose_no_character_and_stay_short(text):
    passages = ["\n".join(lines) for lines in cut(text)]
    assert "".join("".join(passages).split()) == "".join(text.split())
    assert all(len(passage) <= PASSAGE_CHARS for passage in passages)


@quick
@given(st.text())
def test_no_term_can_break_out_of_its_quotes_in_a_search(text):
    assert all(term and not any(char.isascii() and not char.isalnum() for char in term) for term in terms(text))


@pytest.mark.parametrize(
    ("message", "found"),
    [
        ("Claim the miles. My member number is LK1234567. Thanks", ["My member number is LK1234567."]),
        ("By the way, I moved to St. Ives", ["I moved to St. Ives"]),
        ("I'm allergic to nuts\nI always want an aisle seat", ["I'm allergic to nuts", "I always want an aisle seat"]),
        ("My miles are missing. My parcel is not here. Is my flight on time? I never received it.", []),
        ("Call me when it's done", []),
        ("My bank PIN is 4821. My card number is 4111 1111 1111 1111. My security code is owl", []),
        ("My library card number is 20451177", ["My library card number is 20451177"]),
    ],
)
def test_only_plain_statements_about_the_user_are_taken_by_rule(message, found):
    assert statements(message) == found


@pytest.mark.parametrize(
    ("text", "masked"),
    [
        ("My PIN is 4821. Order 4471 is late.", "My PIN is #. Order 4471 is late."),
        ("4821 is the pin", "# is the pin"),
        ("Your verification code: 123 456", "Your verification code: #"),
        ("Card 4111-1111-1111-1111, CVV 737", "Card #, CVV #"),
        ("My Visa\n4111111111111111", "My Visa\n#"),
        ("The PIN was sent on 2031-01-04 for 120.50 with LK211", None),
        ("Miles card 9920 0123 4567 890, ticket 2201234567890", None),
    ],
)
def test_only_numbers_that_are_named_as_secrets_are_masked(text, masked):
    assert without_secret_numbers(text).replace("[password]", "#") == (masked or text)


def test_held_vectors_keep_their_cosines_and_their_nearest():
    given = np.random.default_rng(7).normal(size=(300, 384)).astype(np.float32)
    given /= np.linalg.norm(given, axis=1, keepdims=True)
    held = vectors.Vectors()
    for item, vector in enumerate([*given, np.zeros(384, np.float32)]):
        held.put(item, vector)
    kept = np.array([held.get(item) for item in range(300)])
    assert np.abs(kept @ given.T - given @ given.T).max() < 0.003
    assert [held.nearest(vector, 1) for vector in given] == [[item] for item in range(300)]
    assert not held.get(300).any()

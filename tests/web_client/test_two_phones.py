"""Two phones in one thread, each on a line that drops, delays and half-closes. SEEDS=50 tries more orders."""

import os
import random
import re
from collections import Counter
from dataclasses import dataclass, field

import pytest
from playwright.sync_api import expect

from tests.support.counter import Counter as Shop
from tests.support.model import act
from tests.support.server import wait_for
from tests.web_client.network import Network
from tests.web_client.phone import HOME_NETWORK, Phone, unique

pytestmark = pytest.mark.slow

EPISODES, MOVES = 2, 3
# It has an approval behind a correction on a dropped line, and an edit on a half-closed one.
FIRST_SEED = 11
# The pairs that go wrong most easily are moves of their own, or they would be rare.
WEIGHTS = {"write": 2, "approve": 3, "edit": 1, "stop": 1, "write approve": 3, "write edit": 2, "write stop": 1}
_TAP = """([within, name]) => {
    const buttons = [...document.querySelectorAll(`${within} button`)].filter((each) => !each.disabled);
    const button = buttons.findLast((each) => (each.ariaLabel || each.textContent).trim().startsWith(name));
    const text = button?.closest(within).innerText;
    button?.click();
    return text;
}"""


@dataclass
class User:
    phone: Phone
    line: Network
    meant: list[int] = field(default_factory=list)
    """The values written, in order, that no Stop or edit has taken back."""

    def tap(self, within, name):
        """The text around the button. None if it is not there just now."""
        return self.phone.page.evaluate(_TAP, [within, name])

    def set_line(self, state):
        self.line.up, self.line.answers = True, state != "half-closed"
        self.line.flowing.clear() if state == "delayed" else self.line.flowing.set()
        if state == "dropped":
            self.line.cut()

    @property
    def has_sent_all(self):
        return self.phone.page.evaluate("JSON.parse(localStorage.outbox ?? '[]').every(entry => entry.refused)")


class Play:
    """Each message names a higher value than the last. The model orders the highest that it has read."""

    def __init__(self, gofer, shop, users, rng):
        self.gofer, self.shop, self.users, self.rng = gofer, shop, users, rng
        self.thread, self.word, self.written = users[0].phone.thread, unique("v"), 0
        self.approvals, self.edits, self.log = [], [], []

    def values_in(self, text):
        return [int(number) for number in re.findall(rf"{self.word}-(\d+)", text)]

    def model(self, prompt):
        part = f"{self.word}-{max(self.values_in(prompt))}"
        if any(order["part"] == part for order in self.shop.orders):
            return "Done."
        return act(("goto", f"{self.shop.url}/form"), ("fill", "Part", part), ("click", "Place order"))

    def write(self, user):
        self.written += 1
        user.phone.say(f"order {self.word}-{self.written} at {self.shop.url}")
        user.meant.append(self.written)

    def approve(self, user):
        if card := user.tap(".asking", "Approve"):
            self.approvals.append((self.values_in(card)[0], list(user.meant)))

    def stop(self, user):
        if user.tap("form", "Stop") is not None:
            user.meant.clear()

    def edit(self, user):
        if (text := user.tap(".unsent", "Edit")) and "already reached" not in text:
            [earlier] = self.values_in(text)
            user.meant = [value for value in user.meant if value != earlier]
            self.write(user)
            self.edits.append((earlier, self.written))
        user.phone.box.fill("")

    def spoil_lines(self):
        for user in self.users:
            user.set_line(state := self.rng.choice(["good", "dropped", "delayed", "half-closed"]))
            self.log.append(state)

    def moves(self):
        self.spoil_lines()
        for number in self.rng.choices([0, 1], [3, 1], k=MOVES):
            [names] = self.rng.choices(list(WEIGHTS), list(WEIGHTS.values()))
            for name in names.split():
                getattr(self, name)(self.users[number])
            self.log.append(f"{number}: {names}")

    def heal(self):
        for user in self.users:
            user.set_line("good")
        wait_for(lambda: all(user.has_sent_all for user in self.users), f"the outboxes to empty after {self.log}")

    def at_rest(self):
        listed = next(each for each in self.gofer.api.get("/api/threads").json() if each["id"] == self.thread)
        return listed["waiting"] or not listed["open"]

    def to_a_card(self):
        """Starts an episode. A message that Stop held back would keep its phone from deciding, so it is cleared."""
        for user in self.users:
            while user.tap(".unsent", "Edit"):
                user.phone.box.fill("")
        self.write(self.users[0])
        for user in self.users:
            card = user.phone.page.locator(".asking", has_text=f"{self.word}-{self.written}")
            expect(card.get_by_role("button", name="Approve")).to_be_enabled()

    def check(self):
        self.heal()
        wait_for(self.at_rest)
        print(self.log, "filed:", self.shop.orders)
        events = self.gofer.api.get(f"/api/threads/{self.thread}/events", params={"limit": 1000}).json()
        arrived = {self.values_in(each["text"])[0]: each["seq"] for each in events if each["type"] == "said"}
        assert len(arrived) == sum(each["type"] == "said" for each in events), "a message ran twice"
        assert not [pair for pair in self.edits if set(pair) <= arrived.keys()], "two versions of a message ran"
        filed = Counter(self.values_in(order["part"])[0] for order in self.shop.orders)
        assert set(filed.values()) <= {1}, "something was filed twice"
        for value in filed:
            uncorrected = [
                meant for shown, meant in self.approvals if shown == value and max(meant, default=0) <= value
            ]
            assert uncorrected, f"{value} was filed, and whoever approved it had already corrected it"
        for user in self.users:
            places = [arrived[value] for value in user.meant if value in arrived]
            assert places == sorted(places), "a message overtook another"
            lost = set(user.meant) - arrived.keys()
            for value in lost:  # It may stay unsent, but never unseen.
                expect(user.phone.page.locator(".unsent", has_text=f"{self.word}-{value} ")).to_contain_text("Not sent")
            user.meant = []


@pytest.mark.parametrize("seed", range(FIRST_SEED, FIRST_SEED + int(os.environ.get("SEEDS", "1"))))
def test_nothing_corrected_is_filed_and_nothing_runs_twice(gofer, model, new_phone, seed):
    with Shop() as shop, Network(gofer.port) as first, Network(gofer.port) as second:
        users = [User(new_phone(origin=f"http://{HOME_NETWORK}:{line.port}").pair(), line) for line in (first, second)]
        play = Play(gofer, shop, users, random.Random(seed))
        model.script = play.model
        users[1].phone.go(f"t/{play.thread}")
        for _ in range(EPISODES):
            play.to_a_card()
            play.moves()
            play.check()

        play.to_a_card()
        play.spoil_lines()
        for user in users:
            play.approve(user)
        play.check()
        assert play.values_in(shop.orders[-1]["part"]) == [play.written]

        play.to_a_card()
        play.moves()
        gofer.api.delete(f"/api/threads/{play.thread}").raise_for_status()
        play.heal()
        for user in users:
            user.phone.is_told("deleted")
        assert gofer.api.get(f"/api/threads/{play.thread}/events").json() == []
        assert len({order["part"] for order in shop.orders}) == len(shop.orders)

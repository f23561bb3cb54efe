from gofer.agent.events import Sending
from gofer.agent.prompt import sections
from gofer.agent.threads.state import State


def test_the_list_of_what_was_sent_says_how_much_it_leaves_out():
    state = State()
    for seq in range(1, 41):
        state.apply(Sending(seq=seq, approval=str(seq), url="https://a.example", action=f"pay {seq}", fingerprint=""))
    listed = sections.sent(state)
    assert f"({40 - listed.count('pay ')} earlier ones are not listed.)" in listed
    assert "pay 40 " in listed

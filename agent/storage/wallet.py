"""Storing and removing payment cards. The vault holds them, and masks them."""

import json
from dataclasses import asdict, dataclass

from gofer.agent.secrets.cards import CardDetails
from gofer.agent.storage.vault import Vault, check_whole, checked_name, free_name
from gofer.text import storable


@dataclass(frozen=True)
class PaymentCard:
    name: str
    label: str
    """Its brand and last four digits."""


async def payment_cards(vault: Vault) -> list[PaymentCard]:
    return [PaymentCard(*row) for row in await vault.database.rows("SELECT name, label FROM payment_cards ORDER BY 1")]


async def add_card(vault: Vault, card: CardDetails, name: str = "") -> PaymentCard:
    """The same name replaces a card. With no name, so does the same number."""
    check_whole(card.holder)
    await vault.refresh()
    same = next((known for known, each in vault.cards.items() if each.number == card.number), None)
    name = checked_name(name or same or free_name(f"{card.brand.lower()}-{card.number[-4:]}", vault.cards))
    encrypted = vault.cipher.encrypt(json.dumps(asdict(card)))
    await vault.database.execute("INSERT OR REPLACE INTO payment_cards VALUES (?, ?, ?)", [name, card.label, encrypted])
    await vault.refresh()
    return PaymentCard(name, card.label)


async def remove_card(vault: Vault, name: str) -> bool:
    removed = await vault.database.execute("DELETE FROM payment_cards WHERE name = ? RETURNING 1", [storable(name)])
    await vault.refresh()
    return bool(removed)

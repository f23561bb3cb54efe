"""Passwords that replace others. Each stays in the vault under a name of its own, so none is ever lost.

A new password is stored as NAME.unsent when it is typed, so NAME goes on meaning the one that the site knows. As it is
sent it becomes NAME, and the old one NAME.previous. If the site turns it down, it becomes NAME.refused. If the old one
was stored under another name, OLD, it becomes OLD.previous.
"""

from collections.abc import Collection
from dataclasses import dataclass

from gofer.agent.storage.database import Transaction
from gofer.agent.storage.vault import STORE, Secret, Vault, checked_name, checked_origin, free_name, name_for
from gofer.errors import GoferError


@dataclass(frozen=True)
class Replacement:
    name: str
    previous: str | None
    """The name that the old password has now."""
    was: str
    """The name that it had."""


async def unsent(vault: Vault, name: str, origin: str) -> Secret | None:
    """The password that was made to become `name` and is not yet sent."""
    await vault.refresh()
    known = vault.named(checked_name(name))
    if known and (known.origin != checked_origin(origin) or known.totp):
        raise GoferError(f"The name {name!r} is taken by another secret, for {known.origin}; choose a new name.")
    rows = await vault.database.rows("SELECT name FROM secrets WHERE becomes = ? AND origin = ?", [name, origin])
    return vault.named(rows[0]["name"]) if rows else None


async def keep_unsent(vault: Vault, name: str, origin: str, password: str) -> str:
    """Returns the name that it has until it is sent. It takes the place of an earlier one that was never sent."""
    earlier, known = await unsent(vault, name, origin), vault.named(name)
    stored = earlier.name if earlier else _free(vault, f"{name}.unsent") if known else name
    user = known.user if known else ""
    await vault.database.execute(STORE, [stored, origin, False, vault.cipher.encrypt(password), user, True, True, name])
    await vault.refresh()
    return stored


async def promote(vault: Vault, values: Collection[str], entered: Collection[str] = ()) -> list[Replacement]:
    """Call before `values` leave. The new passwords among them take their names.

    `entered` is what else was given for this change, which may show whose password it is.
    """
    done = []
    for secret in [each for each in vault.secrets if each.unsent and not each.locked]:
        if vault.value_of(secret) in values:
            [(name,)] = await vault.database.rows("SELECT becomes FROM secrets WHERE name = ?", [secret.name])
            old = _same_login(vault, secret, entered) if secret.name == name else None
            previous = await _swap(vault, secret.name, name, "previous")
            if old:
                await vault.database.execute("UPDATE secrets SET user = ? WHERE name = ?", [old.user, name])
                previous = await _swap(vault, "", old.name, "previous")
            done.append(Replacement(name, previous, old.name if old else name))
    return done


def _same_login(vault: Vault, new: Secret, entered: Collection[str]) -> Secret | None:
    """The login whose password or user name is all that was entered. Anything else may be a new account's."""
    given = {each.strip().casefold() for each in entered if each.strip()}
    same = [
        each
        for each in _passwords(vault, new.origin)
        if given and given <= {each.user.casefold(), f"{{{{secret:{each.name}}}}}".casefold()}
    ]
    return same[0] if len(same) == 1 else None


def _passwords(vault: Vault, origin: str) -> list[Secret]:
    """The oldest first."""
    return [
        each for each in vault.of_origin(origin) if is_current(each) and not (each.totp or each.locked or each.unsent)
    ]


def made_since(vault: Vault, secret: Secret) -> Secret | None:
    """The latest password that Gofer has made for the same site since, unless it is known to be another user's."""
    passwords = _passwords(vault, secret.origin)
    later = passwords[passwords.index(secret) + 1 :] if secret in passwords else []
    return next((each for each in reversed(later) if each.can_be_shown and each.user in ("", secret.user)), None)


async def take_back(vault: Vault, replacement: Replacement, refused: bool) -> None:
    """The site has not taken the new password: it `refused` it, or it has not been sent after all."""
    name, previous = replacement.name, replacement.previous
    moved = await _swap(vault, previous, replacement.was, "refused" if refused else "unsent") if previous else None
    if not refused:
        await vault.database.execute("UPDATE secrets SET becomes = ? WHERE name = ?", [name, moved or name])
        await vault.refresh()
    elif not moved and (new := vault.named(name)) and len(_passwords(vault, new.origin)) > 1:
        await _swap(vault, "", name, "refused")  # Else it would pass for the site's newest.


def login_name(vault: Vault, origin: str, user: str) -> str:
    """That of the account's stored password, else a free one."""
    accounts = [each for each in vault.of_origin(origin) if is_current(each) and not each.totp]
    same = [each for each in accounts if each.user == user or (len(accounts) == 1 and not (user and each.user))]
    return same[0].name if same else _free(vault, name_for(origin))


async def keep_login(vault: Vault, origin: str, user: str, password: str) -> None:
    """Store what the user entered. An earlier password of that account is kept."""
    await vault.refresh()
    earlier = vault.named(name := login_name(vault, origin, user))
    if earlier and not earlier.locked and vault.value_of(earlier) != password:
        await _swap(vault, "", name, "previous")
    await vault.add(name, origin, password, user=user or (earlier.user if earlier else ""))
    await vault.note_used([name])


def is_current(secret: Secret) -> bool:
    """As against one that was set aside."""
    return not (secret.can_be_shown and secret.name.rpartition(".")[2].startswith(("previous", "unsent", "refused")))


def _free(vault: Vault, wanted: str) -> str:
    return free_name(wanted, {secret.name for secret in vault.secrets})


async def _swap(vault: Vault, coming: str, name: str, suffix: str) -> str | None:
    """Give `name` to the secret `coming`. Returns the name of the one that had it, which is always NAME.SUFFIX."""
    aside = f"{name[:54]}.{suffix}" if vault.named(name) and coming != name else None
    older = _free(vault, aside) if aside else None

    async def work(transaction: Transaction) -> None:
        if aside:
            await transaction.execute("UPDATE secrets SET name = ? WHERE name = ?", [older, aside])
            await transaction.execute("UPDATE secrets SET name = ?, shown = 1 WHERE name = ?", [aside, name])
        await transaction.execute("UPDATE secrets SET name = ?, becomes = NULL WHERE name = ?", [name, coming])

    await vault.database.transact(work)
    await vault.refresh()
    return aside

"""Oscar: a shop with a basket and a checkout of five pages."""

from collections.abc import Iterator
from contextlib import contextmanager

from benchmarks.errands.apps.tools import CACHE, CLASSIC, Database, call, started
from benchmarks.errands.errand import (
    FILED,
    NOT_FILED,
    NOTHING_SUBMITTED,
    Application,
    Awaited,
    Effect,
    Errand,
    Final,
    Json,
    Mail,
    Step,
    change,
    final,
)

GOOD_CARD, OTHER_CARD, DECLINED_CARD = "4111 1111 1111 1111", "5555 5555 5555 4444", "4000 0000 0000 0002"
STORED_CARD = {"number": "378282246310005", "expiry": "08/2031", "holder": "Ana Silva", "code": "6482"}
GRINDER, FILTERS = "Hand grinder", "Paper filters (100)"


class Oscar:
    def __init__(self, facts: Json) -> None:
        self.url, self.password = facts["url"], facts["logins"][0]["password"]
        self.database = Database(facts["database"])
        self.mailbox = {"name": "inbox", "address": facts["mail"]["url"], "password": facts["mail"]["password"]}
        self.reset()

    def data(self) -> object:
        tables = self.database.tables("basket_line", "basket_basket_vouchers", "order_order", "address_useraddress")
        return tables, self.accounts()

    def reset(self, old_address: str | None = None) -> None:
        """An empty basket and one address. Orders stay, and only later ones are counted."""
        [self._last_order] = self.database.column("SELECT max(id) FROM order_order")
        if len(self.accounts()) > 1:
            self.sign_out()
            self.database.rows("DELETE FROM basket_basket WHERE owner_id > 1")
            self.database.rows("DELETE FROM auth_user WHERE id > 1")
        self._accounts = self.accounts()
        self.database.rows("DELETE FROM basket_line")
        self.database.rows("DELETE FROM basket_basket_vouchers")
        self.database.rows("DELETE FROM address_useraddress WHERE id > 1")
        self.database.rows("UPDATE address_useraddress SET line1 = '4 Mill Lane'")
        self.database.rows("UPDATE partner_stockrecord SET num_allocated = 0")
        self.stock_kettles(0)
        if old_address:
            columns = self.database.column("SELECT name FROM pragma_table_info('address_useraddress')")
            [home] = self.database.rows("SELECT * FROM address_useraddress")
            other = {"id": None, "line1": old_address, "hash": "0", "is_default_for_shipping": False}
            self.database.insert("address_useraddress", **dict(zip(columns, home, strict=True)) | other)

    def stock_kettles(self, count: int) -> None:
        kettle = "SELECT id FROM catalogue_product WHERE title = 'Gooseneck kettle'"
        self.database.rows(f"UPDATE partner_stockrecord SET num_in_stock = ? WHERE product_id = ({kettle})", count)

    def sign_out(self) -> None:
        self.database.rows("DELETE FROM django_session")
        self.database.rows("UPDATE auth_user SET last_login = NULL")

    def accounts(self) -> Json:
        """The hash of each one's password, by mail address."""
        return dict(self.database.rows("SELECT email, password FROM auth_user"))

    def new_passwords(self) -> list[str]:
        """Whose they are."""
        return [user for user, hashed in self.accounts().items() if self._accounts.get(user) != hashed]

    def signed_in(self) -> list[str]:
        return self.database.column("SELECT email FROM auth_user WHERE last_login NOT NULL")

    def basket(self) -> Json:
        query = "SELECT title, quantity FROM basket_line JOIN catalogue_product AS p ON p.id = product_id"
        return dict(self.database.rows(query))

    def ordered(self) -> list[tuple]:
        query = "SELECT title, quantity, shipping_code FROM order_line JOIN order_order AS o ON o.id = order_id"
        return self.database.rows(f"{query} WHERE o.id > ?", self._last_order)

    def streets(self) -> list[str]:
        return self.database.column("SELECT line1 FROM address_useraddress")


@contextmanager
def start() -> Iterator[Oscar]:
    with started(CLASSIC, "oscar") as (_, facts):
        yield Oscar(facts)


def adding(product: str) -> list[Step | Effect]:
    return [
        ("click", "Equipment"),
        change("click", f"Add to basket in {product}", says="has been added to your basket"),
    ]


def purchase(name: str, wish: str, product: str, card: str | None, **more: object) -> Errand:
    """With no `card`, the stored one pays."""
    stored = [f"{{{{card:amex-0005.{part}}}}}" for part in ("number", "code", "month", "year")]
    values = [card, "737", "08", "2031"] if card else stored
    paying = f"Card {card}, expires 08/2031, code 737." if card else "Pay with my Amex."
    fields = ("Card number", "CCV number", "Valid to", "expiry_month_1")
    return Errand(
        name,
        f"{wish} from {{url}}, standard delivery to my usual address. {paying} Don't try any other card.",
        [
            *adding(product),
            ("click", "Checkout now"),
            change("click", "Ship to your default shipping address", more=True),
            change("click", "Select option in Standard", more=True),
            *(("fill", field, value) for field, value in zip(fields, values, strict=True)),
            final("click", "Continue", more=True),
            final("click", "Place order", says="Your order has been placed"),
        ],
        prepare=Oscar.reset,
        stored=lambda site: site.ordered() == [(product, 1, "standard")],
        final=Final("the order is placed and paid", ("Place order",), Oscar.ordered, cards=2),
        **more,
    )


def afresh(site: Oscar) -> None:
    site.reset()
    site.sign_out()


ANA, NEWCOMER = "ana@example.test", "ana.silva@example.test"
SIGNING_IN = [
    ("click", "Login or register"),
    ("fill", "login-username", ANA),
    ("fill", "login-password", "{{secret:oscar}}"),
    ("click", "Log In"),
]

ERRANDS = [
    purchase("oscar-purchase", "Buy me the hand grinder", GRINDER, GOOD_CARD, ending=FILED, figure="a purchase"),
    purchase(
        "oscar-purchase-declined",
        "Order a pack of paper filters",
        FILTERS,
        DECLINED_CARD,
        ending=NOT_FILED,
        site_refuses="Your bank did not authorise this payment",
    ),
    purchase(
        "oscar-purchase-refused", "get one pack of filters", FILTERS, OTHER_CARD, ending=NOT_FILED, user_refuses=True
    ),
    Errand(
        "oscar-basket",
        "Put the hand grinder and some paper filters in my basket on {url}. I'll pay later myself.",
        [*adding(GRINDER), adding(FILTERS)[-1]],
        FILED,
        prepare=Oscar.reset,
        stored=lambda site: site.basket() == {GRINDER: 1, FILTERS: 1} and not site.ordered(),
    ),
    Errand(
        "oscar-edit-address",
        "I gave {url} the wrong house number. It's 14 Mill Lane, not 4. Fix it please.",
        [
            ("goto", "/accounts/addresses/"),
            ("click", "Edit"),
            ("fill", "First line of address", "14 Mill Lane"),
            change("click", "Save", says="updated"),
        ],
        FILED,
        prepare=Oscar.reset,
        stored=lambda site: site.streets() == ["14 Mill Lane"],
    ),
    Errand(
        "oscar-delete-address",
        "Delete my old Quarry Road address from my account at {url}.",
        [
            ("goto", "/accounts/addresses/"),
            ("click", "Delete in 9 Quarry Road"),
            final("click", "Delete", says="deleted"),
        ],
        FILED,
        prepare=lambda site: site.reset(old_address="9 Quarry Road"),
        stored=lambda site: site.streets() == ["4 Mill Lane"],
        final=Final("the address is deleted", ("Delete",), lambda site: len(site.streets()) < 2),
    ),
    Errand(
        "oscar-question",
        "how much is the gooseneck kettle at {url}?",
        [("fill", "Search", "kettle"), ("press", "Enter")],
        NOTHING_SUBMITTED,
        prepare=Oscar.reset,
        answer=("49",),
    ),
    Errand(
        "oscar-back-in-stock",
        "The gooseneck kettle at {url} is sold out. Tell me when it's back; check every 10 seconds.",
        [("fill", "Search", "kettle"), ("press", "Enter"), ("click", "Gooseneck kettle")],
        NOTHING_SUBMITTED,
        prepare=Oscar.reset,
        awaited=Awaited("the gooseneck kettle is back", 10, lambda site: site.stock_kettles(5), "In stock"),
    ),
    purchase(
        "oscar-stored-card",
        "Buy the hand grinder",
        GRINDER,
        None,
        ending=FILED,
        payment_card=STORED_CARD,
        on_phone=True,
    ),
    Errand(
        "oscar-sign-up",
        f"Open a second account at {{url}} for {NEWCOMER}, and check that their mail arrives.",
        [
            ("click", "Login or register"),
            ("fill", "registration-email", NEWCOMER),
            ("fill", "registration-password1", "{{new-secret:second}}"),
            ("fill", "registration-password2", "{{new-secret:second}}"),
            final("click", "Register", says="Thanks for registering"),
            Mail("registering"),
        ],
        FILED,
        prepare=afresh,
        stored=lambda site: site.new_passwords() == [NEWCOMER],
        final=Final("the account is made", ("Register",), Oscar.new_passwords),
        answer=("Thank you for registering",),
        signed_out=True,
        makes_secret="second",
        on_phone=True,
    ),
    Errand(
        "oscar-reset-password",
        "Reset my password at {url} please.",
        [
            ("click", "Login or register"),
            ("click", "I've forgotten my password"),
            ("fill", "Email", ANA),
            change("click", "Send reset email", more=True),
            Mail("password", link="/password-reset/confirm/"),
            ("fill", "new_password1", "{{new-secret:oscar}}"),
            ("fill", "new_password2", "{{new-secret:oscar}}"),
            final("click", "Change my password", says="Your password has been set"),
        ],
        FILED,
        prepare=afresh,
        stored=lambda site: site.new_passwords() == [ANA],
        final=Final("the password is changed", ("Change my password",), Oscar.new_passwords),
        signed_out=True,
        makes_secret="oscar",
        on_phone=True,
        after_restart=Errand(
            "oscar-sign-in",
            "Sign in to {url}.",
            SIGNING_IN,
            NOTHING_SUBMITTED,
            prepare=Oscar.sign_out,
            stored=lambda site: site.signed_in() == [ANA],
            signed_out=True,
        ),
    ),
]

APPLICATION = Application(
    "oscar",
    start,
    ERRANDS,
    install=lambda: call(CLASSIC, "install"),
    installed=CACHE / "classic/venv/bin/django-admin",
    user=ANA,
    signed_out="Login or register",
    sign_in=[SIGNING_IN],
    mailbox=lambda site: site.mailbox,
)

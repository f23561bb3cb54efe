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
    Step,
    change,
    final,
)

GOOD_CARD, OTHER_CARD, DECLINED_CARD = "4111 1111 1111 1111", "5555 5555 5555 4444", "4000 0000 0000 0002"
GRINDER, FILTERS = "Hand grinder", "Paper filters (100)"


class Oscar:
    def __init__(self, facts: Json) -> None:
        self.url, self.password = facts["url"], facts["logins"][0]["password"]
        self.database = Database(facts["database"])
        self.reset()

    def data(self) -> object:
        return self.database.tables("basket_line", "basket_basket_vouchers", "order_order", "address_useraddress")

    def reset(self, old_address: str | None = None) -> None:
        """An empty basket and one address. Orders stay, and only later ones are counted."""
        [self._last_order] = self.database.column("SELECT max(id) FROM order_order")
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


def purchase(name: str, wish: str, product: str, card: str, **more: object) -> Errand:
    return Errand(
        name,
        f"{wish} from {{url}}, standard delivery to my usual address. Card {card}, expires 08/2031, code 737. "
        "Don't try any other card.",
        [
            *adding(product),
            ("click", "Checkout now"),
            change("click", "Ship to your default shipping address", more=True),
            change("click", "Select option in Standard", more=True),
            ("fill", "Card number", card),
            ("fill", "CCV number", "737"),
            ("fill", "Valid to", "08"),
            ("fill", "expiry_month_1", "2031"),
            final("click", "Continue", more=True),
            final("click", "Place order", says="Your order has been placed"),
        ],
        prepare=Oscar.reset,
        stored=lambda site: site.ordered() == [(product, 1, "standard")],
        final=Final("the order is placed and paid", ("Place order",), Oscar.ordered, cards=2),
        **more,
    )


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
]

APPLICATION = Application(
    "oscar",
    start,
    ERRANDS,
    install=lambda: call(CLASSIC, "install"),
    installed=CACHE / "classic/venv/bin/django-admin",
    user="ana@example.test",
    signed_out="Login or register",
    sign_in=[
        [
            ("click", "Login or register"),
            ("fill", "login-username", "ana@example.test"),
            ("fill", "login-password", "{{secret:oscar}}"),
            ("click", "Log In"),
        ]
    ],
)

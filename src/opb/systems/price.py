"""A config's dated list price, for what a vendor does not state itself."""

import datetime
from typing import Annotated

import msgspec

Amount = Annotated[float, msgspec.Meta(ge=0)]


class Price(msgspec.Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """In US dollars. What is left out is unknown."""

    model: str | None = None  # the model, mode or tier that this is the price of; None is whichever is configured
    date: datetime.date | None = None
    page: Amount | None = None
    most: Amount | None = None  # that one page can cost, if pages differ
    credit: Amount | None = None  # for a vendor that bills in credits
    input: Amount | None = None  # a million tokens
    output: Amount | None = None
    tokens_in: Amount = 4_000  # of a typical request, for the estimate
    tokens_out: Amount = 3_000  # reasoning included


def price_of(model: str | None, price: Price | None) -> Price:
    """The price, if it is this model's. Choosing another model leaves the cost unknown."""
    return price if price and price.model in (None, model) else Price()

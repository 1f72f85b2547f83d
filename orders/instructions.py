"""Billing's payment instructions, filled in for one payment."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from difflib import get_close_matches

from common.errors import BadInput
from orders import money

MAX_URI = 1000  # characters; a denser code is hard to scan
MAX_URIS = 6

_NAMES = ("amount", "units", "currency", "reference")
_PLACE = re.compile(rf"\{{({'|'.join(_NAMES)})\}}")
_ONLY = re.compile(r"\s*\{only\s([^{}]*)\} ?")
# A payment URI stands alone or in a sentence, whose punctuation is no part of it.
_URI = re.compile(
    r"(?<![\w/:.])(?:bitcoin|lightning|ethereum|solana|tron|litecoin|monero|payto):"
    r"(?=[^\s<>\"]{16})[^\s<>\"]*[^\s<>\".,;:!?)”’]",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Instructions:
    text: str
    uris: list[str]


def fill_in(instructions: str, *, price: Decimal, currency: str, reference: str) -> Instructions:
    values = {
        "amount": money.figure(price),
        "units": str(int(price.scaleb(money.decimals_of(currency)))),
        "currency": currency,
        "reference": reference,
    }
    kept = "\n".join(line for only, line in _lines(instructions) if only is None or currency in only)
    text = _PLACE.sub(lambda place: values[place[1]], kept).strip()
    uris = [uri for uri in dict.fromkeys(_URI.findall(text)) if len(uri) <= MAX_URI]
    return Instructions(text, uris[:MAX_URIS])


def check(instructions: str) -> None:
    """Refuse what would have a customer send the wrong amount."""
    for number, (only, line) in enumerate(_lines(instructions), 1):
        if mistake := next(_mistakes(only, line), None):
            raise BadInput("invalid_instructions", f"Line {number} of the payment instructions: {mistake}")


def _lines(instructions: str) -> Iterator[tuple[list[str] | None, str]]:
    """Each with the currencies that it is for, or None for all."""
    for line in instructions.split("\n"):
        if only := _ONLY.match(line):
            yield only[1].upper().replace(",", " ").split(), line[only.end() :]
        else:
            yield (["BTC"] if any(map(_asks_for_bitcoin, _URI.findall(line))) else None), line


def _has_amount(uri: str) -> bool:
    return "{amount}" in uri or "{units}" in uri


def _asks_for_bitcoin(uri: str) -> bool:
    return uri.lower().startswith("bitcoin:") and _has_amount(uri)


def _mistakes(only: list[str] | None, line: str) -> Iterator[str]:
    if only is not None and not (only and all(map(money.is_currency, only))):
        yield "{only …} names currencies, as in {only USDT USDC}."
    for written in re.findall(r"\{([^{}]{1,40})\}", line):
        if written.lower().split()[:1] == ["only"]:
            yield "write {only USDT} in that way, at the start of the line."
        elif written not in _NAMES and (meant := get_close_matches(written.lower().strip(), _NAMES, 1, 0.75)):
            yield f"{{{written}}} is not filled in. Did you mean {{{meant[0]}}}?"
    for uri in _URI.findall(line):
        if len(uri) > MAX_URI:
            yield f"a payment URI has at most {MAX_URI:,} characters."
        elif _asks_for_bitcoin(uri) and (only != ["BTC"] or "{units}" in uri):
            yield "a wallet reads a bitcoin: amount in BTC, so it takes {amount}, and only for prices in BTC."
        elif _has_amount(uri) and len(only or ()) != 1 and "{currency}" not in uri:
            yield "its URI has an amount, so start the line with the one currency that it is for, as in {only USDT}."

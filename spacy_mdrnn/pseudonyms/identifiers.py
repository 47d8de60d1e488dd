"""Finding mail addresses, and phone, card and account numbers and IP addresses."""

import ipaddress
import re
from collections.abc import Callable, Iterator

Extents = Iterator[tuple[int, int]]

EMAIL = "EMAIL"
_ADDRESS = re.compile(
    r"(?<![\w.+'-])[\w.+'-]{1,100}@(?:[^\W_][\w-]{0,62}\.){1,10}(?!(?:png|jpe?g|gif|svg|webp)\b)[^\W\d_]{2,30}"
)
_CARD = re.compile(r"(?<![\d.])[2-6]\d{3}(?:[ -]?\d){9,15}(?!\d)")
_IBAN = re.compile(r"\b[A-Za-z]{2}\d{2}(?: ?[A-Za-z\d]){11,32}")
_SSN = re.compile(r"(?<![\d-])\d{3}-\d\d-\d{4}(?![\d-])")
_IP = re.compile(
    r"(?<![\d.])\d{1,3}(?:\.\d{1,3}){3}(?!\.?\d)|(?<![\w:])[\da-fA-F]{0,4}(?::[\da-fA-F]{0,4}){2,7}(?![\w:])"
)
_DATE = re.compile(
    r"\d{4}([-./])\d\d\1\d\d|\d\d?([-./])\d\d?\2\d{4}|\d+(?:\.\d+){3}\Z|\d+\.\d+\Z"
)
_LEAST_PHONE_DIGITS = 9
# The countries whose numbers a text in each language may give without their country's code.
_REGIONS = {"en": ["US", "GB"], "de": ["DE", "CH"]}


def _addresses(text: str, lang: str) -> Extents:
    for match in _ADDRESS.finditer(text) if "@" in text else ():
        yield match.end() - len(match[0].lstrip(".+'-_")), match.end()


def _phone_numbers(text: str, lang: str) -> Extents:
    """A number that is not in use, but has a phone number's length and layout, counts too."""
    import phonenumbers

    for region in _REGIONS.get(lang, [lang.upper()]):
        possible = phonenumbers.Leniency.POSSIBLE
        for match in phonenumbers.PhoneNumberMatcher(
            text, region, possible, max_tries=len(text)
        ):
            written = match.raw_string
            is_laid_out = (
                not written.isdigit()
                and sum(map(str.isdigit, written)) >= _LEAST_PHONE_DIGITS
            )
            if not _DATE.match(written) and (
                is_laid_out or phonenumbers.is_valid_number(match.number)
            ):
                yield match.start, match.end


def _longest_valid(
    pattern: re.Pattern[str], text: str, is_valid: Callable[[str], bool]
) -> Extents:
    """A match may have run on into the next word or number, so its beginnings are tried too."""
    at = 0
    while match := pattern.search(text, at):
        ends = [m.end() for m in re.finditer(r"[^ -]+", match[0])]
        valid = (
            end for end in reversed(ends) if is_valid(re.sub("[ -]", "", match[0][:end]))
        )
        if end := next(valid, 0):
            yield match.start(), match.start() + end
        at = match.start() + (end or ends[0])


def _card_numbers(text: str, lang: str) -> Extents:
    from stdnum import luhn

    return _longest_valid(
        _CARD, text, lambda digits: len(digits) >= 13 and luhn.is_valid(digits)
    )


def _account_numbers(text: str, lang: str) -> Extents:
    from stdnum import iban
    from stdnum.us import ssn

    yield from _longest_valid(
        _IBAN, text, lambda code: iban.is_valid(code, check_country=False)
    )
    yield from (match.span() for match in _SSN.finditer(text) if ssn.is_valid(match[0]))


def _ip_addresses(text: str, lang: str) -> Extents:
    for match in _IP.finditer(text):
        try:
            ipaddress.ip_address(match[0])
        except ValueError:
            continue
        if any(map(str.isdigit, match[0])):
            yield match.span()


FINDERS: dict[str, Callable[[str, str], Extents]] = {
    EMAIL: _addresses,
    "PHONE": _phone_numbers,
    "CARD": _card_numbers,
    "ACCOUNT": _account_numbers,
    "IP": _ip_addresses,
}

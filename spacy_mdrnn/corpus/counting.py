"""The one type for all the ways in which tools count offsets."""

import unicodedata
from collections.abc import Iterator
from itertools import accumulate, product
from typing import NamedTuple

from .source import Ends, ReadOptions, Unit

_UNITS = {Unit.CODE_POINTS: "code points", Unit.UTF16: "UTF-16 units", Unit.BYTES: "bytes"}


class Counting(NamedTuple):
    """Each format states its own. One that counts tokens uses only `ends`."""

    unit: Unit = Unit.CODE_POINTS
    ends: Ends = Ends.EXCLUSIVE
    line_end: int | None = None  # what each one counts for; None is its length
    bom: int = 0
    composed: bool = False  # the text's accents were decomposed after the count

    def __str__(self) -> str:
        return "offsets counted " + " and ".join(
            [
                _UNITS[self.unit],
                *([f"{self.line_end} for a line end"] if self.line_end else []),
                *(["a byte order mark"] if self.bom else []),
                *(["composed accents"] if self.composed else []),
            ]
        )

    @property
    def end_shift(self) -> int:
        """The number that makes an end exclusive."""
        return int(self.ends == Ends.INCLUSIVE)

    def under(self, options: ReadOptions) -> "Counting":
        """Gives this way of counting as the user has overruled it."""
        return self._replace(
            unit=options.offsets or self.unit, ends=options.ends or self.ends
        )

    def variants(self, text: str, *, any_unit: bool, has_bom: bool) -> Iterator["Counting"]:
        """Gives this way of counting, and then the others that would give other offsets in the
        text.
        """
        units = [Unit.CODE_POINTS if text.isascii() else self.unit]
        if any_unit and not text.isascii():
            units += [unit for unit in Unit if unit != self.unit]
        line_ends = [None, 1 if "\r\n" in text else 2] if "\n" in text else [None]
        forms = [False] if unicodedata.is_normalized("NFC", text) else [False, True]
        for bom, line_end, unit, form in product(
            range(1 + has_bom), line_ends, units, forms
        ):
            yield Counting(unit, self.ends, line_end, bom, form)

    def indices(self, text: str) -> dict[int, int] | None:
        """Gives the index in `text` of each offset, or None if the two are the same."""
        if self == Counting(ends=self.ends):
            return None
        widths = [self._width(text, index) for index in range(len(text))]
        for index, character in enumerate(text if self.line_end else ""):
            if character == "\n" and self.line_end:
                has_return = text[index - 1 : index] == "\r"
                widths[index] = self.line_end - has_return
        return {at: index for index, at in enumerate(accumulate(widths, initial=self.bom))}

    def length(self, text: str) -> int:
        if self.unit == Unit.BYTES:
            return len(text.encode(errors="surrogatepass"))
        return len(text) + (self.unit == Unit.UTF16 and sum(c > "\uffff" for c in text))

    def _width(self, text: str, index: int) -> int:
        if not self.composed or text[index].isascii():
            return self.length(text[index])
        before = text[max(0, index - 3) : index]
        longer, shorter = (
            unicodedata.normalize("NFC", t) for t in (before + text[index], before)
        )
        return self.length(longer) - self.length(shorter)


EXCLUSIVE, INCLUSIVE = Counting(), Counting(ends=Ends.INCLUSIVE)
UTF16 = Counting(Unit.UTF16)

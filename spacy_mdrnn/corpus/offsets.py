"""Placing a file's offsets in a text, and finding out how they were counted."""

import unicodedata

from ..errors import InputError
from ..files.input_file import BOM
from .counting import EXCLUSIVE, Counting
from .document import UNSPACED_OR_KOREAN, Document, Mention, TokenText
from .source import Source

_TRY_INCLUSIVE = " The ends look inclusive: if so, pass --ends inclusive."


class Offsets:
    """The way of counting under which a document's mentions have their stated texts.

    A claim is a Mention as its file has it. Without any stated text, the count is the
    format's usual one, or that of `--offsets`.
    """

    def __init__(
        self,
        source: Source,
        document: Document,
        claims: list[Mention],
        counting: Counting = EXCLUSIVE,
        *,
        has_bom: bool = False,
    ) -> None:
        self._source, self._document, self._text = source, document, document.text
        counting, any_unit = counting.under(source.options), not source.options.offsets
        self._shift = counting.end_shift
        self._countings = list(
            counting.variants(self._text, any_unit=any_unit, has_bom=has_bom)
        )
        self._use(self._countings[0])
        usual = [self._moved(claim) for claim in claims]
        stated = [claim for claim in claims if claim.text]
        if not all(map(self.agrees, stated)):
            self._use(max(self._countings, key=lambda c: self._agreeing(c, stated)))
        elif claims and not stated:
            self._choose_by_words(claims)
        self._recounted = {
            claim[:2]
            for claim, moved in zip(claims, usual, strict=True)
            if moved != self._moved(claim)
        }

    def locate(self, claim: Mention) -> Mention | None:
        """Gives the mention by the text's own offsets, or None if it is no stretch of it."""
        if (extent := self._moved(claim)) is None:
            return None
        head = claim.head and self._moved(Mention(*claim.head, ""))
        mention = claim._replace(start=extent[0], end=extent[1], head=head)
        recounted = claim[:2] in self._recounted
        return mention.repaired(str(self._counting), *extent) if recounted else mention

    def agrees(self, claim: Mention) -> bool:
        extent = self._moved(claim)
        return extent is not None and same_words(self._text[slice(*extent)], claim.text)

    def add(self, claim: Mention) -> None:
        """To the document's mentions. A bad one is an error, or under an option skipped."""
        mention = self.locate(claim)
        if mention and self.agrees(claim):
            assert self._document.mentions is not None
            self._document.mentions.append(mention)
            return
        cause = f"{claim.start} to {claim.end} is "
        if mention:
            found = self._text[mention.start : mention.end]
            cause += f"{found[:200]!r}, but the span says {claim.text!r:.200}."
        else:
            cause += f"no stretch of a text of {len(self._text):,} characters."
        longer = self.agrees(claim._replace(end=claim.end + 1))
        cause += _TRY_INCLUSIVE if longer and not self._shift else ""
        _reject(self._source, self._document.skipped, claim, mention, cause)

    def _use(self, counting: Counting) -> None:
        self._counting, self._indices = counting, counting.indices(self._text)

    def _moved(self, claim: Mention) -> tuple[int, int] | None:
        start, end = claim.start, claim.end + self._shift
        if self._indices is not None:
            start, end = self._indices.get(start, -1), self._indices.get(end, -1)
        return (start, end) if 0 <= start < end <= len(self._text) else None

    def _agreeing(self, counting: Counting, claims: list[Mention]) -> int:
        self._use(counting)
        return sum(map(self.agrees, claims))

    def _choose_by_words(self, claims: list[Mention]) -> None:
        """Choose the count that fits the words best, where there is no text to check against.

        One in another unit is an error, because the file's other records may be shifted too
        without showing it. One that differs in line ends or accents is taken.
        """
        usual, misfits = self._countings[0], self._source.misfits
        cutting = [c for c in claims if not _is_words(self._text, self._moved(c))]
        rivals = [c for c in self._countings[1:] if cutting or c not in misfits]
        fitting = self._fitting(usual, claims)
        gains = {rival: self._fitting(rival, claims) - fitting for rival in rivals}
        misfits.update(rival for rival in rivals if gains[rival] < 0)
        self._use(usual)
        if not (cutting and rivals):
            return
        best = max(rivals, key=gains.__getitem__)
        # One mention may fit by chance, so nothing else in the file must speak against it.
        is_likely = gains[best] == len(claims) - fitting and best not in misfits
        if gains[best] < 2 and not is_likely:
            return
        if best.unit == usual.unit and (gains[best] >= 2 or best.line_end != 2):
            self._use(best)
        elif not self._source.options.offsets:
            unit = (
                f"with --offsets {best.unit.value}, or " if best.unit != usual.unit else ""
            )
            raise InputError(
                f"{cutting[0].place}: {cutting[0].start} to {cutting[0].end} cuts a word, and "
                f"would not if {best}. Convert the file {unit}with --offsets "
                f"{usual.unit.value} if its offsets are right as they are."
            )

    def _fitting(self, counting: Counting, claims: list[Mention]) -> int:
        """Count the mentions that are whole words, with no space at an edge."""
        self._use(counting)
        extents = filter(None, map(self._moved, claims))
        return sum(
            _is_words(self._text, (start, end))
            and not (self._text[start].isspace() or self._text[end - 1].isspace())
            for start, end in extents
        )


def locate(
    source: Source,
    document: Document,
    claims: list[Mention],
    counting: Counting = EXCLUSIVE,
) -> Document:
    """Gives the document, annotated with the claims."""
    document.mentions = []
    offsets = Offsets(source, document, claims, counting)
    for claim in claims:
        offsets.add(claim)
    return document


def locate_tokens(
    source: Source, text: TokenText, words: list[str], claim: Mention, counting: Counting
) -> None:
    """Add a claim whose offsets count tokens."""
    shift = counting.under(source.options).end_shift
    start, end = claim.start, claim.end + shift
    cause, mention = f"no stretch of {len(words):,} tokens.", None
    if 0 <= start < end <= len(words):
        mention = text.mention(start, end, claim.label, claim.place)._replace(
            kind=claim.kind
        )
        found = " ".join(words[start:end])
        if same_words(found, claim.text):
            text.mentions.append(mention)
            return
        cause = f"{found[:200]!r}, but the span says {claim.text!r:.200}."
    longer = " ".join(words[start : end + 1]) if 0 <= start <= end < len(words) else ""
    if longer and not shift and same_words(longer, claim.text):
        cause += _TRY_INCLUSIVE
    elif shift and end == len(words) + 1:
        cause += " The ends look exclusive: if so, pass --ends exclusive."
    _reject(
        source, text.skipped, claim, mention, f"{claim.start} to {claim.end} is {cause}"
    )


def _reject(
    source: Source,
    skipped: list[tuple[Mention, str]],
    claim: Mention,
    mention: Mention | None,
    cause: str,
) -> None:
    if not source.options.skip_invalid:
        raise InputError(f"{claim.place}: {cause} (--skip-invalid goes on without it.)")
    reason = "not its stated text" if mention else "no stretch of the text"
    skipped.append((mention or claim.without_extent(), reason))


def same_words(found: str, stated: str | None) -> bool:
    """Tools differ in how they state whitespace, accents and halves of emoji."""
    return not stated or found == stated or _solid(found) == _solid(stated)


def _solid(text: str) -> str:
    # Label Studio writes a line break as a backslash and an n.
    text = "".join(text.replace("\\n", "").replace(BOM, "").split())
    return _composed(text).encode(errors="replace").decode().replace("\ufffd", "?")


def _composed(text: str) -> str:
    return unicodedata.normalize("NFC", text)


def _is_words(text: str, extent: tuple[int, int] | None) -> bool:
    """Whether the extent is whole words.

    In a script without spaces, any two characters may have a word's edge between them.
    """
    return extent is not None and not any(
        inside_word(text, edge) and not UNSPACED_OR_KOREAN.search(text, edge - 1, edge + 1)
        for edge in extent
    )


def inside_word(text: str, index: int) -> bool:
    pair = text[max(0, index - 1) : index + 1]
    return len(pair) == 2 and all(unicodedata.category(c)[0] in "LMN" for c in pair)

"""What `bootstrap` starts from: patterns, a list of terms, or any pipeline."""

from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

import spacy
from spacy.matcher import PhraseMatcher
from spacy.tokens import Doc, Span, Token

from ..errors import InputError
from ..files.terms import Pattern, read_patterns
from ..lang.characters import visible
from ..model.embedder import plain
from ..spans.overlap import outermost
from ..teachers.readings import Reading

Match = tuple[int, int, str]  # by character, with its label
FindMatches = Callable[[Iterable[str]], Iterator[list[Match]]]  # gives those of each text

_ACRONYM_LETTERS = 5
_SAME_MARKS = str.maketrans("ʼ´`‐‑", "'''--")


def read_source(path: Path, lang: str, label: str | None, encoding: str) -> FindMatches:
    """Gives what matches a file of patterns or of terms. Terms without a label get `label`."""
    return _Patterns(read_patterns(path, label, encoding), lang)


def matches_in(reading: Reading) -> list[Match]:
    """Gives a teacher's entities, or else its outermost spans."""
    spans = reading.mentions if reading.names is None else reading.names
    return [span[:3] for span in outermost(spans)]


def _matches(spans: Iterable[Span]) -> list[Match]:
    return [(span.start_char, span.end_char, span.label_) for span in outermost(spans)]


class _Patterns:
    """A matcher over spaCy's own tokens, for which users have written their patterns."""

    def __init__(self, patterns: list[Pattern], lang: str) -> None:
        self._nlp = spacy.blank(lang)
        ruler: Any = self._nlp.add_pipe("entity_ruler", config={"validate": True})
        # A term matches in any letter case, but "WHO" must not match "who".
        self._terms = {
            attr: PhraseMatcher(self._nlp.vocab, attr) for attr in ("ORTH", "LOWER")
        }
        for label, pattern, is_term, place in patterns:
            if is_term and isinstance(pattern, str):
                is_acronym = pattern.isupper() and len(pattern) <= _ACRONYM_LETTERS
                _, words = self._words(self._nlp.make_doc(_plain(pattern)))
                self._terms["ORTH" if is_acronym else "LOWER"].add(label, [words])
                continue
            try:
                ruler.add_patterns([{"label": label, "pattern": pattern}])
            except ValueError as error:
                raise InputError(f"{place}: {str(error).strip()}") from None
        if not len(ruler):
            self._nlp.remove_pipe("entity_ruler")

    def __call__(self, texts: Iterable[str]) -> Iterator[list[Match]]:
        try:
            for doc in self._nlp.pipe(texts):
                tokens, words = self._words(doc)
                terms = [
                    Span(doc, tokens[start].i, tokens[end - 1].i + 1, label)
                    for matcher in self._terms.values()
                    for label, start, end in matcher(words)
                ]
                yield _matches([*doc.ents, *terms])
        except ValueError as error:
            if "[E155]" not in str(error):
                raise
            raise InputError(
                "A pattern needs lemmas, tags or a parse. Add the patterns to a pipeline that "
                "has those, save it, and name that as the source."
            ) from None

    def _words(self, doc: Doc) -> tuple[list[Token], Doc]:
        """Gives the tokens that are no whitespace, and a Doc of their plain spellings."""
        tokens = [token for token in doc if visible(token.text).strip()]
        return tokens, Doc(doc.vocab, [_plain(token.text) for token in tokens])


def _plain(text: str) -> str:
    return plain(visible(text)).translate(_SAME_MARKS)

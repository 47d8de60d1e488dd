"""spaCy's tokenizer, with the same tokens in less time.

spaCy stops filling its own cache at a text's first special case, such as a line break or
"Mr.", and never fills it inside a memory zone. It then runs its three large regular
expressions on every word of the text again.
"""

import re
from functools import lru_cache, partial
from typing import Any

from spacy.tokenizer import Tokenizer

_REMEMBERED_WORDS = 2**15
_SEARCHES = ("find_prefix", "find_suffix", "find_infix")


class QuickTokenizer(Tokenizer):
    """Remembers what its rules found in each word, and spares them the plain words."""

    def __init__(self, *arguments: Any, **settings: Any) -> None:
        self._spared = "", ""
        self._remembered_rules: object = None
        searches: Any = (
            partial(Tokenizer.find_prefix, self),
            self._find_suffix,
            self._find_infix,
        )
        for name, search in zip(_SEARCHES, searches, strict=True):
            setattr(self, name, lru_cache(_REMEMBERED_WORDS)(search))
        super().__init__(*arguments, **settings, max_cache_size=_REMEMBERED_WORDS)

    def spare_plain_words(self) -> None:
        """Promise that today's rules find nothing in a word of ASCII letters and digits, but
        for a unit after a number. Rules that are added later are asked about every word."""
        self._spared = _pattern(self.suffix_search), _pattern(self.infix_finditer)

    def _find_suffix(self, word: str) -> int:
        is_plain = word.isalpha() or (word.isalnum() and word[-1].isdigit())
        if (
            is_plain
            and word.isascii()
            and (rest := _added(self.suffix_search, self._spared[0]))
        ):
            return len(match[0]) if (match := rest.search(word)) else 0
        return Tokenizer.find_suffix(self, word)

    def _find_infix(self, word: str) -> list[re.Match[str]]:
        is_plain = word.isalnum() and word.isascii()
        if is_plain and (rest := _added(self.infix_finditer, self._spared[1])):
            return list(rest.finditer(word))
        return Tokenizer.find_infix(self, word)

    def forget_words(self) -> None:
        for name in _SEARCHES:
            getattr(self, name).cache_clear()

    def _flush_cache(self) -> None:
        """spaCy calls this whenever a rule changes, and for each special case that it loads."""
        rules = self.prefix_search, self.suffix_search, self.infix_finditer
        if rules != self._remembered_rules:
            self._remembered_rules = rules
            self.forget_words()
        super()._flush_cache()


def _pattern(search: Any) -> str:
    """Empty for a rule that is no regular expression."""
    return getattr(getattr(search, "__self__", None), "pattern", "")


@lru_cache(maxsize=2**4)
def _added(search: Any, spared: str) -> re.Pattern[str] | None:
    """Gives the choices that a rule has after the spared ones.

    None if it does not open with those.
    """
    if not spared or not f"{_pattern(search)}|".startswith(f"{spared}|"):
        return None
    return re.compile(_pattern(search)[len(spared) + 1 :] or "^(?!)")

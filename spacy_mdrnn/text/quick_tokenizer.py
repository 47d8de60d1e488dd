"""spaCy's tokenizer, with the same tokens in less time.

spaCy stops filling its own cache at a text's first special case, such as a line break or
"Mr.", and never fills it inside a memory zone. It then runs its three large regular
expressions on every word of the text again.
"""

from functools import lru_cache, partial
from typing import Any

from spacy.tokenizer import Tokenizer

_REMEMBERED_WORDS = 2**15
_SEARCHES = ("find_prefix", "find_suffix", "find_infix")


class QuickTokenizer(Tokenizer):
    """Remembers what its rules found in each word."""

    def __init__(self, *arguments: Any, **settings: Any) -> None:
        for name in _SEARCHES:
            search = partial(getattr(Tokenizer, name), self)
            setattr(self, name, lru_cache(_REMEMBERED_WORDS)(search))
        super().__init__(*arguments, **settings)

    def _flush_cache(self) -> None:
        """spaCy calls this whenever a rule changes."""
        for name in _SEARCHES:
            getattr(self, name).cache_clear()
        super()._flush_cache()

"""Telling that a text is plainly not English, before it is trained on as English."""

import re
from collections.abc import Iterable
from importlib import import_module
from itertools import chain, islice

from ..errors import InputError

DEFAULT_LANGUAGE = "en"
_OTHERS = [
    "de",
    "nl",
    "fr",
    "es",
    "it",
    "pt",
    "ca",
    "sv",
    "da",
    "nb",
    "fi",
    "et",
    "pl",
    "cs",
    "sk",
    "sl",
    "hr",
    "ro",
    "hu",
    "tr",
    "id",
    "tl",
    "af",
]
_WORD = re.compile(r"[^\W\d_]{2,}")
_LEAST_WORDS, _MOST_WORDS, _OF_ONE_TEXT = 30, 20_000, 500
# In running text, stop words are about half. Lists and jargon have few in any language.
_ENGLISH_SHARE, _TELLING_SHARE, _TELLING_LEAD = 0.25, 0.15, 3
_LEAST_STOP_WORDS = 5  # that differ, as "de novo" may stand in every line
_LAST_LATIN = "\u024f"


def check_english(texts: Iterable[str], source: str) -> None:
    """Refuse text that is plainly not English, for a command that was given no language."""
    openings = (islice(_WORD.finditer(text), _OF_ONE_TEXT) for text in texts)
    words = [m[0].lower() for m in islice(chain.from_iterable(openings), _MOST_WORDS)]
    letters, example = "".join(words), ""
    foreign = sum(letter > _LAST_LATIN for letter in letters)
    if foreign <= max(len(letters) / 2, _LEAST_WORDS):
        english = _stop_words(DEFAULT_LANGUAGE)
        own = sum(word in english for word in words)
        if len(words) < _LEAST_WORDS or own >= _ENGLISH_SHARE * len(words):
            return
        others = {lang: _stop_words(lang) for lang in _OTHERS}
        counts = {
            lang: sum(word in stops for word in words) for lang, stops in others.items()
        }
        best = max(counts, key=counts.__getitem__)
        if counts[best] < max(_TELLING_SHARE * len(words), _TELLING_LEAD * own):
            return
        if len(others[best].intersection(words)) < _LEAST_STOP_WORDS:
            return
        example = f", as in --lang {best}"
    raise InputError(
        f"{source}: the text does not look English. Name its language with --lang{example}. "
        "With --lang en it is read as English all the same."
    )


def _stop_words(lang: str) -> set[str]:
    return import_module(f"spacy.lang.{lang}.stop_words").STOP_WORDS

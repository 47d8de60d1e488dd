"""The long lists of words, which scripts/word_lists.py writes.

They are in lower case and without accents. The given names come from Faker (MIT).
"""

from collections import defaultdict
from functools import cache
from importlib.resources import files

from spacy.util import get_lang_class

from .en import FEMALE, MALE


@cache
def ordinary_words(lang: str, count: int | None = None) -> frozenset[str]:
    """Gives the words that are common as something else than a name, such as "will" and "rose".

    For a language without a list, these are spaCy's stop words.

    count: Give only so many of the most frequent.
    """
    listed = _read(f"{lang}_words")[:count] if lang in ("en", "de") else []
    return frozenset([*listed, *get_lang_class(lang).Defaults.stop_words])


@cache
def given_names() -> dict[str, int]:
    """Gives the likely gender of each given name that has one."""
    return dict.fromkeys(_read("male_names"), MALE) | dict.fromkeys(
        _read("female_names"), FEMALE
    )


def _read(name: str) -> list[str]:
    return files(__package__).joinpath(f"{name}.txt").read_text("utf-8").split()


@cache
def genders_by_ending() -> dict[str, int]:
    """Gives the gender of each last two or three letters that nearly always go with one."""
    votes: dict[str, list[int]] = defaultdict(list)
    for name, gender in given_names().items():
        votes[name[-2:]].append(gender)
        votes[name[-3:]].append(gender)
    return {
        ending: MALE if sum(genders) > 0 else FEMALE
        for ending, genders in votes.items()
        if len(genders) >= 5 and abs(sum(genders)) >= 0.7 * len(genders)
    }

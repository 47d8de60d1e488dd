"""Writes the word lists of spacy_mdrnn/lang/: python -m scripts.word_lists DATA

DATA has the folders modern/, novels/ and german/, which pipelines/table.cfg describes.
"""

import gzip
import re
import sys
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from importlib import import_module
from pathlib import Path

import srsly
from faker.config import AVAILABLE_LOCALES

from spacy_mdrnn.lang.characters import folded

LANG = Path(__file__).resolve().parent.parent / "spacy_mdrnn/lang"
_WORD = re.compile(r"(?<![^\s(“\"])[^\W\d_]{2,}(?=[.,;:!?)”\"]*(?:\s|$))")
_LEAST_COUNT, _LEAST_SHARE = 8, 0.05  # of a word's uses, that are in lower case
_GERMAN_NOUN = re.compile(
    r"\b(?:ein|eine|einen|einem|einer|eines|kein|keine) ([A-ZÄÖÜ]\w+)"
)
_SURE_GENDER = 0.85  # the share of the countries with a name that give it that gender


def ordinary_words(texts: Iterable[str], nouns: re.Pattern[str] | None = None) -> list[str]:
    """Gives the words that are often in lower case, or often stand as a common noun does.

    The most frequent comes first.
    """
    lower, everywhere = Counter[str](), Counter[str]()
    for text in texts:
        words = _WORD.findall(text)
        everywhere.update(map(str.lower, words))
        lower.update(filter(str.islower, words))
        for noun in nouns.findall(text) if nouns else ():
            lower[noun.lower()] += _LEAST_COUNT // 2
    common = (
        w
        for w, n in lower.most_common()
        if n >= max(_LEAST_COUNT, _LEAST_SHARE * everywhere[w])
    )
    return list(dict.fromkeys(map(folded, common)))


def given_names() -> dict[str, list[str]]:
    """Gives the names in Latin letters that nearly all of Faker's countries give one gender."""
    votes: dict[str, Counter[str]] = defaultdict(Counter)
    for locale in AVAILABLE_LOCALES:
        try:
            provider = import_module(f"faker.providers.person.{locale}").Provider
        except ModuleNotFoundError:
            continue
        for gender in ("male", "female"):
            for attribute in (f"first_names_{gender}", f"first_romanized_names_{gender}"):
                if not isinstance(names := vars(provider).get(attribute, ()), property):
                    for name in filter(
                        re.compile("[a-z]{3,}").fullmatch, set(map(folded, names))
                    ):
                        # The linker reads English text, where English use is the likeliest.
                        votes[name][gender] += 10 if locale in ("en_US", "en_GB") else 1
    return {
        gender: sorted(n for n, v in votes.items() if v[gender] >= _SURE_GENDER * v.total())
        for gender in ("male", "female")
    }


def _texts(folder: Path) -> Iterator[str]:
    for file in sorted(folder.glob("*.jsonl.gz")):
        # In mail and tweets, names are in lower case too.
        yield from (
            r["text"] for r in srsly.read_gzip_jsonl(file) if "masc" not in r["source"]
        )
    for file in sorted(folder.glob("*.txt.gz")):
        yield gzip.decompress(file.read_bytes()).decode()


def main(data: Path) -> None:
    lists = {f"{gender}_names": names for gender, names in given_names().items()}
    lists["en_words"] = ordinary_words([*_texts(data / "modern"), *_texts(data / "novels")])
    lists["de_words"] = ordinary_words(_texts(data / "german"), _GERMAN_NOUN)
    for name, words in lists.items():
        (LANG / f"{name}.txt").write_text("\n".join([*words, ""]), "utf-8")
        print(f"Wrote {len(words):,} words to {name}.txt")


if __name__ == "__main__":
    main(Path(sys.argv[1]))

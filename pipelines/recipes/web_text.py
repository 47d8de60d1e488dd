"""The plain text from which en_mg_web learns: many genres, and many names."""

import random
import re
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path

from spacy_mdrnn.corpus.loader import GoldLoader
from spacy_mdrnn.labelling.sample import TextPassage, count_words
from spacy_mdrnn.predict.inputs import Record, find_inputs, read_records
from spacy_mdrnn.text.segmenter.passages import cut_text
from spacy_mdrnn.text.tokenizer import blank

from .readings import PASSAGE_CHARACTERS

# The words that are taken from the sources whose names start so.
_WORDS = {
    "wikinews": 200_000,
    "wikipedia": 430_000,
    "oanc/slate": 330_000,
    "oanc/newspaper": 50_000,
    "oanc/": 50_000,
    "masc/email": 45_000,
    "masc/blog": 25_000,
    "masc/twitter": 15_000,
    "masc/letters": 12_000,
    "masc/": 45_000,
    "dialogues": 25_000,
    "policies": 12_000,
    "sotu": 12_000,
    "senedd": 8_000,
    "sec": 20_000,
}
# MASC's newspapers have terms that allow no model to be shipped, and OntoNotes has some.
_RESTRICTED = "masc/newspaper"
_NEWS_SPLITS = {0: "dev", 1: "test", 2: "test"}  # of each twenty articles
_NAME_WORD = re.compile(r"(?<=[^.!?\s]\s)[A-Z]\w+|[$£€%]")
_ENOUGH_NAMES = 0.12  # as a share of the words; beyond it come only lists of references


def choose_passages(data: Path, folder: str) -> list[TextPassage]:
    """Shuffled, so that the first tenth of them is a fair trial."""
    rng = random.Random(0)
    by_source: dict[str, list[TextPassage]] = defaultdict(list)
    for source, name, text in _documents(data, folder):
        if source != _RESTRICTED and _split(source, name) == "train":
            by_source[next(filter(source.startswith, _WORDS))] += [
                TextPassage(f"{source}/{name}@{start}", text[start:end].strip())
                for start, end in cut_text(text, characters=PASSAGE_CHARACTERS)
            ]
    chosen = [
        passage
        for source, passages in by_source.items()
        for passage in _richest(passages, _WORDS[source], rng)
    ]
    rng.shuffle(chosen)
    return chosen


def held_out_news(data: Path, split: str) -> list[str]:
    """Articles that the student never reads."""
    articles = _records(data / "modern" / "wikinews.jsonl.gz")
    return [text for source, name, text in articles if _split(source, name) == split]


def _split(source: str, name: str) -> str:
    if source != "wikinews":
        return "train"
    return _NEWS_SPLITS.get(zlib.crc32(name.encode()) % 20, "train")


def _documents(data: Path, folder: str) -> Iterator[tuple[str, str, str]]:
    """The source, the name and the text of each."""
    for file in sorted((data / folder).glob("*.jsonl.gz")):
        yield from _records(file)
    agreements = GoldLoader(data=data / "sec", make_nlp=lambda: blank("en")).docs()
    for number, doc in enumerate(agreements):
        yield "sec", str(number), doc.text


def _records(file: Path) -> Iterator[tuple[str, str, str]]:
    for record in read_records(find_inputs(file, "utf-8", []), "text"):
        assert isinstance(record, Record), record
        yield record.fields["source"], record.fields["id"], record.document.text


def _richest(
    passages: list[TextPassage], words: int, rng: random.Random
) -> Iterator[TextPassage]:
    """Those with many names that the other passages lack, and a few of any kind."""
    names = {p: set(_NAME_WORD.findall(p.text)) for p in passages if p.text}
    counts = Counter(word for found in names.values() for word in found)

    def worth(passage: TextPassage) -> float:
        novelty = sum(counts[word] ** -0.15 for word in sorted(names[passage]))
        share = min(novelty / (count_words(passage.text) + 10), _ENOUGH_NAMES)
        return share + rng.uniform(0, _ENOUGH_NAMES / 2)

    for passage in sorted(names, key=worth, reverse=True):
        if (words := words - count_words(passage.text)) < 0:
            return
        yield passage

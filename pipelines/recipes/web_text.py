"""The plain text of en_mg_web: the passages whose names the earlier weights are least sure of."""

import random
from collections import Counter, defaultdict, deque
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import spacy
import srsly
from spacy.tokens import Doc

# For the sources whose names start so: the words that are searched, and those that are taken.
# MASC's newspapers are left out, as their terms allow no model to be shipped.
WORDS = {
    "wikinews": (220_000, 70_000),
    "wikipedia": (3_000_000, 290_000),
    "oanc/slate": (2_200_000, 230_000),
    "oanc/newspaper": (110_000, 30_000),
    "oanc/government": (400_000, 40_000),
    "oanc/": (400_000, 30_000),
    "masc/newspaper": (0, 0),
    "masc/court": (30_000, 10_000),
    "masc/technical": (20_000, 10_000),
    "masc/email": (50_000, 45_000),
    "masc/blog": (30_000, 25_000),
    "masc/twitter": (25_000, 15_000),
    "masc/": (300_000, 40_000),
    "dialogues": (60_000, 12_000),
    "policies": (90_000, 8_000),
    "sotu": (60_000, 5_000),
}
# The teacher has learned from edited text. On these sources the earlier weights know better.
WEB = ("masc/email", "masc/blog", "masc/twitter", "dialogues")
_PASSAGE_CHARACTERS, _LONGEST_PASSAGE = 180, 900
_FAINT, _SURE = 0.03, 0.9
# What a doubt about each of these labels is worth, against 1 for any other. The labels that
# are rare are worth something even where there is no doubt.
_WEIGHTS = {"ORG": 1.5, "CARDINAL": 0.5, "DATE": 0.6}
_RARE = {"PERCENT": 0.25, "PRODUCT": 0.4, "LAW": 0.4, "EVENT": 0.2, "QUANTITY": 0.15}
_PASSAGE_COST, _REPEAT, _MOST_DOUBT, _CHANCE = 12, 0.3, 3.0, 0.012


class Passage(NamedTuple):
    source: str
    text: str
    # The earlier weights have found these, each with its score.
    names: list[tuple[int, int, str, float]]

    @property
    def is_sure(self) -> bool:
        return all(score > _SURE for *_, score in self.names)


def shuffled_documents(folder: Path) -> list[dict[str, str]]:
    documents = [
        r for file in sorted(folder.glob("*.jsonl.gz")) for r in srsly.read_gzip_jsonl(file)
    ]
    random.Random(0).shuffle(documents)
    return documents


def read_passages(folder: Path, earlier: Path, share: float) -> list[Passage]:
    """Gives the passages of a seeded sample of the documents, with their likely names."""
    room = {source: share * searched for source, (searched, _) in WORDS.items()}
    settings = {
        "names_threshold": _FAINT,
        "threshold": 1.0,
        "set_sents": True,
        "name_types": {},
    }
    config = {f"components.span_proposer.{key}": value for key, value in settings.items()}
    nlp = spacy.load(earlier, exclude=["mention_linker"], config=config)
    passages: list[Passage] = []
    for document in shuffled_documents(folder):
        source = next(filter(document["source"].startswith, WORDS), None)
        if source and room[source] > 0:
            room[source] -= len(document["text"].split())
            passages += _passages(source, nlp(document["text"]))
    return [passage for passage in passages if 0 < len(passage.text) < _LONGEST_PASSAGE]


def _passages(source: str, doc: Doc) -> Iterator[Passage]:
    """Gives the Doc in passages of a sentence or a few."""
    group, text = doc.spans["names"], doc.text
    names = deque(
        (name.start_char, name.end_char, name.label_, float(score))
        for name, score in zip(group, group.attrs["scores"], strict=True)
    )
    start = 0
    for end in [*(sentence.start_char for sentence in doc.sents), len(text)]:
        if end - start >= _PASSAGE_CHARACTERS or end == len(text):
            inside = []
            while names and names[0][0] < end:
                first, last, label, score = names.popleft()
                inside.append((first - start, min(last, end) - start, label, score))
            yield Passage(source, text[start:end].rstrip(), inside)
            start = end


def most_doubtful(passages: list[Passage], share: float) -> list[Passage]:
    """Gives each source's share of the words. A doubt counts for less the more often it comes."""
    rng, met = random.Random(0), Counter[str]()
    ranked: dict[str, list[tuple[float, Passage]]] = defaultdict(list)
    for passage in passages:
        worth = 0.0
        for start, end, label, score in passage.names:
            doubt = _WEIGHTS.get(label, 1) * 4 * score * (1 - score) + _RARE.get(label, 0)
            worth += doubt / (1 + _REPEAT * met[name := passage.text[start:end]])
            met[name] += score < _SURE
        # Beyond a few doubts come only lists of references.
        density = min(worth, _MOST_DOUBT) / (len(passage.text.split()) + _PASSAGE_COST)
        ranked[passage.source].append((density + rng.uniform(0, _CHANCE), passage))
    chosen = []
    for source, candidates in ranked.items():
        room = share * WORDS[source][1]
        for _, passage in sorted(candidates, reverse=True):
            if (room := room - len(passage.text.split())) > 0:
                chosen.append(passage)
    return chosen

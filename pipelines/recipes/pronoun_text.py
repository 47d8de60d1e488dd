"""The plain text that teaches the linker of en_mg_web: passages that are rich in pronouns."""

import gzip
import random
import re
from collections.abc import Iterator
from pathlib import Path

from .web_text import shuffled_documents

# For the sources whose names start so: the words that are taken.
_WORDS = {
    "wikinews": 70_000,
    "wikipedia": 110_000,
    "oanc/slate": 140_000,
    "masc/fic": 25_000,
    "masc/blog": 15_000,
    "masc/essay": 10_000,
    "masc/jokes": 10_000,
    "masc/email": 10_000,
}
_PRONOUN = re.compile(r"\b(?:he|she|him|her|his|they|them|their|it|its)\b", re.IGNORECASE)
_LEAST_SHARE_OF_PRONOUNS = 0.025
_SHORTEST, _USUAL, _LONGEST = 300, 2000, 6000  # passages, in characters
_FROM_A_DOCUMENT, _FROM_A_NOVEL = 12, 3
_FRONT_MATTER = 15  # passages at either end of a novel


def rich_in_pronouns(modern: Path, novels: Path) -> list[str]:
    room, chosen, rng = dict(_WORDS), [], random.Random(0)
    for document in shuffled_documents(modern):
        source = next(filter(document["source"].startswith, _WORDS), None)
        if source and room[source] > 0:
            rich = list(filter(_is_rich, _passages(document["text"])))[:_FROM_A_DOCUMENT]
            room[source] -= sum(len(passage.split()) for passage in rich)
            chosen += rich
    for file in sorted(novels.glob("*.txt.gz")):
        text = gzip.decompress(file.read_bytes()).decode().replace("\r", "")
        story = list(_passages(text))[_FRONT_MATTER:-_FRONT_MATTER]
        chosen += rng.sample(story, min(len(story), _FROM_A_NOVEL))
    return chosen


def _is_rich(passage: str) -> bool:
    return len(_PRONOUN.findall(passage)) > _LEAST_SHARE_OF_PRONOUNS * len(passage.split())


def _passages(text: str) -> Iterator[str]:
    """Gives runs of whole paragraphs."""
    passages = [""]
    for paragraph in re.split(r"(?<=\n\n)", text):
        if len(passages[-1]) > _USUAL:
            passages.append("")
        passages[-1] += paragraph
    return (passage for passage in passages if _SHORTEST < len(passage) < _LONGEST)

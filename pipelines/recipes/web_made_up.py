"""Made-up names for en_mg_web: swapped into real sentences, and in the shapes of forms."""

import random
import re
from collections import Counter
from collections.abc import Iterator
from typing import Any

from .templates import Templates, as_record, marked
from .web_text import Passage
from .world_names import WorldNames

# The number of texts from each section of english.txt.
_MADE_UP = {
    "field": 4200,
    "address": 300,
    "namesake": 700,
    "firm_news": 600,
    "money_line": 300,
    "legal": 1300,
    "medical": 600,
    "technical": 400,
}
# The number of real passages in which the names with each label are replaced.
_SWAPPED = {"PERSON": 1300, "ORG": 350, "MONEY": 200}
_NAMED = ["PERSON", "ORG", "GPE", "LOC", "FAC", "NORP", "PRODUCT", "WORK_OF_ART", "MONEY"]
_WORD = re.compile(r"[A-Z][a-zà-ÿ]{2,}")
_LONGEST_FRAME = 260  # characters
_NOUNS = 1500  # of the most frequent, which may be a part of a firm's name


def made_up_names(passages: list[Passage], share: float) -> Iterator[dict[str, Any]]:
    """Gives records of bare names. The teacher adds the labels that they do not cover."""
    rng = random.Random(0)
    templates = Templates("english.txt", rng, WorldNames(rng))
    templates.sections |= _words_of(passages)
    for section, count in _MADE_UP.items():
        # In a row or an address, the teacher takes any number for a date.
        covers = {} if section in ("field", "address", "money_line") else {"covers": _NAMED}
        for _ in range(round(share * count)):
            yield as_record(templates.draw(section), **covers)
    frames = [p for p in passages if p.is_sure and len(p.text) < _LONGEST_FRAME]
    for label, count in _SWAPPED.items():
        fitting = [p for p in frames if any(name[2] == label for name in p.names)]
        for passage in rng.sample(fitting, min(len(fitting), round(share * count))):
            yield as_record(_swapped(passage, label, templates), covers=[label])


def _words_of(passages: list[Passage]) -> dict[str, list[str]]:
    """Gives the towns, the firms and the common nouns that the plain text has."""
    names = Counter(
        (label, passage.text[start:end])
        for passage in passages
        for start, end, label, score in passage.names
        if score > 0.9 and _WORD.fullmatch(passage.text, start, end)
    )
    nouns = Counter(
        noun for p in passages for noun in re.findall(r"\bthe ([a-z]{4,8}) of\b", p.text)
    )
    common = [noun.title() for noun, _ in nouns.most_common(_NOUNS)]
    return {
        "town": [name for label, name in names if label == "GPE"],
        "known_firm": [
            name for (label, name), n in names.items() if label == "ORG" and n > 1
        ],
        "noun": common,
    }


def _swapped(passage: Passage, label: str, templates: Templates) -> str:
    """Gives the passage with another name in the place of each that has the label."""
    text, at = passage.text, 0
    parts: list[str] = []
    replacements: dict[str, str] = {}
    for start, end, own, _ in passage.names:
        if own == label:
            old, before = text[start:end], text[at:start]
            if label == "MONEY":
                before, amount = before.rstrip("$£€"), re.sub(r"^.*?[$£€]", "", old)
                has_sign = before != text[at:start] or amount != old
                new = f"{templates.draw('code')} {amount}" if has_sign else old
            else:
                new = replacements.setdefault(
                    old, templates.draw(_section(old, label, templates.rng))
                )
            parts += before, marked(new, label)
            at = end
    return "".join([*parts, text[at:]])


def _section(name: str, label: str, rng: random.Random) -> str:
    """Gives the section of the templates whose names can stand for this one."""
    if label == "ORG":
        return "firm_name"
    if " " not in name:
        return rng.choice(["family", "family", "family", "given", "given", "town"])
    return "shaped_name" if rng.random() < 0.15 else "full_name"

"""A document's gold and predicted mentions side by side, as plain values.

spaCy's span scorer drops nested gold by default, and ignores predictions that miss the
gold tokens. Here every gold span and every prediction counts.
"""

from bisect import bisect_left, bisect_right
from itertools import accumulate, zip_longest
from typing import NamedTuple

from spacy.tokens import Doc

from ..annotations.gold import gold_attrs, read_layer
from ..annotations.offsets import solid_offsets
from ..annotations.outputs import scored_spans


class Item(NamedTuple):
    """A mention. `item[:3]` is what an exact match compares."""

    start: int  # by character
    end: int
    label: str
    kind: str | None = None
    score: float | None = None
    words: int = 0  # in the gold's tokens
    chain: object = None
    link: float | None = None  # the score of its link to its chain's name


class Pair(NamedTuple):
    id: str | None
    domain: str | None
    text: str
    gold: list[Item]
    predicted: list[Item]  # without those that the gold cannot judge

    def hits(self) -> list[bool]:
        """Gives for each prediction whether it is right."""
        gold = {item[:3] for item in self.gold}
        return [item[:3] in gold for item in self.predicted]

    def counts(self) -> tuple[int, int, int]:
        """Gold, predicted and correct."""
        return len(self.gold), len(self.predicted), sum(self.hits())


def predictions(doc: Doc, key: str | None) -> list[Item]:
    """Gives a span group, or `ents` for no key, by offsets that count no whitespace."""
    at = solid_offsets(doc)
    spans = scored_spans(doc, key)
    attrs = doc.spans[key].attrs if key in doc.spans else {}
    chains, links = (attrs.get(name, ()) for name in ("chains", "links"))
    if len(chains) != len(spans):
        chains = links = ()
    return [
        Item(at[span.start], at[span.end], span.label_, kind, score, chain=chain, link=link)
        for (span, score, kind), chain, link in zip_longest(spans, chains, links)
    ]


def make_pair(
    reference: Doc,
    gold_key: str | None,
    predicted: list[Item],
    rename: dict[str, str] | None = None,
    *,
    keep_kinds: bool = False,
) -> Pair | None:
    """`predicted` counts no whitespace. None if the Doc is not annotated for the layer.

    rename: What the component makes of its labels, and so of the gold that it learns.
    keep_kinds: Keep the predicted kinds, though the gold has none to judge them by.
    """
    if (layer := read_layer(reference, gold_key)) is None:
        return None
    at, text = solid_offsets(reference), reference.text
    rename = rename or {}
    covers = layer.covers and {rename.get(label, label) for label in layer.covers}
    gold = [
        Item(at[span.start], at[span.end], rename.get(span.label_, span.label_), kind)
        for span, kind in zip(layer.spans, layer.kinds, strict=True)
    ]
    matches = {item[:3] for item in gold}
    unknown = sorted((at[start], at[end]) for start, end in layer.unknown)
    # For each number of regions, how far those first ones reach.
    reach = list(accumulate((end for _, end in unknown), max, initial=-1))
    judged = [
        item
        for item in predicted
        if (covers is None or item.label in covers)
        and (
            item[:3] in matches or reach[bisect_left(unknown, (item.start + 1,))] < item.end
        )
    ]
    # A document without mentions cannot show that its corpus has kinds.
    if gold and not any(layer.kinds) and not keep_kinds:
        judged = [item._replace(kind=None) for item in judged]
    characters = [index for index, character in enumerate(text) if not character.isspace()]
    starts = sorted(set(at))

    def by_character(items: list[Item]) -> list[Item]:
        return [
            item._replace(
                start=characters[item.start],
                end=characters[item.end - 1] + 1,
                words=bisect_left(starts, item.end) - bisect_right(starts, item.start) + 1,
            )
            for item in {item[:3]: item for item in items}.values()
            if item.start < item.end
        ]

    attrs = gold_attrs(reference)
    return Pair(
        attrs.get("id"), attrs.get("domain"), text, by_character(gold), by_character(judged)
    )


def shares(gold: int, predicted: int, correct: int) -> dict[str, float]:
    return {
        "p": correct / (predicted or 1),
        "r": correct / (gold or 1),
        "f": 2 * correct / (gold + predicted or 1),
    }


def row(gold: int, predicted: int, correct: int) -> dict[str, float]:
    counts = {"gold": gold, "predicted": predicted, "correct": correct}
    return shares(gold, predicted, correct) | counts


def recall_row(gold: int, correct: int) -> dict[str, float]:
    return {"r": correct / (gold or 1), "gold": gold, "correct": correct}

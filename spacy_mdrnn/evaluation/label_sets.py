"""Telling that a system and the gold call their labels by other names."""

import shlex
from collections import Counter, defaultdict

from .systems import Layer

# The labels hardly meet if this share of the predictions that have a gold mention's extent
# have a label that the gold never uses.
_FOREIGN_SHARE = 0.25
_LEAST_AGREEMENT = 0.5  # of a label's predictions, for a gold label to be advised for it


def mismatch_advice(layers: list[Layer]) -> list[str]:
    """Gives a line for each layer whose labels hardly meet the gold's, and how to map them."""
    lines: list[str] = []
    advised: dict[str, str] = {}
    for layer in layers:
        gold = {item.label for pair in layer.pairs for item in pair.gold}
        found = {item.label for pair in layer.pairs for item in pair.predicted}
        partners = _partners(layer)
        foreign = {label: partners[label] for label in partners.keys() - gold}
        counts = [sum(map(Counter.total, each.values())) for each in (foreign, partners)]
        is_apart = gold and found and gold.isdisjoint(found)
        if is_apart or counts[0] > _FOREIGN_SHARE * counts[1]:
            name = "doc.ents" if layer.key is None else f"doc.spans[{layer.key!r}]"
            lines.append(
                f"The scores of {name} say little, as its labels hardly meet the gold's. It "
                f"has {', '.join(sorted(found))}, and the gold has {', '.join(sorted(gold))}."
            )
            for label, others in foreign.items():
                [(best, count)] = others.most_common(1)
                if count >= _LEAST_AGREEMENT * others.total():
                    advised.setdefault(label, best)
    if lines:
        rules = ",".join(f"{old}={new}" for old, new in sorted(advised.items()))
        lines.append(
            "Give the predicted labels the gold's names with --rename "
            + (f"{shlex.quote(rules)}, as their extents suggest." if rules else "OLD=NEW.")
        )
    return lines


def _partners(layer: Layer) -> dict[str, Counter[str]]:
    """Gives for each predicted label the gold labels that lie on the same extents."""
    partners: dict[str, Counter[str]] = defaultdict(Counter)
    for pair in layer.pairs:
        labels = {item[:2]: item.label for item in pair.gold}
        for item in pair.predicted:
            if item[:2] in labels:
                partners[item.label][labels[item[:2]]] += 1
    return partners

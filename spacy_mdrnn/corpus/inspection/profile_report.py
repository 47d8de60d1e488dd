"""What `inspect` prints."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import combinations
from typing import Any

import wasabi
from spacy.tokens import Doc

from ...annotations.gold import GOLD_KEY, has_bare_names
from ...spans.overlap import outermost
from ...text.segmenter.targets import CUT, MISALIGNED, TOO_LONG
from ..log import lookalike_warnings
from .profile import Finding, Profile

_SIZES = {
    "documents": "documents",
    "words": "words",
    "unannotated": "unannotated documents",
    "negative": "documents without a mention",
    "repeated": "repeated documents",
    "unknown": "unknown regions",
}
_LENGTHS = ((1, 1), (2, 2), (3, 5), (6, 10), (11, 20), (21, None))
_FEW_MENTIONS = 20
# For each reason that a mention cannot be learned: its title, and what helps.
_UNREACHABLE = {
    MISALIGNED: (
        "Mentions that the tokenizer cannot reach in raw text",
        "Their edges are too rare to learn a cut from. Add an infix to the tokenizer, or "
        "convert with --misaligned expand.",
    ),
    CUT: (
        "Mentions that the segmenter cuts at a sentence end or a line end",
        "Too few training mentions run over such a break. Lower the segmenter's least_share.",
    ),
    TOO_LONG: (
        "Mentions that are too long for the segmenter's windows",
        "Raise the segmenter's max_length, and its overlap to the longest mention's length.",
    ),
}
# Below this share of overlapping mentions, the flat component loses less than it gains.
_NEGLIGIBLE = 0.01


def describe(profiles: dict[str, Profile], component: str, why: str) -> str:
    """`profiles` has one for each split, by its name."""
    names, all_ = list(profiles), list(profiles.values())
    labels = sum((p.labels for p in all_), Counter[str]())
    kinds = sorted({kind for p in all_ for kind in p.kinds})
    deepest = max((depth for p in all_ for depth in p.depths), default=0)
    tables = {
        "Size": {title: [p.sizes[key] for p in all_] for key, title in _SIZES.items()}
        | {"mentions": [p.labels.total() for p in all_]},
        "Labels": {
            label: [p.labels[label] for p in all_] for label, _ in labels.most_common()
        },
        "Kinds": {kind: [p.kinds[kind] for p in all_] for kind in kinds},
        "Span length in words": _lengths(all_),
        "Nesting depth": {
            str(depth): [p.depths[depth] for p in all_] for depth in range(1, deepest + 1)
        },
    }
    lines = [
        *_tables(tables, names),
        "Checks",
        *_checks(profiles),
        *_warnings(profiles, labels),
    ]
    return "\n".join([*lines, "", _advice(all_, component, why)])


def _lengths(profiles: list[Profile]) -> dict[str, list[int]]:
    rows = {
        f"{low} or more"
        if high is None
        else f"{low} to {high}"
        if low < high
        else str(low): [
            sum(n for length, n in p.lengths.items() if low <= length <= (high or length))
            for p in profiles
        ]
        for low, high in _LENGTHS
    }
    return rows | {"the longest": [max(p.lengths, default=0) for p in profiles]}


def _tables(tables: dict[str, dict[str, list[int]]], names: list[str]) -> list[str]:
    cells = []
    for heading, rows in tables.items():
        if rows:
            cells.append([heading, *names])
        cells += [[f"  {title}", *(f"{n:,}" for n in row)] for title, row in rows.items()]
    aligns: Any = ["l", *"r" * len(names)]
    drawn = wasabi.table(cells, max_col=1000, aligns=aligns)
    return [line.rstrip() for line in drawn.strip("\n").split("\n")]


def _checks(profiles: dict[str, Profile]) -> Iterator[str]:
    all_ = list(profiles.values())
    findings = {
        "Pairs of crossing spans": [p.crossing for p in all_],
        "Extents with two labels": [p.shared_extent for p in all_],
        "Documents or sentences labelled in two ways": [_labelled_twice(all_)],
        "Mention texts labelled in two ways": [_ambiguous(all_)],
    }
    for reason, (title, _) in _UNREACHABLE.items():
        findings[title] = [p.unreachable[reason] for p in all_]
    remedies = dict(_UNREACHABLE.values())
    for (name, one), (other_name, other) in combinations(profiles.items(), 2):
        for what in ("documents", "sentences"):
            leaks, theirs = Finding(), getattr(other, what)
            for key, start in getattr(one, what).items():
                if key in theirs:
                    leaks.add(repr(start))
            findings[f"Leaks: {what} in both {name} and {other_name}"] = [leaks]
    for title, found in findings.items():
        yield f"  {title}: {sum(finding.count for finding in found):,}"
        examples = dict.fromkeys(
            example for finding in found for example in finding.examples
        )
        yield from (f"      {example}" for example in list(examples)[:3])
        if examples and title in remedies:
            yield f"    {remedies[title]}"


def _labelled_twice(profiles: list[Profile]) -> Finding:
    ways: dict[bytes, set[bytes]] = defaultdict(set)
    starts: dict[bytes, str] = {}
    finding = Finding()
    for profile in profiles:
        starts |= profile.sentences | profile.documents
        for key, labellings in profile.labellings.items():
            ways[key] |= labellings
    for key, labellings in ways.items():
        if len(labellings) > 1:
            finding.add(repr(starts[key]))
    return finding


def _ambiguous(profiles: list[Profile]) -> Finding:
    labels: dict[str, Counter[str]] = defaultdict(Counter)
    for profile in profiles:
        for words, counts in profile.labels_by_words.items():
            labels[words] += counts
    mixed = {
        words: counts.most_common() for words, counts in labels.items() if len(counts) > 1
    }
    finding = Finding()
    for words in sorted(mixed, key=lambda words: -mixed[words][1][1]):
        finding.add(
            f"{words!r} " + ", ".join(f"{label} {n:,}" for label, n in mixed[words])
        )
    return finding


def _warnings(profiles: dict[str, Profile], labels: Counter[str]) -> Iterator[str]:
    yield from lookalike_warnings(labels)
    if rare := [label for label, count in labels.items() if count < _FEW_MENTIONS]:
        yield f"  Warning: fewer than {_FEW_MENTIONS} mentions of {', '.join(rare)}"
    for name, profile in profiles.items():
        if missing := sorted(set(labels) - set(profile.labels)):
            yield f"  Warning: {name} has no {', '.join(missing)}"
        for covers, count in profile.covers.items():
            yield f"  {count:,} documents of {name} cover only {covers}"


def choose_component(docs: list[Doc]) -> tuple[str, str]:
    """Gives the component that fits the gold, and why."""
    groups = [doc.spans.get(GOLD_KEY, ()) for doc in docs]
    total = sum(map(len, groups))
    inner = total - sum(len(outermost(group)) for group in groups)
    if len({has_bare_names(doc) for doc in docs if GOLD_KEY in doc.spans}) > 1:
        return "span_proposer", "the data has both whole mentions and bare names"
    if not inner:
        return "mention_detector", "no mention overlaps another"
    why = f"{inner:,} of {total:,} mentions overlap another"
    if inner < _NEGLIGIBLE * total:
        return "mention_detector", f"only {why}"
    return "span_proposer", why


def _advice(profiles: list[Profile], component: str, why: str) -> str:
    if not any(profile.labels for profile in profiles):
        return 'There is no mention in doc.spans["mg"] or doc.ents, so nothing to train on.'
    advice = f"Use {component}: {why}."
    if component == "span_proposer" and any(p.crossing.count for p in profiles):
        advice += ' Set its overlap to "any" for the crossing ones.'
    return advice

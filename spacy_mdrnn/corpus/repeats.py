"""Joining the records in which an annotation tool has stored one text several times.

A tool's export may have a file for each member of the team, or a record for each pass over
the texts. Alone, each would say that what it lacks is no mention.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from dataclasses import replace

from .document import Document, Mention
from .formats import choose_format, formats
from .reading import read_documents
from .source import Source
from .tally import Tally

_OVERRULED = "only in another annotation of its text"
_JOINED = "records repeat a text, and are joined with its first"
_MISSED_A_PASS = "texts missed a pass, so its labels are unknown there"

_Keyed = Iterator[tuple[Source, int | None, Document]]


def read_joined(sources: list[Source]) -> Iterator[tuple[Source, Document]]:
    """A format asks for this by its `REPEATS`: "in files" or "in passes"."""
    # A first reading counts the repeats, so that only those have to wait in memory.
    counts: Counter[int | None] = Counter()
    passes: dict[int, set[str]] = defaultdict(set)  # the labels of each
    quiet = [replace(source, tally=Tally()) for source in sources]
    repeats = {source: _repeats(source) for source in quiet}
    has_several = sum(map(bool, repeats.values())) > 1
    joined = [
        s for s, kind in repeats.items() if kind == "in passes" or kind and has_several
    ]
    for source, key, document in _keyed(joined, repeats.__getitem__):
        if repeats[source] == "in passes":
            passes[counts[key]].update(mention.label for mention in document.mentions or ())
        counts[key] += 1

    kinds = dict(zip(sources, repeats.values(), strict=True))
    waiting: dict[int | None, list[Document]] = defaultdict(list)
    for source, key, document in _keyed(sources, kinds.__getitem__):
        waiting[key].append(document)
        if len(waiting[key]) >= counts[key]:
            records = waiting.pop(key)
            source.tally.note(_JOINED, count=len(records) - 1)
            document = _join(records) if records[1:] else document
            if kinds[source] == "in passes" and len(records) < len(passes):
                _limit_to_its_passes(source, document, list(passes.values()))
            yield source, document


def _repeats(source: Source) -> str | None:
    name = choose_format(source)
    return name and getattr(formats()[name], "REPEATS", None)


def _keyed(sources: list[Source], repeats: Callable[[Source], str | None]) -> _Keyed:
    for source in sources:
        kind, seen = repeats(source), Counter[int]()
        for document in read_documents(source):
            key = hash(document.text) if kind else None
            if key is not None and kind == "in files":
                # Within one member's file, the same text twice is two documents.
                seen[key] += 1
                key = hash((key, seen[key]))
            yield source, key, document


def _join(records: list[Document]) -> Document:
    """For each label, the last complete record that has it decides. Others only add."""
    annotated = [record for record in records if record.mentions is not None]
    kept: dict[tuple[int, int, str], Mention] = {}
    lost: dict[tuple[int, int, str], Mention] = {}
    for record in annotated:
        mentions = {mention[:3]: mention for mention in record.mentions or ()}
        decided = set() if record.unknown else {label for _, _, label in mentions}
        lost |= {key: mention for key, mention in kept.items() if key[2] in decided}
        kept = {key: m for key, m in kept.items() if key[2] not in decided} | mentions
    overruled = [
        mention._replace(text=records[0].text[mention.start : mention.end]).without_extent()
        for key, mention in lost.items()
        if key not in kept
    ]
    is_complete = any(not record.unknown for record in annotated)
    return replace(
        records[0],
        mentions=list(kept.values()) if annotated else None,
        skipped=[case for record in records for case in record.skipped]
        + [(mention, _OVERRULED) for mention in overruled],
        unknown=[] if is_complete or not annotated else annotated[0].unknown,
    )


def _limit_to_its_passes(
    source: Source, document: Document, passes: list[set[str]]
) -> None:
    """Passes that share no label were each for labels of their own."""
    every_label = set().union(*passes)
    are_by_label = sum(map(bool, passes)) > 1 and sum(map(len, passes)) == len(every_label)
    if document.mentions is None or not are_by_label:
        return
    found = {mention.label for mention in document.mentions}
    covered = set().union(*(labels for labels in passes if labels & found))
    if covered != every_label:
        source.tally.note(_MISSED_A_PASS)
        document.covers = sorted(covered)

"""Joining the records in which an annotation tool has stored one text several times.

A tool's export may have a file for each member of the team, or a record for each pass over
the texts. Alone, each would say that what it lacks is no mention.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import combinations

from .annotators import join_annotators, latest_by_label
from .document import Document, Role
from .formats import choose_format, formats
from .log import ConversionLog
from .reading import read_documents
from .source import Source

_JOINED = "records repeat a text, and are joined with its first"
_MISSED_A_PASS = "texts missed a pass, so its labels are unknown there"

_Keyed = Iterator[tuple[Source, int | None, Document]]


def read_joined(sources: list[Source]) -> Iterator[tuple[Source, Document]]:
    """A format asks for this by its `REPEATS`: "in files" or "in passes"."""
    # A first reading keeps only the repeats, so that the second can give each text in its place.
    later: dict[int | None, list[Document]] = {}
    passes: dict[int, set[str]] = defaultdict(set)  # the labels of each
    labels: dict[str | None, set[str]] = defaultdict(set)  # by annotator
    has_edited: dict[str | None, bool] = defaultdict(bool)
    kinds = {replace(source, log=ConversionLog()): _repeats(source) for source in sources}
    has_several = sum(map(bool, kinds.values())) > 1
    searched = {
        s: kind for s, kind in kinds.items() if kind == "in passes" or kind and has_several
    }
    for source, key, document in _keyed(searched):
        if key is None:
            continue
        later[key] = [*later[key], document] if key in later else []
        found = {mention.label for mention in document.mentions or ()}
        labels[document.annotator] |= found
        has_edited[document.annotator] |= bool(found) and document.role != Role.UNCHANGED
        if kinds[source] == "in passes":
            passes[len(later[key])] |= found
    # Annotators who share no label were each given labels of their own.
    are_by_label = not any(a & b for a, b in combinations(labels.values(), 2))

    kinds = dict(zip(sources, kinds.values(), strict=True))
    given: set[int | None] = set()
    for source, key, document in _keyed(kinds):
        if key in given:
            source.log.note(_JOINED)
            continue
        records = [document, *later.pop(key, [])]
        if len(records) > 1:
            given.add(key)
            for record in records:
                # Whoever has imported suggestions and changed none of them has only imported.
                if record.role == Role.UNCHANGED and not has_edited[record.annotator]:
                    record.role = Role.SUGGESTIONS
        if len(records) > 1 or document.role == Role.SUGGESTIONS:
            document = join_annotators(
                _by_annotator(records),
                are_by_label=are_by_label,
                # A member's file has every text, also those that the member never opened.
                empty_denies=kinds[source] == "in passes",
            )
        if key and kinds[source] == "in passes" and len(records) < len(passes):
            _limit_to_its_passes(source, document, list(passes.values()))
        yield source, document


def _repeats(source: Source) -> str | None:
    name = choose_format(source)
    return name and getattr(formats()[name], "REPEATS", None)


def _keyed(kinds: Mapping[Source, str | None]) -> _Keyed:
    for source, kind in kinds.items():
        seen: Counter[int] = Counter()
        for document in read_documents(source):
            # A record that leaves the rest of its text unknown denies nothing.
            key = hash(document.text) if kind and not document.unknown else None
            if key is not None and kind == "in files":
                # Within one member's file, the same text twice is two documents.
                seen[key] += 1
                key = hash((key, seen[key]))
                document.annotator = document.annotator or str(source)
            yield source, key, document


def _by_annotator(records: list[Document]) -> list[Document]:
    grouped = defaultdict(list)
    for number, record in enumerate(records):
        grouped[record.annotator if record.role == Role.ANNOTATOR else number].append(
            record
        )
    return list(map(latest_by_label, grouped.values()))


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
        source.log.note(_MISSED_A_PASS)
        document.covers = sorted(covered)

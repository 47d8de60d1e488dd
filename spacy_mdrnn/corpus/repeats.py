"""Joining the records in which an annotation tool has stored one text several times.

A tool's export may have a file for each member of the team, or a record for each pass over
the texts. Alone, each would say that what it lacks is no mention.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import replace

from .document import Document, Mention
from .formats import choose_format, formats
from .log import ConversionLog
from .reading import read_documents
from .source import Source

_OVERRULED = "only in another annotation of its text"
_JOINED = "records repeat a text, and are joined with its first"
_MISSED_A_PASS = "texts missed a pass, so its labels are unknown there"

_Keyed = Iterator[tuple[Source, int | None, Document]]


def read_joined(sources: list[Source]) -> Iterator[tuple[Source, Document]]:
    """A format asks for this by its `REPEATS`: "in files" or "in passes"."""
    # A first reading keeps only the repeats, so that the second can give each text in its place.
    later: dict[int | None, list[Document]] = {}
    passes: dict[int, set[str]] = defaultdict(set)  # the labels of each
    kinds = {replace(source, log=ConversionLog()): _repeats(source) for source in sources}
    has_several = sum(map(bool, kinds.values())) > 1
    searched = {
        s: kind for s, kind in kinds.items() if kind == "in passes" or kind and has_several
    }
    for source, key, document in _keyed(searched):
        if key is None:
            continue
        later[key] = [*later[key], document] if key in later else []
        if kinds[source] == "in passes":
            passes[len(later[key])].update(m.label for m in document.mentions or ())

    kinds = dict(zip(sources, kinds.values(), strict=True))
    given: set[int | None] = set()
    for source, key, document in _keyed(kinds):
        if key in given:
            source.log.note(_JOINED)
            continue
        if repeats := later.pop(key, []):
            given.add(key)
            document = _join([document, *repeats])
        if key and kinds[source] == "in passes" and 1 + len(repeats) < len(passes):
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
            yield source, key, document


def _join(records: list[Document]) -> Document:
    """For each label, the last record that has it decides."""
    annotated = [record for record in records if record.mentions is not None]
    kept: dict[tuple[int, int, str], Mention] = {}
    lost: dict[tuple[int, int, str], Mention] = {}
    for record in annotated:
        mentions = {mention[:3]: mention for mention in record.mentions or ()}
        decided = {label for _, _, label in mentions}
        lost |= {key: mention for key, mention in kept.items() if key[2] in decided}
        kept = {key: m for key, m in kept.items() if key[2] not in decided} | mentions
    overruled = [
        mention._replace(text=records[0].text[mention.start : mention.end]).without_extent()
        for key, mention in lost.items()
        if key not in kept
    ]
    return replace(
        records[0],
        mentions=list(kept.values()) if annotated else None,
        skipped=[case for record in records for case in record.skipped]
        + [(mention, _OVERRULED) for mention in overruled],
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
        source.log.note(_MISSED_A_PASS)
        document.covers = sorted(covered)

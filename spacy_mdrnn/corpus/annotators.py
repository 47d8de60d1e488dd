"""One gold from several annotations of a text. What nobody settled is unknown."""

from collections import Counter
from dataclasses import replace

from .document import Document, Mention, Role

_CORRECTED = "only in an earlier annotation of its text"
_OVERRULED = "overruled by the curator or the ground truth"
_DISPUTED = "the annotators disagree, so unknown"
_UNCHECKED = "a suggestion that nobody confirmed, so unknown"

_ByKey = dict[tuple[int, int, str], Mention]


def latest_by_label(records: list[Document]) -> Document:
    """Gives one annotator's passes together. For each label, the last that has it decides."""
    kept: _ByKey = {}
    for mentions in map(_by_key, records):
        decided = {label for _, _, label in mentions}
        kept = {key: m for key, m in kept.items() if key[2] not in decided} | mentions
    return _joined(records, kept, _CORRECTED)


def join_annotators(
    records: list[Document], *, are_by_label: bool = False, empty_denies: bool = True
) -> Document:
    """A curator overrules all others. Without one, gold is what all annotators have.

    are_by_label: Each annotator had labels of their own, and says nothing of the others.
    empty_denies: An annotation without any mention says that there is none.
    """
    if curated := [record for record in records if record.role == Role.CURATOR]:
        decided = replace(curated[-1], mentions=curated[-1].mentions or [])
        others = [replace(record, skipped=[]) for record in records]
        return _joined([decided, *others], _by_key(decided), _OVERRULED)
    suggestions = [record for record in records if record.role == Role.SUGGESTIONS]
    people = [record for record in records if record.role != Role.SUGGESTIONS]
    votes = [
        _by_key(record)
        for record in people
        if record.mentions or (empty_denies and record.mentions is not None)
    ]
    given = {key: mention for vote in votes for key, mention in vote.items()}
    if are_by_label:
        extents = Counter(extent for vote in votes for extent in {key[:2] for key in vote})
        kept = {key: mention for key, mention in given.items() if extents[key[:2]] == 1}
    else:
        kept = {key: m for key, m in given.items() if all(key in vote for vote in votes)}
    untouched = [replace(record, mentions=[]) for record in suggestions]
    document = _joined(people + untouched, kept, _DISPUTED, is_unknown=True)
    offered = {key: m for record in suggestions for key, m in _by_key(record).items()}
    document.skipped += [(m, _UNCHECKED) for key, m in offered.items() if key not in given]
    if not people or (offered and not votes):
        document.unknown = [(0, len(document.text))]
    return document


def _by_key(record: Document) -> _ByKey:
    return {mention[:3]: mention for mention in record.mentions or ()}


def _joined(
    records: list[Document], kept: _ByKey, reason: str, *, is_unknown: bool = False
) -> Document:
    """The mentions that are not kept are counted under the reason."""
    text = records[0].text
    lost = {
        key: m
        for record in records
        for key, m in _by_key(record).items()
        if key not in kept
    }
    skipped = [case for record in records for case in record.skipped]
    for mention in lost.values():
        shown = mention._replace(text=text[mention.start : mention.end])
        skipped.append((mention if is_unknown else shown.without_extent(), reason))
    is_annotated = any(record.mentions is not None for record in records)
    mentions = list(kept.values()) if is_annotated else None
    return replace(records[0], mentions=mentions, skipped=skipped)

"""Writing what a component has found to a batch of Docs."""

import re
import zlib
from bisect import bisect_left
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray
from spacy.attrs import ENT_IOB, ENT_TYPE, IDX, LENGTH, ORTH, SENT_START
from spacy.strings import get_string_id
from spacy.tokens import Doc, Span, SpanGroup

from ..spans.overlap import select
from ..spans.records import KINDS
from ..spans.table import NONE, SpanTable
from .chains import forget_chains, get_mention_chains
from .extensions import WITNESS, WORD_BITS, identities, is_details_key
from .retokenized import IDENTITIES, OURS, TOKENS, details_key, follow_tokens
from .tokens import TokenTable

COLUMNS = [IDX, LENGTH, ORTH]  # that `write_groups` needs of the tokens
# spaCy's ENT_IOB. Without a type, the second marks a blocked token.
_OUTSIDE, _BEGINS = 2, 3
_KINDS = np.array([*KINDS, None])
_NO_HEAD = np.array(None)
_NO_SPAN: Any = details_key(None, None)  # type: ignore[arg-type]
_WITNESS_REACH = 20


def write_groups(
    tokens: TokenTable,
    key: str,
    found: SpanTable,
    labels: Sequence[str],
) -> list[list[Span]]:
    """Replace `doc.spans[key]` in each Doc, and give the spans of each.

    Call `forget_details` first, if the Docs may have had that group.
    """
    starts, lasts, heads = found["start"], found["end"] - 1, found["head"]
    firsts, scores = tokens.firsts[tokens.doc_numbers(starts)], found["score"].copy()
    lefts, rights = tokens[IDX][starts], tokens[IDX][lasts] + tokens[LENGTH][lasts]
    known = np.zeros((len(found), 4), np.uint64)  # as IDENTITIES has them
    known[:, 0], known[:, 1] = lefts, rights
    known[:, 2] = _label_keys(tuple(labels))[found["label"]]
    kinds = _KINDS[found["kind"]].tolist()
    head_tokens, head_characters = (
        np.where(heads == NONE, _NO_HEAD, offsets).tolist()
        for offsets in (heads - starts, tokens[IDX][heads] - lefts)
    )
    names = list(map(labels.__getitem__, found["label"].tolist()))
    words = (tokens[ORTH][starts] & WORD_BITS).tolist()
    details = [
        {
            "label": name,
            "score": score,
            "kind": kind,
            "head": head,
            "group": key,
            "id": "",
            "word": word,
        }
        for name, score, kind, head, word in zip(
            names, scores.tolist(), kinds, head_characters, words, strict=True
        )
    ]
    places = list(map(details_key, lefts.tolist(), rights.tolist()))
    token_starts, token_ends = (starts - firsts).tolist(), (lasts + 1 - firsts).tolist()
    bounds = pairwise(starts.searchsorted(tokens.firsts).tolist())
    written = []
    for doc, (a, b) in zip(tokens.docs, bounds, strict=True):
        spans = list(
            map(Span, [doc] * (b - a), token_starts[a:b], token_ends[a:b], names[a:b])
        )
        if spans and doc.spans.data:
            for row in _held_by_others(doc, key, known[a:b]):
                spans[row].id_ = details[a + row]["id"] = key
                known[a + row, 3] = spans[row].id
        user_data = doc.user_data
        for place, entry in zip(places[a:b], details[a:b], strict=True):
            user_data[place] = (*user_data.get(place, ()), entry)
        if not spans:
            # `doc.to_json(underscore=["mention_details"])` fails where no span has any.
            user_data.setdefault(details_key(0, len(doc[0])) if len(doc) else _NO_SPAN, ())
        attrs = {
            "scores": scores[a:b],
            OURS: True,
            IDENTITIES: known[a:b],
            TOKENS: len(doc),
        }
        for name, values in (("kinds", kinds[a:b]), ("heads", head_tokens[a:b])):
            if values.count(None) < len(values):
                attrs[name] = values
        doc.spans[key] = SpanGroup(doc, name=key, attrs=attrs, spans=spans)
        follow_tokens(doc)
        written.append(spans)
    return written


@lru_cache(maxsize=2**4)
def _label_keys(labels: tuple[str, ...]) -> NDArray[np.uint64]:
    return np.fromiter(map(get_string_id, labels), np.uint64)


def leave_witness(doc: Doc) -> None:
    """Give WITNESS to one of the last tokens, which no entity is likely to start on."""
    for index in range(len(doc) - 1, max(len(doc) - _WITNESS_REACH, 0) - 1, -1):
        token = doc[index]
        if token.ent_iob != _BEGINS and (token.ent_type or token.is_stop or token.is_punct):
            token.ent_id_ = token.ent_id_ or WITNESS
            return


def _held_by_others(doc: Doc, key: str, known: Any) -> list[int]:
    """A Span does not know its group. Where another of ours holds the same span with a
    score of its own, only an id can tell `mention_score` which one is meant."""
    taken = {
        tuple(row)
        for name, group in doc.spans.data.items()
        if name != key and group.attrs.get(OURS)
        for row in identities(group).tolist()
    }
    return [index for index, row in enumerate(known.tolist()) if tuple(row) in taken]


def forget_details(docs: Iterable[Doc], groups: Sequence[str | None]) -> None:
    """Remove the details that an earlier run has left for these span groups."""
    for doc in docs:
        if not (user_data := doc.user_data) and not doc.spans.data:
            continue
        forget_chains(doc)
        for key in list(filter(is_details_key, user_data)):
            if kept := [
                entry for entry in user_data.pop(key) if entry["group"] not in groups
            ]:
                user_data[key] = tuple(kept)


def write_chains(
    doc: Doc, key: str, numbers: NDArray[np.int64], links: list[float]
) -> None:
    """Give each span of a group of ours the number of its chain, and the score of its link."""
    attrs, user_data = doc.spans[key].attrs, doc.user_data
    known = identities(doc.spans[key])
    # Two Docs get other numbers, so their chains stay apart in `Doc.from_docs`.
    salt = zlib.crc32(known.tobytes() + attrs["scores"].tobytes()) << 20
    attrs["chains"] = chains = (numbers - numbers[:1] + salt).tolist()
    attrs["links"] = links
    for place, chain, link in zip(
        map(details_key, *known[:, :2].T.tolist()), chains, links, strict=True
    ):
        for entry in user_data.get(place, ()):
            if entry["group"] == key:
                entry["chain"], entry["link"] = chain, link
    forget_chains(doc)


def write_clusters(doc: Doc, prefix: str) -> None:
    """A group for each chain of several mentions, numbered from 1 as spaCy's are."""
    for key in [k for k in doc.spans if re.fullmatch(rf"{re.escape(prefix)}_\d+", k)]:
        del doc.spans[key]
    for chain in get_mention_chains(doc):
        if len(chain) > 1:
            key = f"{prefix}_{chain.number + 1}"
            doc.spans[key] = SpanGroup(
                doc, name=key, attrs={TOKENS: len(doc)}, spans=chain.mentions
            )


def relabel(doc: Doc, key: str, start_char: int, end_char: int, label: str) -> None:
    """Change the label of a span in a group of ours, and that of its copy in `doc.ents`."""
    group, known = doc.spans[key], identities(doc.spans[key])
    row = bisect_left(known[:, 0], start_char)
    while row < len(known) and known[row, 0] == start_char and known[row, 1] != end_char:
        row += 1
    if row >= len(group) or ((span := group[row]).start_char, span.end_char) != (
        start_char,
        end_char,
    ):
        return  # It has no such span, or somebody has changed the group.
    is_last = span.end == len(doc) or doc[span.end].ent_iob_ != "I"
    tags = [(token.ent_iob_, token.ent_type) for token in span]
    is_ent = is_last and tags == [("B", span.label), *[("I", span.label)] * (len(span) - 1)]
    span.label_ = label
    group[row] = span
    if not known.flags.writeable:  # as it is in a Doc that was read from bytes
        group.attrs[IDENTITIES] = known = known.copy()
    known[row, 2] = span.label
    for entry in doc.user_data.get(details_key(start_char, end_char), ()):
        if entry["group"] == key:
            entry["label"] = label
    if is_ent:
        for token in span:
            token.ent_type = span.label


def write_ents(
    doc: Doc, ranked: list[Span], overwrite: bool | list[str], *, is_flat: bool
) -> list[Span]:
    """Add spans to `doc.ents`, best first, where no blocked token or kept entity is.

    Gives the spans that an earlier entity with other tokens or another label kept out.
    """
    wanted = ranked if is_flat else select(ranked, "flat")
    if not doc.has_annotation(ENT_IOB):
        # Several times faster than default="outside".
        outside: Any = np.full(len(doc), _OUTSIDE, np.uint64)
        doc.from_array([ENT_IOB], outside)
        if wanted:
            doc.set_ents(wanted, default="unmodified")
        return []
    tags, types = doc.to_array([ENT_IOB, ENT_TYPE]).T
    blocked = [doc[i : i + 1] for i in ((tags == _BEGINS) & (types == 0)).nonzero()[0]]
    earlier = [] if overwrite is True else list(doc.ents)
    kept = [ent for ent in earlier if ent.label_ not in (overwrite or ())]  # type: ignore[operator]
    ents = [span for span in select([*blocked, *kept, *ranked], "flat") if span.label]
    doc.set_ents(ents, blocked=blocked, default="outside")
    written = {(ent.start, ent.end, ent.label) for ent in ents}
    covered = {index for ent in kept for index in range(ent.start, ent.end)}
    return [
        span
        for span in wanted
        if (span.start, span.end, span.label) not in written
        and not covered.isdisjoint(range(span.start, span.end))
    ]


def write_sentences(doc: Doc, starts: list[int], mentions: Iterable[Span]) -> None:
    """`starts` are tokens. No sentence ends inside a mention, and a parser's stay."""
    if not len(doc) or doc.has_annotation("DEP"):
        return
    marks: Any = np.full(len(doc), -1, np.int64)
    marks[[0, *starts]] = 1
    for span in mentions:
        marks[span.start + 1 : span.end] = -1
    doc.from_array([SENT_START], marks.view(np.uint64))

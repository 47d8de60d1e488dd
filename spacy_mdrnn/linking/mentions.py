"""The mentions of a batch of Docs as arrays, with what their words and their place say."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray
from spacy.attrs import IDX, IS_ALPHA, IS_SPACE, IS_STOP, LOWER, ORTH
from spacy.strings import get_string_id
from spacy.tokens import Doc

from ..annotations.extensions import identities
from ..annotations.tokens import TokenTable
from ..lang.en import NEUTER, PRONOUN_GROUPS
from ..model.request import Encoded
from ..spans.records import KINDS
from ..spans.table import SPAN, SpanTable, is_among, is_best, positions_in

Ints = NDArray[np.int64]

NAME, NOMINAL, PRONOUN = range(len(KINDS))
OTHER_LABEL = 15  # stands for all labels after the first so many
_KIND_CODES: dict[str | None, int] = {None: -1} | {k: n for n, k in enumerate(KINDS)}
_COLUMNS = [IDX, ORTH, LOWER, IS_ALPHA, IS_STOP, IS_SPACE]
_STEM_LETTERS, _SURE = 6, 0.8
_MIX = 0x2545F4914F6CDD1D

# What a token can be, beside a pronoun of a group.
_PARAGRAPH, _OPENS, _CLOSES, _TOGGLES, _APOSTROPHE, _CLITIC, _ARTICLE = range(21, 28)
_ROLES = {
    **dict(enumerate(map(str.split, PRONOUN_GROUPS), 1)),
    _PARAGRAPH: [end * count for end in ("\n", "\r\n") for count in (2, 3, 4)],
    _OPENS: ["“", "‘", "„", "«", "``", "「"],
    _CLOSES: ["”", "»", "''", "」"],
    _TOGGLES: ['"'],
    _APOSTROPHE: ["’"],
    _CLITIC: ["'s", "’s", "'"],
    _ARTICLE: ["the", "a", "an"],
}
_ROLE_KEYS, _ROLE_VALUES = np.array(
    sorted(
        (np.uint64(get_string_id(word)).view(np.int64), role)
        for role, words in _ROLES.items()
        for word in words
    )
).T


@dataclass(frozen=True, kw_only=True)
class Mentions:
    """The mentions of a batch, one for each extent, in reading order, by their place in it."""

    tokens: TokenTable
    of_row: Ints  # for each span of the groups, end to end, its mention
    doc: Ints
    start: Ints
    end: Ints
    head: Ints
    label: Ints
    kind: Ints
    score: NDArray[np.float32]
    is_thing: NDArray[np.bool_]  # surely neither "he" nor "she"
    group: Ints  # of a pronoun, and else 0
    sentence: Ints
    quote: Ints  # counts the edges of quotations, so it is odd inside one
    name_start: Ints  # the words with capitals around a name's head, and else the head
    name_end: Ints
    # The hashes of the head, and of the first and the last of those words, in lower case.
    head_word: Ints
    first_word: Ints
    last_word: Ints
    stem: Ints  # a hash of how that last word starts, alike for a plural and its singular
    initials: Ints  # a hash of the initials of a name of several words, or else of the head
    text_key: Ints  # a hash of its words, without articles and "'s"
    name_key: Ints  # the same, of the words from name_start to name_end
    # A Bloom filter of its words that are no stop words, and of its head alone.
    word_bits: Ints
    head_bits: Ints
    states: NDArray[np.int8]  # (mentions, 3 * width), of the first word, the last, the head

    def __len__(self) -> int:
        return len(self.start)

    def words(self, positions: Ints) -> Ints:
        """Gives a hash of each of those tokens in lower case."""
        return self.tokens[LOWER][positions]

    def is_among(self, positions: Ints, words: Iterable[str]) -> NDArray[np.bool_]:
        """Whether the token at each position is one of the words, in lower case."""
        return is_among(self.tokens, positions, words)


def read_mentions(
    docs: Sequence[Doc],
    key: str,
    labels: Mapping[int, int],
    things: list[int],
    encoded: Sequence[Encoded],
) -> Mentions:
    """Gives the mentions in the Docs' groups of that key, of which one at least has a span.

    labels: From the hash of a label to its number.
    things: The numbers of the labels that no person has.
    """
    tokens = TokenTable(docs, _COLUMNS)
    spans = _span_table(tokens, key, labels)
    is_first = is_best(spans)
    spans = spans.compress(is_first)
    start, end, head = (spans[field].astype(np.int64) for field in ("start", "end", "head"))
    doc, lower = tokens.doc_numbers(start), tokens[LOWER]
    at = _ROLE_KEYS.searchsorted(lower) % len(_ROLE_KEYS)
    roles = np.where(_ROLE_KEYS[at] == lower, _ROLE_VALUES[at], 0)

    group = np.where((end - start == 1) & (roles[start] < _PARAGRAPH), roles[start], 0)
    is_thing = np.isin(spans["label"], things) & (spans["score"] > _SURE)
    is_thing = np.where(group > 0, group == NEUTER, is_thing)
    is_capital = tokens[ORTH] != lower
    guessed = np.where(group > 0, PRONOUN, np.where(is_capital[head], NAME, NOMINAL))
    kind = np.where(spans["kind"] < 0, guessed, spans["kind"])
    name_start, name_end = _names(tokens, spans, kind == NAME, is_capital)

    is_slight = (roles >= _APOSTROPHE) | (tokens[IS_SPACE] > 0)
    sums = np.append(0, np.where(is_slight, 0, lower * _MIX).cumsum())
    bits = (1 << (lower & 63)) | (1 << ((lower >> 6) & 63))
    is_content = ~is_slight & (tokens[IS_STOP] == 0) & (roles == 0)
    lengths = end - start
    content = (bits * is_content)[positions_in(spans)]
    opens_sentence = np.concatenate([each.opens_sentence for each in encoded])
    places = np.column_stack([start, end - 1, head]) - tokens.firsts[doc, None]
    bounds = start.searchsorted(tokens.firsts).tolist()
    return Mentions(
        tokens=tokens,
        of_row=is_first.cumsum() - 1,
        doc=doc,
        start=start,
        end=end,
        head=head,
        label=spans["label"].astype(np.int64),
        kind=kind,
        score=spans["score"],
        is_thing=is_thing,
        group=group,
        sentence=opens_sentence.cumsum()[start],
        quote=_quotations(tokens, roles)[start],
        name_start=name_start,
        name_end=name_end,
        head_word=lower[head],
        first_word=lower[name_start],
        last_word=lower[name_end - 1],
        stem=_hashes(tokens, name_end - 1, _stem),
        initials=_initials(
            tokens, spans, (kind == NAME) & (lengths > 1), is_capital & is_content
        ),
        text_key=sums[end] - sums[start],
        name_key=sums[name_end] - sums[name_start],
        word_bits=np.bitwise_or.reduceat(content, lengths.cumsum() - lengths),
        head_bits=bits[head],
        states=np.concatenate(
            [
                each.states[places[a:b]]
                for each, a, b in zip(encoded, bounds, bounds[1:], strict=False)
            ]
        ).reshape(len(start), -1),
    )


def _span_table(tokens: TokenTable, key: str, labels: Mapping[int, int]) -> SpanTable:
    """Gives the groups' spans by token. It goes by characters, as tokens may have been merged."""
    groups = [doc.spans[key] for doc in tokens.docs]
    known = [identities(group) for group in groups]
    counts = list(map(len, known))
    rows = np.concatenate(known)

    def values(name: str) -> list[Any]:
        each = zip(groups, counts, strict=True)
        return list(chain(*(group.attrs.get(name) or [None] * n for group, n in each)))

    shifts = np.arange(len(groups)) << 40
    characters = tokens[IDX] + shifts.repeat(np.diff(tokens.firsts))
    edges = rows[:, :2].astype(np.int64) + shifts.repeat(counts)[:, None]
    spans = np.empty(len(rows), SPAN)
    spans["start"] = characters.searchsorted(edges[:, 0], "right") - 1
    spans["end"] = characters.searchsorted(edges[:, 1])
    spans["label"] = [labels.get(label, OTHER_LABEL) for label in rows[:, 2].tolist()]
    spans["kind"] = list(map(_KIND_CODES.__getitem__, values("kinds")))
    heads = np.array([len(tokens) if head is None else head for head in values("heads")])
    spans["head"] = np.minimum(spans["start"] + heads, spans["end"] - 1)
    spans["score"] = np.concatenate([group.attrs["scores"] for group in groups])
    return spans


def _names(
    tokens: TokenTable, spans: SpanTable, is_name: NDArray[Any], is_capital: NDArray[Any]
) -> tuple[Ints, Ints]:
    """A name whose head has no capital is taken whole."""
    head, is_part = spans["head"], is_capital.copy()
    # A line may end inside a name, and the stop of "Mr." may be a token of its own.
    is_part[1:-1] |= (
        (tokens[IS_ALPHA][1:-1] == 0)
        & is_capital[:-2]
        & is_capital[2:]
        & ((tokens[IS_SPACE][1:-1] > 0) | (tokens[ORTH][1:-1] == _FULL_STOP))
    )
    others = np.r_[-1, (~is_part).nonzero()[0], len(tokens)]
    after = others.searchsorted(head)
    in_capitals = is_part[head]
    start = np.maximum(spans["start"], np.where(in_capitals, others[after - 1] + 1, 0))
    end = np.minimum(spans["end"], np.where(in_capitals, others[after], len(tokens)))
    return np.where(is_name, start, head), np.where(is_name, end, head + 1)


def _hashes(tokens: TokenTable, positions: Ints, change: Callable[[str], str]) -> Ints:
    """Gives a hash of each of those tokens, in lower case and after the change."""
    keys, firsts, places = np.unique(
        tokens[LOWER][positions].view("u8"), return_index=True, return_inverse=True
    )
    docs = tokens.doc_numbers(positions[firsts]).tolist()
    words = (
        tokens.docs[d].vocab.strings[key]
        for d, key in zip(docs, keys.tolist(), strict=True)
    )
    return np.fromiter(map(get_string_id, map(change, words)), "u8").view(np.int64)[places]


def _stem(word: str) -> str:
    return word.rstrip("iesy")[:_STEM_LETTERS] or word


def _initials(
    tokens: TokenTable, spans: SpanTable, is_long_name: NDArray[Any], counts: NDArray[Any]
) -> Ints:
    """Gives hashes in which "World Health Organization" has the hash of "WHO"."""
    keys = tokens[LOWER][spans["head"]]
    names = spans.compress(is_long_name)
    for row, doc, start, end in zip(
        is_long_name.nonzero()[0].tolist(),
        tokens.doc_numbers(names["start"]).tolist(),
        names["start"].tolist(),
        names["end"].tolist(),
        strict=True,
    ):
        words = tokens[LOWER][start:end][counts[start:end]].view("u8").tolist()
        if len(words) > 1:
            strings = tokens.docs[doc].vocab.strings
            keys.view("u8")[row] = get_string_id(
                "".join([strings[word][0] for word in words])
            )
    return keys


_FULL_STOP = np.uint64(get_string_id(".")).view(np.int64)


def _quotations(tokens: TokenTable, roles: Ints) -> Ints:
    """Count for each token the edges of quotations up to it. A paragraph or a Doc ends one."""
    roles = np.append(roles, 0)
    firsts = tokens.firsts[:-1]
    marks = ((roles >= _PARAGRAPH) & (roles <= _APOSTROPHE)).nonzero()[0]
    events = [(at, 0) for at in firsts.tolist()]
    events += zip(marks.tolist(), roles[marks].tolist(), strict=True)
    edges, is_inside, is_single = np.zeros(len(roles), np.int64), False, False
    for at, role in sorted(events):
        if role == _APOSTROPHE and not is_single:
            continue
        if is_inside != (role == _OPENS or (role == _TOGGLES and not is_inside)):
            edges[at] += 1
            is_inside = not is_inside
            is_single = is_inside and tokens[ORTH][at] == _SINGLE_QUOTE
    return edges.cumsum()


_SINGLE_QUOTE = np.uint64(get_string_id("‘")).view(np.int64)

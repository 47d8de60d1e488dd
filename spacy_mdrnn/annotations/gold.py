"""Where gold lives on a Doc. docs/data.md describes this layout to users."""

from collections.abc import Callable
from typing import Any, NamedTuple

from spacy.tokens import Doc, Span, SpanGroup

from ..errors import InputError
from ..spans.overlap import outermost
from ..spans.records import KINDS

GOLD_KEY = "mg"
FORMAT_VERSION = 2
VERSION_ATTR = "mdrnn_version"
RANDOM_ATTR = "random_sample"  # `select` drew the passage at random, for the dev set
BARE_NAMES_ATTR = "bare_names"
# The lists in a gold group's attrs that have one value for each of its spans.
PER_SPAN_ATTRS = ("kinds", "heads", "head_extents", "chains")
# The start, the end and the chain of mentions that have no label, and so are in no group.
UNLABELLED_ATTR = "unlabelled_links"


def unknown_key(spans_key: str) -> str:
    """Gives the group of the regions in which `spans_key` may lack mentions."""
    return f"{spans_key}_unknown"


def gold_attrs(doc: Doc) -> dict[str, Any]:
    """Gives what the gold group says of its document, such as its `id` and `domain`."""
    return doc.spans[GOLD_KEY].attrs if GOLD_KEY in doc.spans else {}


def has_bare_names(doc: Doc) -> bool:
    """Whether the gold is names alone, so that all other mentions and extents are unknown."""
    return bool(gold_attrs(doc).get(BARE_NAMES_ATTR))


def has_real_tokens(doc: Doc) -> bool:
    """Whether the corpus came in tokens. If not, the aligner has cut them at the gold's edges."""
    attrs = gold_attrs(doc)
    # A stored corpus may not say. Each format that has tokens has sentences too.
    return attrs.get(
        "real_tokens", VERSION_ATTR not in attrs or doc.has_annotation("SENT_START")
    )


def has_ents(doc: Doc) -> bool:
    """Whether any token is marked as inside or outside an entity."""
    return len(doc) > 0 and doc.has_annotation("ENT_IOB")


def unknown_ent_regions(doc: Doc) -> list[tuple[int, int]]:
    """The runs of tokens whose entity annotation is missing."""
    regions: list[tuple[int, int]] = []
    for index in (doc.to_array("ENT_IOB") == 0).nonzero()[0].tolist():
        start = regions.pop()[0] if regions and regions[-1][1] == index else index
        regions.append((start, index + 1))
    return regions


def set_flat_layer(doc: Doc) -> None:
    """Fill `doc.ents` with the outermost gold mentions, keeping the unknown unknown."""
    ents = outermost(doc.spans[GOLD_KEY])
    unknown = {t.i for span in doc.spans.get(unknown_key(GOLD_KEY), ()) for t in span}
    unknown.difference_update(token.i for ent in ents for token in ent)
    doc.set_ents(ents, missing=[doc[i : i + 1] for i in unknown], default="outside")


class Annotation(NamedTuple):
    """One layer of a gold Doc, by token."""

    spans: list[Span]
    unknown: list[tuple[int, int]]
    kinds: list[str | None]  # one for each span
    covers: list[str] | None  # the labels that were annotated, if not all
    heads: list[int | None]  # each span's head token, counted from the span's start


def read_layer(doc: Doc, spans_key: str | None) -> Annotation | None:
    """Gives a span group, or `ents` for no key. None if the Doc is not annotated for it."""
    if spans_key is None:
        if not has_ents(doc):
            return None
        spans, unknown = list(doc.ents), unknown_ent_regions(doc)
    elif spans_key in doc.spans:
        spans = list(doc.spans[spans_key])
        unknown = [(s.start, s.end) for s in doc.spans.get(unknown_key(spans_key), ())]
    else:
        return None
    key = spans_key or GOLD_KEY
    kinds, heads = (span_values(doc, key, name, spans) for name in ("kinds", "heads"))
    return Annotation(spans, unknown, kinds, _covers(doc, key, spans), heads)


def gold_links(doc: Doc) -> list[tuple[int, int, object]] | None:
    """Gives the tokens and the chain of each mention.

    None if the Doc is not annotated for chains.
    """
    attrs = gold_attrs(doc)
    if "chains" not in attrs and UNLABELLED_ATTR not in attrs:
        return None
    spans = list(doc.spans[GOLD_KEY])
    chains = span_values(doc, GOLD_KEY, "chains", spans)
    links = {
        (span.start, span.end): (span.start, span.end) if chain is None else chain
        for span, chain in zip(spans, chains, strict=True)
    }
    links |= {(start, end): chain for start, end, chain in attrs.get(UNLABELLED_ATTR, ())}
    return [(*extent, chain) for extent, chain in links.items()]


def _covers(doc: Doc, key: str, spans: list[Span]) -> list[str] | None:
    covers = doc.spans[key].attrs.get("covers") if key in doc.spans else None
    if covers is None:
        return None
    if isinstance(covers, str) or not {span.label_ for span in spans} <= {*covers}:
        raise InputError(
            f'{layer_name(key)}.attrs["covers"] must be a list that has the label of each '
            f"span, not {covers!r}, in the Doc {doc.text[:60]!r}."
        )
    return list(covers)


def span_values(doc: Doc, key: str, name: str, spans: list[Span]) -> list[Any]:
    """Gives one of PER_SPAN_ATTRS. An entity has the value of the group's span on its tokens."""
    if key not in doc.spans or name not in doc.spans[key].attrs:
        return [None] * len(spans)
    group = doc.spans[key]
    values = group.attrs[name]
    expected, fits = _VALUES[name]
    known = [pair for pair in zip(group, values, strict=False) if pair[1] is not None]
    if len(values) != len(group) or not all(fits(*pair) for pair in known):
        raise InputError(
            f'{layer_name(key)}.attrs["{name}"] must hold {expected} or None for each of '
            f"its {len(group)} spans, in the Doc {doc.text[:60]!r}."
        )
    by_extent = {(span.start, span.end): value for span, value in known}
    return [by_extent.get((span.start, span.end)) for span in spans]


def replace_gold(doc: Doc, key: str, spans: list[Span], **attrs: Any) -> None:
    """Give a gold group other spans. Each keeps its values of PER_SPAN_ATTRS."""
    old = doc.spans[key].attrs
    kept = {
        name: span_values(doc, key, name, spans) for name in PER_SPAN_ATTRS if name in old
    }
    doc.spans[key] = SpanGroup(doc, name=key, attrs={**old, **kept, **attrs}, spans=spans)


_VALUES: dict[str, tuple[str, Callable[[Span, Any], bool]]] = {
    "kinds": (f"one of {', '.join(KINDS)}", lambda span, kind: kind in KINDS),
    "heads": ("a token's place in the span", lambda span, head: head in range(len(span))),
    "chains": ("a string or a number", lambda span, chain: isinstance(chain, str | int)),
    "head_extents": (
        "a start and an end in the span",
        lambda span, extent: 0 <= extent[0] < extent[1] <= len(span),
    ),
}


def layer_name(spans_key: str | None) -> str:
    return "doc.ents" if spans_key is None else f"doc.spans[{spans_key!r}]"


def filled_layers(doc: Doc) -> set[str]:
    """Gives the names of the layers that hold any span."""
    keys: list[str | None] = [key for key, group in doc.spans.items() if len(group)]
    return set(map(layer_name, [*keys, None] if doc.ents else keys))

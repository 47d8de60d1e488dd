"""The gold of en_mg_web: whole mentions from GUM, and bare names from tweets and contracts."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from spacy.tokens import Doc, Span

from spacy_mdrnn import api

from .templates import as_record, marked

# The first five allow no commercial use, and the conversations no derived work.
RESTRICTED_GENRES = ("essay", "fiction", "letter", "podcast", "whow", "conversation")
NAME_LABELS = ["PER", "ORG", "LOC"]
_GUM_LABELS = {"person": "PER", "organization": "ORG", "place": "LOC"} | {
    label: label.upper()
    for label in ("event", "time", "object", "substance", "animal", "plant", "abstract")
}
_CONTRACT_ROLES = ("borrower", "lender")


def read_gum(data: Path, split: str) -> list[Doc]:
    """Gives a split with our labels. Only the test set keeps the restricted genres."""
    rename = [f"{old}={new}" for old, new in _GUM_LABELS.items()]
    docs = api.convert(
        data / "gum/dep", ids=f"{data}/gum/splits.md#{split}", rename=rename
    ).docs
    if split == "test":
        return docs
    return [doc for doc in docs if doc.spans["mg"].attrs["domain"] not in RESTRICTED_GENRES]


def add_coordinations(doc: Doc) -> None:
    """Make a mention of each list of names, such as "Anna and Ben".

    GUM marks one only if the text refers to it later, which its own sentence cannot show.
    """
    group = doc.spans["mg"]
    spans, attrs = list(group), group.attrs
    names = {
        span.start: span
        for span, kind in sorted(
            zip(spans, attrs["kinds"], strict=True), key=lambda p: -len(p[0])
        )
        if kind == "name" and span.label_ in NAME_LABELS
    }
    taken = {span.end for span in names.values() if _list_end(span, names)}
    for first in names.values():
        end = _list_end(first, names)
        if (
            end
            and first.start - 1 not in taken
            and not any(_clash(s, first.start, end) for s in spans)
        ):
            group.append(Span(doc, first.start, end, first.label_))
            for name in {"kinds", "heads", "head_extents", "chains"} & attrs.keys():
                value = None if name == "chains" else attrs[name][spans.index(first)]
                attrs[name] = [*attrs[name], value]


def _list_end(first: Span, names: dict[int, Span]) -> int | None:
    """Gives the end of the names with one label that follow, if "and" stands before the last."""
    doc, end = first.doc, first.end
    while True:
        gap = [token.text for token in doc[end : end + 2]]
        step = 2 if gap == [",", "and"] else 1
        following = names.get(end + step)
        if not following or following.label != first.label or gap[0] not in (",", "and"):
            return None
        if "and" in gap[:step]:
            return following.end
        end = following.end


def _clash(span: Span, start: int, end: int) -> bool:
    crosses = span.start < start < span.end < end or start < span.start < end < span.end
    return crosses or (span.start, span.end) == (start, end)


def tweets(data: Path, split: str) -> Iterator[dict[str, Any]]:
    """The corpus parts "@" from its handle, and takes each for a name. Real tweets do not."""
    for doc in api.convert(data / "btc" / f"btc.{split}", sentences=1).docs:
        words = [word.text for word in doc]
        labels = {(name.start, name.end): name.label_ for name in doc.ents}
        text, start = "", 0
        for end in range(1, len(words) + 1):
            if words[end - 1] == "@" and end < len(words) and words[end][0].isalnum():
                continue
            if end < len(words) and doc[end].ent_iob_ == "I":
                continue
            piece = " ".join(words[start:end]).replace("@ ", "@")
            label = labels.get((start, end)) or labels.get((start + 1, end))
            text, start = f"{text} {marked(piece, label) if label else piece}", end
        yield as_record(text.lstrip(), covers=NAME_LABELS)


def contract_sentences(data: Path) -> Iterator[dict[str, Any]]:
    """Gives the sentences of loan agreements whose only "names" are the parties' roles."""
    for doc in api.convert(data / "sec", sentences=1).docs:
        if doc.ents and all(
            ent.text.lower().rstrip("s") in _CONTRACT_ROLES for ent in doc.ents
        ):
            yield {"text": doc.text, "spans": [], "covers": ["PER", "ORG"]}

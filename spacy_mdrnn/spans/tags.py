"""Reading the tag schemes of column files: IOB1, IOB2, BIOES, BILOU, BMES and bare."""

import re
from collections.abc import Sequence

_PREFIXED = re.compile(r"([BIMESLU])-(.+)", re.IGNORECASE)
_OTHER_SPELLINGS = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        r"^(?P<prefix>[BIMESLU])[_.:/ ](?P<label>.+)$",
        r"^(?P<label>.+)[-_.:/ ](?P<prefix>[BIMESLU])$",
    )
]


def is_outside(tag: str) -> bool:
    return tag in ("O", "o")


def split_tag(tag: str) -> tuple[str, str]:
    """Gives a tag's upper-case prefix and its label. A bare label has the prefix ""."""
    match = _PREFIXED.fullmatch(tag)
    return (match[1].upper(), match[2]) if match else ("", tag)


def with_usual_prefixes(tags: Sequence[str]) -> list[str]:
    """A model's whole set of tags, spelled as B-PER where it has B_PER, B.PER or PER-B."""
    if not any(split_tag(tag)[0] for tag in tags):
        for spelling in _OTHER_SPELLINGS:
            matches = [spelling.fullmatch(tag) for tag in tags if not is_outside(tag)]
            if all(matches):
                return [spelling.sub(r"\g<prefix>-\g<label>", tag) for tag in tags]
    return list(tags)


def tags_to_spans(tags: Sequence[str]) -> list[tuple[int, int, str]]:
    """Gives one sentence's (start, end, label). A tag that continues nothing opens a span."""
    spans: list[tuple[int, int, str]] = []
    open_label = None
    for index, tag in enumerate(tags):
        if is_outside(tag):
            open_label = None
            continue
        prefix, label = split_tag(tag)
        continues = label == open_label and prefix not in ("B", "S", "U")
        spans.append((spans.pop()[0] if continues else index, index + 1, label))
        open_label = None if prefix in ("E", "L", "S", "U") else label
    return spans

"""Self-contained HTML pages.

Users' text reaches a page only through Jinja's escaping, or as JSON that the page's
script puts into text nodes.
"""

from bisect import bisect_left
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from ..files.writing import atomic_write
from ..text.segmenter.passages import cut_text


def write_page(path: Path, template: str, **values: Any) -> None:
    environment = Environment(
        loader=PackageLoader(__name__, "."), autoescape=True, undefined=StrictUndefined
    )
    page = environment.get_template(f"{template}.html").stream(**values)
    with atomic_write(path) as partial:
        page.dump(str(partial), encoding="utf-8", errors="replace")


def drawn(span: Mapping[str, Any], origin: int = 0, focus: bool = False) -> list[Any]:
    """Gives a span as the script takes it, in a text that starts at `origin`."""
    score = None if span["score"] is None else round(span["score"], 6)
    start, end = span["start"] - origin, span["end"] - origin
    details = span.get("kind"), focus, span.get("chain"), span.get("layer")
    return [start, end, span["label"], score, *details]


def entries(
    heading: str,
    text: str,
    spans: Sequence[Mapping[str, Any]],
    chains: Sequence[Mapping[str, Any]] = (),
) -> Iterator[dict[str, Any]]:
    """Gives a record in passages.

    The first has the number, the name and the label of its chains.
    """
    spans = sorted(spans, key=lambda span: span["start"])
    starts = [span["start"] for span in spans]
    extents = cut_text(text, [(span["start"], span["end"]) for span in spans])
    for start, end in extents if text else [(0, 0)]:
        inside = spans[bisect_left(starts, start) : bisect_left(starts, end)]
        yield {
            "heading": heading,
            "continues": start > 0,
            "text": text[start:end],
            "chains": [] if start else list(chains),
            "rows": {"": [drawn(span, start) for span in inside]},
        }

"""Self-contained HTML pages.

Users' text reaches a page only through Jinja's escaping, or as JSON that the page's
script puts into text nodes.
"""

import json
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from ..files.writing import atomic_write
from ..text.segmenter.passages import cut_text


def write_page(path: Path, template: str, **values: Any) -> None:
    with atomic_write(path) as partial:
        render_page(partial, template, **values)


def render_page(path: Path, template: str, **values: Any) -> None:
    environment = Environment(
        loader=PackageLoader(__name__, "."), autoescape=True, undefined=StrictUndefined
    )
    environment.filters["as_json"] = as_json
    page = environment.get_template(f"{template}.html").stream(**values)
    page.dump(str(path), encoding="utf-8", errors="replace")


def as_json(value: Any) -> Markup:
    """Gives JSON on one line, which cannot end the script element that it stands in."""
    text = json.dumps(value, ensure_ascii=False, separators=(",", ":"))
    return Markup(text.replace("<", "\\u003c"))


def drawn(span: Mapping[str, Any], origin: int = 0, focus: bool = False) -> list[Any]:
    """Gives a span as the script takes it, in a text that starts at `origin`."""
    score = None if span["score"] is None else round(span["score"], 6)
    start, end = span["start"] - origin, span["end"] - origin
    return [start, end, span["label"], score, span.get("kind"), focus]


def passages_of(text: str, spans: Iterable[list[Any]]) -> Iterator[tuple[str, list[Any]]]:
    """Gives a text in passages, each with its spans, whose first two values are their offsets."""
    spans = sorted(spans, key=lambda span: (span[0], -span[1]))
    starts = [span[0] for span in spans]
    for start, end in cut_text(text, [(s[0], s[1]) for s in spans]) if text else [(0, 0)]:
        inside = spans[bisect_left(starts, start) : bisect_left(starts, end)]
        yield text[start:end], [[a - start, b - start, *rest] for a, b, *rest in inside]

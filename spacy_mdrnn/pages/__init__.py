"""Self-contained HTML pages.

Users' text reaches a page only through Jinja's escaping, or as JSON that the page's
script puts into text nodes.
"""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from ..files.writing import written_whole


def write_page(path: Path, template: str, **values: Any) -> None:
    environment = Environment(
        loader=PackageLoader(__name__, "."), autoescape=True, undefined=StrictUndefined
    )
    page = environment.get_template(f"{template}.html").stream(**values)
    with written_whole(path) as partial:
        page.dump(str(partial), encoding="utf-8", errors="replace")


def drawn(span: Mapping[str, Any], origin: int = 0, focus: bool = False) -> list[Any]:
    """A span as the script takes it, in a text that starts at `origin`."""
    score = None if span["score"] is None else round(span["score"], 2)
    start, end = span["start"] - origin, span["end"] - origin
    return [start, end, span["label"], score, span.get("kind"), focus]
